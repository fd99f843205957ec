#include "devices.h"

#include "base/file.h"
#include "command_line.h"

#include <ctype.h>

enum { WORD_BYTES = 32 };

int32_t count_platforms(void)
{
    int32_t count = 0;
    for (int32_t platform = 0; anydsl_platform_name(platform); platform++)
        if (*anydsl_platform_extensions(platform))
            count = platform + 1;
    return count;
}

const char *platform_word(int32_t platform)
{
    static char words[MAX_PLATFORMS][WORD_BYTES];
    text_copy(words[platform], WORD_BYTES, anydsl_platform_name(platform));
    for (char *at = words[platform]; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return words[platform];
}

bool platform_takes(int32_t platform, const char *path)
{
    const char *extension = path_extension(path);
    const size_t length = strlen(extension);
    for (const char *at = anydsl_platform_extensions(platform); (at = strchr(at, '.'));)
        if (strcspn(++at, " ") == length && strncasecmp(at, extension, length) == 0)
            return true;
    return false;
}

json_t *device_word(int32_t device)
{
    return json_sprintf("%s:%d", platform_word(platform_of_device(device)),
                        device >> DEVICE_INDEX_SHIFT);
}

int32_t parse_device(const char *text)
{
    const int32_t count = count_platforms();
    if (isdigit((unsigned char)text[0])) {
        const int32_t id =
            (int32_t)parse_count("--device", text, 0, ANYDSL_DEVICE(count, MAX_DEVICE_INDEX));
        if (platform_of_device(id) < count)
            return id;
    }
    if (strcasecmp(text, "cpu") == 0)
        return ANYDSL_HOST;
    const size_t length = strcspn(text, ":");
    for (int32_t platform = 0; platform < count; platform++) {
        const char *word = platform_word(platform);
        if (length != strlen(word) || strncasecmp(text, word, length) != 0)
            continue;
        const uint64_t index =
            text[length] ? parse_count("a device's index", text + length + 1, 0, MAX_DEVICE_INDEX)
                         : 0;
        return ANYDSL_DEVICE(platform, (int32_t)index);
    }
    struct text words = {0};
    for (int32_t platform = 1; platform < count; platform++)
        text_printf(&words, "%s%s", platform + 1 < count ? ", " : " or ", platform_word(platform));
    die_of_usage("'%s' names no device: write host%s, with :INDEX if need be", text,
                 finish_text(&words));
}
