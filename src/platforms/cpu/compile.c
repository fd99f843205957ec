// A C kernel on disk is compiled where it lies. Any other is copied to a scratch folder, with its
// own folder as the first place for quoted includes.
#include "platforms/cpu/compile.h"

#include "base/command_inputs.h"
#include "base/environment.h"
#include "base/numbers.h"
#include "os/library.h"
#include "platforms/cpu/cxx.h"
#include "platforms/cpu/openmp.h"
#include "platforms/cpu/prelude.h"
#include "platforms/cpu/report.h"
#include "platforms/cpu/target.h"
#include "platforms/workspace.h"

#define MAX_LIBRARY_BYTES GIB

#define OPTIONS "-O3 " LIBRARY_OPTIONS " -Wreturn-type"

struct compiler {
    const char *language, *variable, *fallback, *options;
};

// The errors are for what older compilers accept, and turn into garbage.
static const struct compiler c_compiler = {
    "C", "CC", C_COMPILER,
    OPTIONS " -Werror=implicit-function-declaration -Werror=implicit-int -Werror=int-conversion"};
static const struct compiler cxx_compiler = {"C++", "CXX", CXX_COMPILER, OPTIONS};

enum { FORMAT_C, FORMAT_CPP, FORMAT_CC, FORMAT_CXX, FORMAT_SO };

const struct format cpu_formats[] = {
    [FORMAT_C] = {"c", FORMAT_C_SOURCE, true, LANGUAGE_NONE},
    [FORMAT_CPP] = {"cpp", FORMAT_C_SOURCE, true, LANGUAGE_NONE},
    [FORMAT_CC] = {"cc", FORMAT_C_SOURCE, true, LANGUAGE_NONE},
    [FORMAT_CXX] = {"cxx", FORMAT_C_SOURCE, true, LANGUAGE_NONE},
    [FORMAT_SO] = {LIBRARY_EXTENSION, FORMAT_BINARY, false, LANGUAGE_NONE},
    {0},
};

/// What the compiler said of its last failure.
struct complaint {
    bool timed_out, lacks_header, names_block_type, lacks_openmp, names_native;
};

struct job {
    const struct code *source;
    const struct compiler *compiler;
    const char *target;
    struct workspace workspace;
    bool is_in_place;
    bool with_prelude;
    bool with_neighbours; // Any include may find them, after the system's headers.
    bool with_report;
    bool with_openmp;
    bool for_baseline;
    bool header_uses_openmp; // As the last report says.
    struct text warnings;    // Of the last run.
    struct complaint complaint;
};

static const struct compiler *compiler_for(const struct format *format)
{
    return format == &cpu_formats[FORMAT_C] ? &c_compiler : &cxx_compiler;
}

static void add_compiler(const struct compiler *compiler, struct command_line *line)
{
    command_line_add_words(line, environment_string(compiler->variable));
    if (line->count == 0)
        command_line_add(line, "%s", compiler->fallback);
}

void cpu_identify_compiler(const struct format *format, const char *target, struct text *identity)
{
    (void)target;
    const struct compiler *compiler = compiler_for(format);
    struct command_line line = {0};
    add_compiler(compiler, &line);
    identity->failed |= line.words.failed;
    // Any of the words may be the compiler, as in "ccache gcc".
    FOR_EACH_STRING (word, &line.words) {
        char path[PATH_MAX];
        if (program_find(word, path))
            program_identify(path, identity);
    }
    command_line_free(&line);
    const char *words = environment_string(compiler->variable);
    text_printf(identity, " %s %s%s\n", words ? words : "", compiler->options,
                debugging_is_on() ? " -g" : "");
    command_identify_environment(identity);
}

/// Writes the copy, or the prelude of a kernel that stays in place, and adds the source to `line`.
static anydsl_status_t add_source(const struct job *job, struct command_line *line)
{
    const struct code *source = job->source;
    const char *path = job->workspace.input;
    struct text contents = {0};
    if (job->is_in_place)
        text_append_string(&contents, "#pragma GCC system_header\n");
    if (job->with_prelude)
        cpu_write_prelude(&contents);
    if (!job->is_in_place)
        text_append(&contents, source->data, source->size);
    if (job->compiler == &cxx_compiler)
        cxx_write_guard(&contents);
    const bool is_needed = job->with_prelude || !job->is_in_place;
    anydsl_status_t status = text_status(&contents);
    if (status == ANYDSL_OK && is_needed)
        status = file_write(path, contents.data, contents.size);
    text_free(&contents);
    if (is_needed) {
        command_line_add(line, job->is_in_place ? "-include" : "-iquote");
        command_line_add(line, "%s", job->is_in_place ? path : source->directory);
    }
    command_line_add(line, "%s", job->is_in_place ? source->path : path);
    return status;
}

