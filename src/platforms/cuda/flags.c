#include "platforms/cuda/flags.h"

#include "base/numbers.h"
#include "platforms/platform.h"

/// They change only host code, or ask for what is done anyway.
static const char *const needless[] = {"-O0",  "-O1", "-O2",    "-O3",  "-g",
                                       "-m64", "-c",  "-cubin", "-ptx", NULL};

/// They allow what NVRTC allows unasked, or concern what it does not do.
static const char *const only_for_nvcc[] = {
    "--extended-lambda",           "-extended-lambda",
    "--expt-extended-lambda",      "-expt-extended-lambda",
    "--expt-relaxed-constexpr",    "-expt-relaxed-constexpr",
    "-Wno-deprecated-gpu-targets", NULL};

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

static bool names_library(const char *word)
{
    return text_starts_with(word, "-L") || text_starts_with(word, "-lcu") ||
           strcmp(word, "-lm") == 0;
}

/// Whether these options of the host's compiler leave the preprocessed source as it is.
static bool are_harmless(const char *options)
{
    for (const char *at = options; *at; at += strspn(at, ", ")) {
        if (!text_starts_with(at, "-fPIC") && !text_starts_with(at, "-O") &&
            !(text_starts_with(at, "-W") && !text_starts_with(at, "-Wp,")))
            return false;
        at += strcspn(at, ", ");
    }
    return true;
}

/// The value of `option`, after a "=" or in the next word, to which `*word` then moves. NULL if
/// `*word` is something else.
static const char *take_value(const char **word, const char *end, const char *option)
{
    const char *rest = text_starts_with(*word, option) ? *word + strlen(option) : NULL;
    if (rest && *rest == '\0' && rest + 1 < end)
        return *word = rest + 1;
    return rest && *rest == '=' ? rest + 1 : NULL;
}

/// The target decides the architecture, so only its suffix counts.
static bool take_architecture(const char **word, const char *end, int architecture,
                              struct cuda_flags *flags)
{
    static const char *const options[] = {
        "-arch", "--gpu-architecture", "-gencode", "--generate-code", "-code", "--gpu-code"};
    const char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(options) && !value; i++)
        value = take_value(word, end, options[i]);
    for (const char *at = value; at && (at = strchr(at, '_'));) {
        char *suffix = NULL;
        if (strtol(++at, &suffix, 10) == architecture && (*suffix == 'a' || *suffix == 'f'))
            flags->suffix = *suffix == 'a' ? "a" : "f";
    }
    return value != NULL;
}

static void add_for_both(struct cuda_flags *flags, const char *start, const char *rest)
{
    command_line_add(&flags->for_nvrtc, "%s%s", start, rest);
    command_line_add(&flags->for_nvcc, "%s%s", start, rest);
}

/// Moves `*word` on to the option's value, if it has read that too.
static void take_option(const char **word, const char *end, struct cuda_flags *flags)
{
    const char *value = NULL;
    if ((value = take_value(word, end, "-std")) || (value = take_value(word, end, "--std"))) {
        add_for_both(flags, "-std=", value);
    } else if ((value = take_value(word, end, "-Xptxas")) ||
               (value = take_value(word, end, "--ptxas-options"))) {
        add_for_both(flags, "-Xptxas=", value);
    } else if ((value = take_value(word, end, "-Xcompiler")) ||
               (value = take_value(word, end, "--compiler-options"))) {
        if (!are_harmless(value))
            add_for_both(flags, "-Xcompiler=", value); // NVRTC refuses it, and leaves it to nvcc.
    } else if (is_among(*word, only_for_nvcc)) {
        command_line_add(&flags->for_nvcc, "%s", *word);
    } else if (!is_among(*word, needless) && !names_library(*word)) {
        add_for_both(flags, "", *word);
    }
}

anydsl_status_t cuda_flags_read(const char *text, int architecture, struct cuda_flags *flags)
{
    struct command_line given = {0};
    command_line_add_words(&given, text);
    const char *end = text_string(&given.words) + given.words.size;
    anydsl_status_t status = text_status(&given.words);
    FOR_EACH_STRING (word, &given.words) {
        if (text_starts_with(word, INSTANCE_FLAG)) {
            const char *name = word + strlen(INSTANCE_FLAG);
            if (*name == '\0' || strpbrk(name, "\r\n"))
                status = fail(ANYDSL_INVALID_ARGUMENT, "'%s' does not name a kernel", word);
            text_append(&flags->instances, name, strlen(name) + 1);
        } else if (!take_architecture(&word, end, architecture, flags) &&
                   !take_value(&word, end, "-L")) {
            take_option(&word, end, flags);
        }
    }
    command_line_free(&given);
    TRY(status);
    TRY(text_status(&flags->instances));
    TRY(text_status(&flags->for_nvrtc.words));
    return text_status(&flags->for_nvcc.words);
}

void cuda_flags_free(struct cuda_flags *flags)
{
    command_line_free(&flags->for_nvrtc);
    command_line_free(&flags->for_nvcc);
    text_free(&flags->instances);
}
