#include "base/environment.h"

#include "base/error.h"
#include "base/numbers.h"
#include "os/process.h"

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

static uint64_t read_number(const char *name, bool takes_unit, uint64_t fallback)
{
    const char *value = environment_string(name);
    uint64_t number = fallback;
    if (value && !text_to_number(value, takes_unit, &number))
        warn("ignoring %s='%s': expected a whole number%s", name, value,
             takes_unit ? ", optionally with K, M or G" : "");
    return number;
}

uint64_t environment_number(const char *name, uint64_t fallback)
{
    return read_number(name, false, fallback);
}

uint64_t environment_size(const char *name, uint64_t fallback)
{
    return read_number(name, true, fallback);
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
