#include "base/environment.h"

#include "base/error.h"
#include "base/numbers.h"
#include "os/process.h"

#include <errno.h>
#include <string.h>

const char *environment_string(const char *name)
{
    const char *value = os_environment(name);
    return value && *value ? value : NULL;
}

bool environment_flag(const char *name, bool fallback)
{
    static const char *const words[] = {"0", "1", "off", "on", "false", "true", "no", "yes"};
    const char *value = environment_string(name);
    if (!value)
        return fallback;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(value, words[i]) == 0)
            return i % 2 == 1;
    warn("ignoring %s='%s': expected 0 or 1", name, value);
    return fallback;
}

/// `units` has both cases of the letter for each power of 1024.
static uint64_t read_number(const char *name, const char *units, uint64_t fallback)
{
    const char *value = environment_string(name);
    if (!value)
        return fallback;
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(value, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    unsigned shift = unit ? 10 * (1 + (unsigned)(unit - units) / 2) : 0;
    bool is_number = *value >= '0' && *value <= '9' && errno == 0 && end[unit ? 1 : 0] == '\0';
    if (is_number && number <= UINT64_MAX >> shift)
        return number << shift;
    warn("ignoring %s='%s': expected a whole number%s", name, value,
         *units ? ", optionally with K, M or G" : "");
    return fallback;
}

uint64_t environment_number(const char *name, uint64_t fallback)
{
    return read_number(name, "", fallback);
}

uint64_t environment_size(const char *name, uint64_t fallback)
{
    return read_number(name, "KkMmGg", fallback);
}

static bool is_chosen(const char *variable, const char *const *starts)
{
    for (; *starts; starts++) {
        const char *start = *starts + (**starts == '-');
        if (*variable == *start && strncmp(variable, start, strlen(start)) == 0)
            return start == *starts;
    }
    return false;
}

void environment_describe(const char *const *starts, struct text *description)
{
    for (const char *last = "";;) {
        const char *next = NULL;
        for (char **variable = os_environment_all(); variable && *variable; variable++)
            if (strcmp(*variable, last) > 0 && (!next || strcmp(*variable, next) < 0) &&
                is_chosen(*variable, starts))
                next = *variable;
        if (!next)
            return;
        const int length = (int)strcspn(next, "=");
        text_printf(description, "%.*s %s\n", length, next, next + length + (next[length] == '='));
        last = next;
    }
}
