#include "platforms/cpu/report.h"

#include "base/command_inputs.h"
#include "base/file.h"
#include "base/numbers.h"
#include "formats/c_include.h"
#include "os/path.h"
#include "platforms/cpu/openmp.h"

/// Each list has strings that end in a NUL.
struct report {
    struct inputs *inputs;
    char scratch[PATH_MAX]; // Its real path.
    struct text headers, header_folders;
    struct text libraries, library_folders; // A library is "libNAME", or a whole file name.
    bool is_in_search_list, has_search_list, has_linked;
};

static void add_once(struct text *list, const char *string)
{
    FOR_EACH_STRING (item, list)
        if (strcmp(item, string) == 0)
            return;
    text_append(list, string, strlen(string) + 1);
}

static bool is_file(struct report *report, const char *path)
{
    const enum file_kind kind = inputs_look_at(report->inputs, path).kind;
    return kind != FILE_MISSING && kind != FILE_FOLDER;
}

/// A compiler may spell the folder in its own way, as Windows' do with short names.
static bool is_scratch(const struct report *report, const char *path)
{
    char real[PATH_MAX];
    return text_starts_with(os_path_real(path, real) == 0 ? real : path, report->scratch);
}

/// Adds the file `name` in `folder`, with `ending` after it.
static void watch(struct report *report, enum input_kind kind, const char *folder, const char *name,
                  int length, const char *ending)
{
    char path[PATH_MAX];
    const bool is_absolute = path_is_absolute(name);
    if (path_format(path, "%s%s%.*s%s", is_absolute ? "" : folder, is_absolute ? "" : "/", length,
                    name, ending))
        inputs_add(report->inputs, kind, path);
}

// ---- The log ------------------------------------------------------------------------------------

/// Reads the names of a rule for make, and gives its end.
static char *read_rule(struct report *report, char *at)
{
    while (*(at += strspn(at, " ")) && *at != '\n') {
        if (text_starts_with(at, "\\\n")) {
            at += 2;
            continue;
        }
        for (; *at && *at != ' ' && *at != '\n'; at++) {
            at += text_starts_with(at, "\\ ") || text_starts_with(at, "\\#") ||
                  text_starts_with(at, "$$");
            text_append(&report->headers, at, 1);
        }
        text_append(&report->headers, "", 1);
    }
    return at;
}

static void read_command(struct report *report, const char *text)
{
    struct command_line line = {0};
    command_line_add_words(&line, text);
    inputs_give_up_if(report->inputs, line.words.failed);
    char name[PATH_MAX];
    FOR_EACH_STRING (word, &line.words) {
        if (word == line.words.data)
            command_add_input(report->inputs, word);
        else if (text_starts_with(word, "-L") && word[2])
            add_once(&report->library_folders, word + 2);
        else if (text_starts_with(word, "-l") && path_format(name, "lib%s", word + 2))
            add_once(&report->libraries, word[2] == ':' ? word + 3 : name);
        else if (text_starts_with(word, "-fprofile-use") ||
                 text_starts_with(word, "-fbranch-probabilities"))
            inputs_give_up_if(report->inputs, true); // The profile is not reported.
    }
    command_line_free(&line);
}

/// A line that may name a linked file, or "ARCHIVE(MEMBER)". The compiler's objects are gone.
static void read_linked(struct report *report, char *line)
{
    char *member = is_file(report, line) ? NULL : strrchr(line, '(');
    if (member)
        *member++ = '\0';
    if (is_scratch(report, line) || !is_file(report, line))
        return;
    report->has_linked = true;
    inputs_add(report->inputs, INPUT_FILE, line);
    char *slash = path_last_separator(line);
    char *name = slash ? slash + 1 : line;
    if (slash)
        *slash = '\0';
    // The members of a thin archive are files of their own.
    if (member) {
        watch(report, INPUT_FILE, ".", member, (int)strcspn(member, ")"), "");
        watch(report, INPUT_FILE, slash ? line : ".", member, (int)strcspn(member, ")"), "");
    }
    if (strcmp(path_extension(name), "a") == 0 || strcmp(path_extension(name), "so") == 0) {
        *strrchr(name, '.') = '\0';
        add_once(&report->libraries, name);
    }
}

static void read_line(struct report *report, char *line)
{
    static const char missing[] = "ignoring nonexistent directory \"";
    if (text_starts_with(line, "#include ") && strstr(line, "search starts here")) {
        report->is_in_search_list = report->has_search_list = true;
    } else if (text_starts_with(line, "End of search list")) {
        report->is_in_search_list = false;
    } else if (report->is_in_search_list && line[0] == ' ') {
        add_once(&report->header_folders, line + 1);
    } else if (text_starts_with(line, missing)) {
        line[strlen(line) - 1] = '\0';
        inputs_add(report->inputs, INPUT_PRESENCE, line + sizeof missing - 1);
    } else if (text_starts_with(line, "COLLECT_GCC=") ||
               text_starts_with(line, "Configuration file: ")) {
        const char *name = line + strcspn(line, "=:") + 1;
        command_add_input(report->inputs, name + strspn(name, " "));
    } else if (line[0] == ' ' || text_starts_with(line, "COLLECT_GCC_OPTIONS=")) {
        read_command(report, line);
    } else if (line[0]) {
        read_linked(report, line);
    }
}

// ---- Files that could appear --------------------------------------------------------------------

