#include "support.h"

#include <stdarg.h>

enum { PRINTED_DIGITS = 12, LAST_ASCII = 127 };

static void print_line(const char *format, va_list arguments)
{
    fflush(stdout);
    fputs("anydsl: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    quick_exit(EXIT_FAILURE);
}

void at_death(void (*clear_up)(void))
{
    if (at_quick_exit(clear_up) != 0)
        die("out of memory");
}

const char *runtime_error(void)
{
    const char *message = anydsl_last_error();
    const char *rest = strstr(message, ": ");
    return rest && text_starts_with(message, "anydsl_") ? rest + 2 : message;
}

void must(anydsl_status_t status)
{
    if (status != ANYDSL_OK)
        die("%s", runtime_error());
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        die("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *grow(void *array, size_t count, size_t size)
{
    // The capacity is the next power of two.
    if (!array || (count & (count - 1)) == 0)
        array = reallocarray(array, count ? 2 * count : 1, size);
    if (!array)
        die("out of memory");
    return array;
}

char *finish_text(struct text *text)
{
    text_append(text, "", 0);
    if (text->failed)
        die("out of memory");
    return text->data;
}

char *format_text(const char *format, ...)
{
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return finish_text(&text);
}

json_t *json_text(const char *text)
{
    json_t *value = json_string(text);
    if (value)
        return value;
    char *plain = format_text("%s", text);
    for (char *at = plain; *at; at++)
        if ((unsigned char)*at > LAST_ASCII)
            *at = '?';
    value = json_string(plain);
    free(plain);
    return value;
}

const char *json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

void print_json(json_t *value)
{
    if (json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(PRINTED_DIGITS)) != 0)
        die("cannot write the output");
    putchar('\n');
    json_decref(value);
}

void print_json_line(json_t *value)
{
    if (json_dumpf(value, stdout, 0) != 0 || putchar('\n') == EOF || fflush(stdout) != 0)
        die("cannot write the output");
    json_decref(value);
}
