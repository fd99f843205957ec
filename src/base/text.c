#include "base/text.h"

#include "base/numbers.h"

static bool reserve(struct text *text, size_t extra)
{
    if (text->failed || extra >= SIZE_MAX / 2 - text->size) {
        text->failed = true;
        return false;
    }
    if (text->size + extra < text->capacity)
        return true;
    size_t capacity = max_u64(text->size + extra + 1, max_u64(2 * text->capacity, 64));
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_append(struct text *text, const void *data, size_t size)
{
    if (!reserve(text, size))
        return;
    if (size > 0)
        memcpy(text->data + text->size, data, size);
    text->size += size;
    text->data[text->size] = '\0';
}

void text_sink(void *text, const void *data, size_t size)
{
    text_append(text, data, size);
}

void text_append_string(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_vprintf(struct text *text, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    const int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    // The -1 of a failure is too large to reserve.
    if (reserve(text, (size_t)length))
        text->size +=
            (size_t)vsnprintf(text->data + text->size, (size_t)length + 1, format, arguments);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_append_c_literal(struct text *text, const char *string)
{
    text_append_string(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (*at == '"' || *at == '\\' || *at == '?')
            text_printf(text, "\\%c", *at);
        else if (*at < ' ' || *at > '~')
            text_printf(text, "\\%03o", *at);
        else
            text_append(text, at, 1);
    }
    text_append_string(text, "\"");
}

/// The length of the well-formed multi-byte UTF-8 character at `at`, or 0.
static size_t utf8_length(const unsigned char *at)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (at[0] < 0xC0 || at[0] >= 0xF8)
        return 0;
    size_t length = 2 + (size_t)(at[0] >= 0xE0) + (size_t)(at[0] >= 0xF0);
    uint32_t code = at[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code >= smallest[length] && code <= 0x10FFFF && !surrogate ? length : 0;
}

void text_append_json(struct text *text, const char *string)
{
    text_append_string(text, "\"");
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        size_t length = 0;
        while (at[length] >= ' ' && at[length] <= '~' && at[length] != '"' && at[length] != '\\')
            length++;
        if (length == 0)
            length = utf8_length(at);
        if (length > 0)
            text_append(text, at, length);
        else
            text_printf(text, "\\u%04x", *at);
        at += max_u64(length, 1);
    }
    text_append_string(text, "\"");
}

const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

anydsl_status_t text_status(const struct text *text)
{
    return text->failed ? fail_memory() : ANYDSL_OK;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

bool text_to_number(const char *string, bool takes_unit, uint64_t *number)
{
    static const char units[] = "KkMmGg";
    char *end = NULL;
    errno = 0;
    const uint64_t value = strtoull(string, &end, 10);
    const char *unit = takes_unit && *end ? strchr(units, *end) : NULL;
    const unsigned shift = unit ? 10 * (1 + (unsigned)(unit - units) / 2) : 0;
    if (*string < '0' || *string > '9' || errno != 0 || end[unit ? 1 : 0] != '\0' ||
        value > UINT64_MAX >> shift)
        return false;
    *number = value << shift;
    return true;
}

void text_copy(char *buffer, size_t capacity, const char *string)
{
    size_t length = strnlen(string, capacity - 1);
    memcpy(buffer, string, length);
    buffer[length] = '\0';
}

const char *text_skip_byte_order_mark(const char *string)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return strncmp(string, mark, strlen(mark)) == 0 ? string + strlen(mark) : string;
}