static anydsl_status_t read_library(const char *path, const struct text *log, struct text *binary)
{
    const anydsl_status_t status = file_read(path, MAX_LIBRARY_BYTES, binary);
    if (status == ANYDSL_OK || status == ANYDSL_OUT_OF_MEMORY || status == ANYDSL_IO_ERROR)
        return status;
    return fail(ANYDSL_COMPILE_FAILED, "the compiler gave no library: %s\n%s", error_message(),
                text_string(log));
}

/// Such a function gives garbage, but valid code gets this warning too, as for a `switch` that
/// covers every case.
static void pass_on_missing_returns(const char *log)
{
    for (const char *end = log; (end = strstr(end, "[-Wreturn-type]")); end++) {
        const char *newline = memrchr(log, '\n', (size_t)(end - log));
        const char *line = newline ? newline + 1 : log;
        warn("%.*s", (int)(end - line), line);
    }
}

/// With -pipe, GCC would hand its report to the assembler. The option changes no result.
static void replace_pipe(struct command_line *line)
{
    FOR_EACH_STRING (word, &line->words)
        if (strcmp(word, "-pipe") == 0)
            memcpy((char *)word, "-fPIC", sizeof "-pipe");
}

static void read_complaint(const char *log, struct complaint *complaint)
{
    complaint->lacks_header = strstr(log, "No such file") || strstr(log, "file not found");
    complaint->names_block_type = strstr(log, "anydsl_block_t") != NULL;
    complaint->names_native = strstr(log, "march") && strstr(log, "native");
    complaint->lacks_openmp = strstr(log, "omp.h: No such") || strstr(log, "omp.h' file not") ||
                              strstr(log, "find -lomp") || strstr(log, "find -lgomp") ||
                              strstr(log, "libgomp.spec'") || strstr(log, "option '-fopenmp'");
}

static anydsl_status_t run_compiler(struct job *job, struct text *binary)
{
    const struct code *source = job->source;
    const char *scratch = job->workspace.folder;
    char output[PATH_MAX];
    if (!path_format(output, "%s/anydsl-output." LIBRARY_EXTENSION, scratch))
        return fail(ANYDSL_IO_ERROR, "the path of '%s' is too long", scratch);

    job->complaint = (struct complaint){0};
    struct command_line line = {.setting = job->with_report ? "LANGUAGE=C" : NULL,
                                .timed_out = &job->complaint.timed_out};
    add_compiler(job->compiler, &line);
    command_line_add_words(&line, job->compiler->options);
    command_line_add_words(&line, job->with_openmp ? "-shared -fopenmp" : "-shared");
    if (debugging_is_on())
        command_line_add(&line, "-g");
    if (job->with_report)
        command_line_add_words(&line, REPORT_OPTIONS);
    if (!job->for_baseline)
        cpu_add_target_options(job->target, &line);
    if (job->with_neighbours) {
        // They now count as the system's, in which the errors above would be passed over.
        command_line_add_words(&line, "-Wsystem-headers -idirafter");
        command_line_add(&line, "%s", source->directory);
    }
    anydsl_status_t status = add_source(job, &line);
    command_line_add(&line, "-o%s", output);
    command_line_add_words(&line, source->flags);
    const char *runtime = LIBRARY_NAMES_ITS_IMPORTS ? os_library_at(cpu_formats) : NULL;
    if (runtime && *runtime)
        command_line_add(&line, "%s", runtime);
    command_line_add(&line, "-lm");
    replace_pipe(&line);

    struct text log = {0};
    if (status == ANYDSL_OK)
        status = process_run(&line, &log);
    if (status == ANYDSL_NOT_FOUND)
        error_set("%s; install a %s compiler, or name one in %s", error_message(),
                  job->compiler->language, job->compiler->variable);
    else if (status == ANYDSL_OK)
        status = read_library(output, &log, binary);
    if (status == ANYDSL_COMPILE_FAILED && !job->complaint.timed_out)
        read_complaint(text_string(&log), &job->complaint);
    text_free(&job->warnings);
    cpu_find_warnings(text_string(&log), &job->warnings);
    if (status == ANYDSL_OK && job->with_report && log.size > 0 && log.size < PROCESS_OUTPUT_LIMIT)
        job->header_uses_openmp = cpu_read_report(source, scratch, log.data);
    else if (status == ANYDSL_OK && source->inputs)
        inputs_give_up_if(source->inputs, true);
    command_line_free(&line);
    text_free(&log);
    return status;
}