static void watch_header(struct report *report, const char *own_folder, const char *name,
                         int length)
{
    if (own_folder) {
        watch(report, INPUT_PRESENCE, own_folder, name, length, "");
        // GCC prefers a precompiled header, and then reports neither.
        if (!text_starts_with(own_folder, "/usr/"))
            watch(report, INPUT_FILE, own_folder, name, length, ".gch");
    }
    FOR_EACH_STRING (folder, &report->header_folders)
        watch(report, INPUT_PRESENCE, folder, name, length, "");
}

/// A macro gave the name, so it may be any end of any header's path.
static void watch_every_name(struct report *report, const char *own_folder)
{
    FOR_EACH_STRING (header, &report->headers) {
        for (const char *name = is_scratch(report, header) ? NULL : header; name;) {
            name += strspn(name, "/");
            watch_header(report, own_folder, name, (int)strlen(name));
            name = strchr(name, '/');
        }
    }
}

static void watch_includes(struct report *report, const char *text, const char *folder)
{
    bool has_macro = false;
    struct c_include include;
    for (struct c_token token = c_include_start(text); c_include_next(&token, &include);) {
        if (include.name)
            watch_header(report, include.quoted ? folder : NULL, include.name, include.length);
        else if (include.is_test)
            inputs_give_up_if(report->inputs, true);
        else
            has_macro = true;
    }
    if (has_macro)
        watch_every_name(report, folder);
    inputs_give_up_if(report->inputs, c_has_hidden_inputs(text));
}

static void add_header(struct report *report, const char *path)
{
    if (is_scratch(report, path) || !inputs_add(report->inputs, INPUT_FILE, path) ||
        strcmp(path, "/dev/null") == 0)
        return;
    struct text contents = {0};
    char *folder = path_directory(path);
    if (folder && file_read(path, MAX_HEADER_BYTES, &contents) == ANYDSL_OK) {
        c_normalize(&contents);
        watch_includes(report, contents.data, folder);
    } else {
        inputs_give_up_if(report->inputs, true);
    }
    text_free(&contents);
    free(folder);
}

/// True if the linker took that file, and so looked no further.
static bool watch_library(struct report *report, const char *folder, const char *name,
                          const char *ending)
{
    char path[PATH_MAX];
    watch(report, INPUT_PRESENCE, folder, name, (int)strlen(name), ending);
    return path_format(path, "%s/%s%s", folder, name, ending) &&
           inputs_have_file(report->inputs, path);
}

static void watch_libraries(struct report *report)
{
    FOR_EACH_STRING (name, &report->libraries) {
        const char *extension = path_extension(name);
        const bool is_whole = strcmp(extension, "a") == 0 || strcmp(extension, "o") == 0;
        FOR_EACH_STRING (folder, &report->library_folders)
            if (watch_library(report, folder, name, is_whole ? "" : LIBRARY_LINK_ENDING) ||
                watch_library(report, folder, name, is_whole ? "" : ".a"))
                break;
    }
}

bool cpu_read_report(const struct code *source, const char *scratch, char *log)
{
    struct report report = {.inputs = source->inputs};
    if (os_path_real(scratch, report.scratch) != 0)
        text_copy(report.scratch, PATH_MAX, scratch);
    for (char *line = log; *line;) {
        const bool is_rule = text_starts_with(line, REPORT_RULE ":");
        char *end = is_rule ? read_rule(&report, strchr(line, ':') + 1) : strchrnul(line, '\n');
        char *next = end + (*end != '\0');
        *end = '\0';
        if (!is_rule)
            read_line(&report, line);
        line = next;
    }
    struct text *lists[] = {&report.headers, &report.header_folders, &report.libraries,
                            &report.library_folders};
    bool is_whole = report.headers.size > 0 && report.has_search_list && report.has_linked;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        is_whole &= !lists[i]->failed;
    inputs_give_up_if(report.inputs, !is_whole);
    if (is_whole) {
        watch_includes(&report, source->data, source->directory);
        FOR_EACH_STRING (header, &report.headers)
            add_header(&report, header);
        watch_libraries(&report);
    }
    bool uses_openmp = false;
    FOR_EACH_STRING (header, &report.headers)
        uses_openmp = uses_openmp || (!report.headers.failed && openmp_is_used_in(header));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        text_free(lists[i]);
    return uses_openmp;
}

// ---- Warnings -----------------------------------------------------------------------------------

static bool starts_message(const char *line, size_t length)
{
    static const char *const signs[] = {
        "warning: ",   "note: ", "remark: ",      "optimized: ",
        "missed: ",    ": In ",  ":   required ", "In file included from ",
        "In function "};
    for (size_t i = 0; i < COUNT_OF(signs) && *line != ' '; i++)
        if (memmem(line, length, signs[i], strlen(signs[i])))
            return true;
    return false;
}

/// GCC indents the source that it quotes, or numbers it. Older clangs only put a caret below it.
static bool continues_message(const char *line, const char *next)
{
    const char *caret = next + strspn(next, " ~");
    return text_starts_with(line, "  ") || line[strspn(line, " 0123456789+")] == '|' ||
           line[strspn(line, " ~")] == '^' || *caret == '^';
}

void cpu_find_warnings(const char *log, struct text *warnings)
{
    bool is_kept = false;
    for (const char *line = log, *next; *line; line = next) {
        next = strchrnul(line, '\n');
        next += *next != '\0';
        is_kept = starts_message(line, (size_t)(next - line)) ||
                  (is_kept && continues_message(line, next));
        if (is_kept)
            text_append(warnings, line, (size_t)(next - line));
    }
}
