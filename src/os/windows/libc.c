#include "os/libc.h"

#include <locale.h>

bool os_is_shortage(int error)
{
    return error == ENOMEM || error == ENOSPC || error == EMFILE || error == EIO;
}

size_t os_output_pending(void)
{
    // In both of Microsoft's C libraries, a FILE starts with the place in its buffer.
    return (size_t) * (char *const volatile *)(void *)stdout;
}

int os_print_real(double value)
{
    char text[64];
    snprintf(text, sizeof text, "%g", value);
    const char *point = localeconv()->decimal_point;
    const char *found = strstr(text, point);
    if (found)
        printf("%.*s.%s", (int)(found - text), text, found + strlen(point));
    else
        fputs(text, stdout);
    return 0;
}

void *reallocarray(void *memory, size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : realloc(memory, size);
}

void *memmem(const void *data, size_t size, const void *part, size_t part_size)
{
    if (part_size == 0 || part_size > size)
        return part_size == 0 ? (void *)data : NULL;
    const char *end = (const char *)data + size - part_size + 1;
    for (const char *at = data; (at = memchr(at, *(const char *)part, (size_t)(end - at))); at++)
        if (memcmp(at, part, part_size) == 0)
            return (void *)at;
    return NULL;
}

void *memrchr(const void *data, int byte, size_t size)
{
    while (size-- > 0)
        if (((const char *)data)[size] == (char)byte)
            return (char *)data + size;
    return NULL;
}

char *stpcpy(char *restrict to, const char *restrict from)
{
    const size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *strcasestr(const char *text, const char *part)
{
    for (const size_t length = strlen(part); strncasecmp(text, part, length) != 0; text++)
        if (*text == '\0')
            return NULL;
    return (char *)text;
}

char *strchrnul(const char *text, int character)
{
    return (char *)text + strcspn(text, (char[]){(char)character, '\0'});
}

char *strndup(const char *text, size_t limit)
{
    const size_t length = strnlen(text, limit);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

char *strsep(char **rest, const char *separators)
{
    char *start = *rest;
    *rest = start ? strpbrk(start, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return start;
}