static anydsl_status_t compile(struct job *job, struct text *binary)
{
    anydsl_status_t status = run_compiler(job, binary);
    // Only now, since -idirafter makes GCC ignore an -I or -iquote that names the same folder.
    if (job->complaint.lacks_header) {
        job->with_neighbours = true;
        status = run_compiler(job, binary);
    }
    // A header may declare the type, or be alone in using it.
    if (job->complaint.names_block_type) {
        job->with_prelude = !job->with_prelude;
        status = run_compiler(job, binary);
        if (job->complaint.names_block_type)
            job->with_prelude = !job->with_prelude;
    }
    if (status != ANYDSL_COMPILE_FAILED || job->complaint.timed_out)
        return status;
    // For a message without the report in it, and for a compiler that cannot give one.
    const bool had_report = job->with_report;
    job->with_report = false;
    status = run_compiler(job, binary);
    if (!job->complaint.names_native || job->for_baseline)
        return status;
    // Cross compilers refuse -march=native, as do old ones for ARM, and those for POWER and RISC-V.
    job->for_baseline = true;
    job->with_report = had_report;
    return compile(job, binary);
}

/// The user's own -fopenmp-simd or -fno-openmp stands.
static bool may_add_openmp(const struct job *job)
{
    const char *words = environment_string(job->compiler->variable);
    const char *const places[] = {job->source->flags, words ? words : ""};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (strstr(places[i], "-fopenmp") || strstr(places[i], "-fno-openmp") ||
            strstr(places[i], "-qopenmp"))
            return false;
    return true;
}

static anydsl_status_t compile_with_any_openmp(struct job *job, struct text *binary)
{
    job->with_openmp = may_add_openmp(job) && openmp_is_used(job->source->data);
    anydsl_status_t status = compile(job, binary);
    if (status == ANYDSL_OK && job->header_uses_openmp && !job->with_openmp &&
        may_add_openmp(job)) {
        text_free(binary);
        job->with_openmp = true;
        status = compile(job, binary);
    }
    if (status == ANYDSL_COMPILE_FAILED && job->complaint.lacks_openmp)
        error_set("the kernel uses OpenMP, which the compiler lacks: install it (libomp-dev for "
                  "clang), name "
                  "another compiler in %s, or give the flag -fno-openmp to ignore the pragmas. %s",
                  job->compiler->variable, error_message());
    return status;
}

/// A wrapper's dry run goes without -shared, so that it is not taken for a build.
static void add_command_inputs(const struct code *source, const struct compiler *compiler)
{
    struct command_line line = {0};
    add_compiler(compiler, &line);
    command_line_add_words(&line, compiler->options);
    command_line_add_words(&line, source->flags);
    command_add_inputs(source->inputs, &line);
    command_add_input(source->inputs, "ld"); // GCC does not name it.
    command_line_free(&line);
}

/// To a compiler ".C" is C++, and /proc/self is its own. A prelude in a file of its own would also
/// go before the sources that the flags name.
static bool can_stay_in_place(const struct code *source, bool with_prelude)
{
    return source->is_file && strcmp(path_extension(source->path), "c") == 0 &&
           !strstr(source->path, "/proc/self/") && !strstr(source->path, "/dev/fd/") &&
           !(with_prelude && strstr(source->flags, ".c"));
}

anydsl_status_t cpu_compile(const struct code *source, const char *target, struct text *binary,
                            const struct format **binary_format)
{
    struct job job = {.source = source,
                      .compiler = compiler_for(source->format),
                      .target = target,
                      .with_prelude = cpu_wants_prelude(source->data),
                      .with_report = source->inputs != NULL};
    job.is_in_place = can_stay_in_place(source, job.with_prelude);
    *binary_format = &cpu_formats[FORMAT_SO];
    add_command_inputs(source, job.compiler);
    TRY(workspace_create(job.is_in_place ? NULL : source->data, "anydsl-input",
                         job.is_in_place ? "h" : source->format->extension, &job.workspace));
    anydsl_status_t status = compile_with_any_openmp(&job, binary);
    if (status == ANYDSL_OK)
        status = text_status(&job.warnings);
    if (status == ANYDSL_OK)
        pass_on_missing_returns(text_string(&job.warnings));
    if (status == ANYDSL_OK && source->log)
        text_append_string(source->log, text_string(&job.warnings));
    text_free(&job.warnings);
    workspace_remove(&job.workspace);
    return status;
}
