#include "devices.h"

#include "base/file.h"
#include "command_line.h"

#include <ctype.h>

enum { WORD_BYTES = 32 };

bool is_platform(int32_t number)
{
    const char *extensions = anydsl_platform_extensions(number);
    return extensions && *extensions;
}

const char *platform_word(int32_t platform)
{
    static char words[MAX_PLATFORMS][WORD_BYTES];
    size_t length = 0;
    for (const char *at = anydsl_platform_name(platform); *at && length < WORD_BYTES - 1; at++)
        if (*at != ' ')
            words[platform][length++] = (char)tolower((unsigned char)*at);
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
    if (isdigit((unsigned char)text[0])) {
        const int32_t id = (int32_t)parse_count("--device", text, 0,
                                                ANYDSL_DEVICE(MAX_PLATFORMS - 1, MAX_DEVICE_INDEX));
        if (is_platform(platform_of_device(id)))
            return id;
    }
    if (strcasecmp(text, "cpu") == 0)
        return ANYDSL_HOST;
    const size_t length = strcspn(text, ":");
    for (int32_t platform = 0; platform < MAX_PLATFORMS; platform++) {
        const char *word = is_platform(platform) ? platform_word(platform) : NULL;
        if (!word || length != strlen(word) || strncasecmp(text, word, length) != 0)
            continue;
        const uint64_t index =
            text[length] ? parse_count("a device's index", text + length + 1, 0, MAX_DEVICE_INDEX)
                         : 0;
        return ANYDSL_DEVICE(platform, (int32_t)index);
    }
    struct text words = {0};
    for (int32_t platform = 0; platform < MAX_PLATFORMS; platform++)
        if (is_platform(platform))
            text_printf(&words, "%s, ", platform_word(platform));
    die_of_usage("'%s' names no device: write one of %swith :INDEX if need be", text,
                 finish_text(&words));
}
