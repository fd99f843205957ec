#include "platforms/cuda/flags.h"

#include "base/numbers.h"
#include "platforms/platform.h"

/// They change only host code, or ask for what NVRTC always does.
static bool is_needless(const char *word)
{
    static const char *const words[] = {"-O0",  "-O1", "-O2",    "-O3", "-g",
                                        "-m64", "-c",  "-cubin", "-ptx"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(word, words[i]) == 0)
            return true;
    return false;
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

anydsl_status_t cuda_flags_read(const char *text, int architecture, struct cuda_flags *flags)
{
    struct command_line given = {0};
    command_line_add_words(&given, text);
    const char *end = text_string(&given.words) + given.words.size;
    anydsl_status_t status = text_status(&given.words);
    bool is_value = false; // Of an option that passes it on, as in "-Xptxas -O1".
    FOR_EACH_STRING (word, &given.words) {
        const char *value = NULL;
        if (is_value) {
            command_line_add(&flags->words, "%s", word);
        } else if (text_starts_with(word, INSTANCE_FLAG)) {
            value = word + strlen(INSTANCE_FLAG);
            if (*value == '\0' || strpbrk(value, "\r\n"))
                status = fail(ANYDSL_INVALID_ARGUMENT, "'%s' does not name a kernel", word);
            text_append(&flags->instances, value, strlen(value) + 1);
        } else if ((value = take_value(&word, end, "-std")) ||
                   (value = take_value(&word, end, "--std"))) {
            command_line_add(&flags->words, "-std=%s", value);
        } else if (!is_needless(word) && !take_architecture(&word, end, architecture, flags)) {
            command_line_add(&flags->words, "%s", word);
        }
        is_value = !is_value && !strchr(word, '=') &&
                   (text_starts_with(word, "-X") || strstr(word, "-options"));
    }
    command_line_free(&given);
    TRY(status);
    TRY(text_status(&flags->instances));
    return text_status(&flags->words.words);
}

void cuda_flags_free(struct cuda_flags *flags)
{
    command_line_free(&flags->words);
    text_free(&flags->instances);
}
