// Options, environment variables, the files of control groups, and names of targets.
#include "base/environment.h"
#include "base/numbers.h"
#include "base/process.h"
#include "hardening/fuzz/library.h"
#include "os/posix/cgroup.h"
#include "platforms/table.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/// Quoting the words and splitting them again gives the same words.
void fuzz_words(struct input input)
{
    struct command_line line = {0};
    struct command_line again = {0};
    struct text quoted = {0};
    char **words = NULL;
    command_line_add_words(&line, input.data);
    HOLDS(command_line_array(&line, &words) == ANYDSL_OK && !words[line.count]);
    for (char **word = words; *word; word++) {
        text_append_string(&quoted, " '");
        for (const char *at = *word; *at; at++)
            text_printf(&quoted, *at == '\'' ? "'\"%c\"'" : "%c", *at);
        text_append_string(&quoted, "'");
    }
    command_line_add_words(&again, quoted.data);
    HOLDS(again.count == line.count && again.words.size == line.words.size);
    HOLDS(memcmp(text_string(&again.words), text_string(&line.words), line.words.size) == 0);
    free(words);
    text_free(&quoted);
    command_line_free(&line);
    command_line_free(&again);
}

static uint64_t expected_size(const char *text, uint64_t fallback)
{
    const char *at = text;
    uint64_t size = 0;
    bool overflows = false;
    for (; isdigit((unsigned char)*at); at++)
        overflows |= __builtin_mul_overflow(size, 10, &size) ||
                     __builtin_add_overflow(size, *at - '0', &size);
    const int letter = tolower((unsigned char)*at);
    const uint64_t unit = letter == 'k' ? KIB : letter == 'm' ? MIB : letter == 'g' ? GIB : 1;
    overflows |= __builtin_mul_overflow(size, unit, &size);
    return at == text || at[unit > 1] || overflows ? fallback : size;
}

void fuzz_environment(struct input input)
{
    enum { FALLBACK = 12345 };
    // setenv would keep a copy of every value.
    static char variable[256];
    snprintf(variable, sizeof variable, "FUZZED=%s", input.data);
    HOLDS(putenv(variable) == 0);
    const char *value = strchr(variable, '=') + 1;
    HOLDS(environment_size("FUZZED", FALLBACK) == expected_size(value, FALLBACK));
    HOLDS(environment_flag("FUZZED", true) || !environment_flag("FUZZED", false));
}

/// Each field is one of these files. No quota is below one CPU.
void fuzz_cgroup(struct input input)
{
    static const char *const folders[] = {"proc", "proc/self", "m", "m/g"};
    static const char *const files[] = {"proc/self/cgroup",   "proc/self/mountinfo",
                                        "m/cpu.max",          "m/g/cpu.max",
                                        "m/cpu.cfs_quota_us", "m/cpu.cfs_period_us"};
    if (may_name_other_files(input) || memmem(input.data, input.size, "56", 2)) // Octal for a dot.
        return;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        mkdir(folders[i], S_IRWXU);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *contents = next_field(&input);
        put_file(files[i], contents, strlen(contents));
    }
    HOLDS(cgroup_quota("./") >= 1);
}

/// A device runs no binary whose target is that of another platform.
void fuzz_targets(struct input input)
{
    static const char *const own[] = {
        [ANYDSL_HOST] = "x86_64-ff-0f", [ANYDSL_CUDA] = "sm_90", [ANYDSL_HSA] = "gfx906"};
    int takers = 0;
    for (uint32_t number = 0; number < COUNT_OF(own); number++) {
        const struct platform *platform = own[number] ? platform_get(number) : NULL;
        takers += platform && platform->runs(own[number], platform->formats, input.data);
    }
    HOLDS(takers <= 1 || strstr(input.data, "-generic"));
}

/// Any bytes give valid JSON, which holds UTF-8 unchanged.
void fuzz_json_text(struct input input)
{
    struct text text = {0};
    text_append_json(&text, input.data);
    json_t *read = json_loads(text.data, JSON_DECODE_ANY, NULL);
    json_t *valid = json_string(input.data);
    HOLDS(read && (!valid || json_equal(read, valid)));
    json_decref(read);
    json_decref(valid);
    text_free(&text);
}
