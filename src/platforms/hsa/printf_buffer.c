#include "platforms/hsa/printf_buffer.h"

#include "base/text.h"
#include "os/libc.h"

struct printf_buffer {
    uint32_t used, capacity;
    char records[];
};

enum { WORD = 4, UNWRITTEN = 0xa5, MAX_ARGUMENTS = 256, MAX_FLAGS = 24, FULL_MARGIN = 1024 };
#define CAPACITY (PRINTF_BUFFER_BYTES - sizeof(struct printf_buffer))

/// What is left of a record and of its format.
struct record {
    const char *format, *data, *end;
    uint32_t sizes[MAX_ARGUMENTS], count, next;
};

struct printf_buffer *printf_buffer_init(void *memory)
{
    struct printf_buffer *buffer = memset(memory, UNWRITTEN, PRINTF_BUFFER_BYTES);
    *buffer = (struct printf_buffer){.capacity = CAPACITY};
    return buffer;
}

static double read_real(uint64_t bits, uint32_t bytes)
{
    enum { SIGN = 0x8000, HALF_INFINITY = 0x7c00, FLOAT_INFINITY = 0x7f800000, SHIFT = 13 };
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value = {bits};
    if (bytes != sizeof(uint16_t))
        return bytes == sizeof(double) ? value.wide : value.narrow;
    // A half's bits, moved to their places in a float, are short of the difference in bias.
    value.bits = (bits & SIGN) << 16 | (bits & ~(uint64_t)SIGN) << SHIFT;
    value.bits |= (bits & HALF_INFINITY) == HALF_INFINITY ? FLOAT_INFINITY : 0;
    return value.narrow * 0x1p112;
}

/// `flags` has the width and precision too. An integer has at most `max_bytes`.
static void print_number(const char *flags, char conversion, const char *data, uint32_t bytes,
                         uint32_t max_bytes)
{
    uint64_t bits = 0;
    memcpy(&bits, data, bytes);
    const bool is_integer = strchr("diouxX", conversion);
    const uint64_t unused = (sizeof bits - min_u64(bytes, max_bytes)) * CHAR_BIT;
    char format[MAX_FLAGS + sizeof "%lld"];
    snprintf(format, sizeof format, "%%%s%s%c", flags, is_integer ? "ll" : "", conversion);
    if (conversion == 'd' || conversion == 'i')
        printf(format, (long long)(bits << unused) >> unused);
    else if (is_integer)
        printf(format, (unsigned long long)(bits << unused >> unused));
    else if (conversion == 'c')
        printf(format, (int)(unsigned char)bits);
    else if (conversion == 'p')
        printf(format, (void *)(uintptr_t)bits);
    else
        printf(format, read_real(bits, bytes));
}

/// LLVM 19 has room for a word of NULs after a string that fills its words, but puts the next
/// argument there. That shows in a word without a NUL, or else in the record's unwritten end.
static bool lacks_nul(const struct record *record, uint32_t size)
{
    static const uint8_t unwritten[WORD] = {UNWRITTEN, UNWRITTEN, UNWRITTEN, UNWRITTEN};
    if (size == WORD || record->data[size - 1] != '\0')
        return size > WORD;
    // A later string, or the padding of a vector, would explain that end too.
    const char *end = record->data + size;
    bool is_ambiguous = strstr(record->format, "v3");
    for (uint32_t i = record->next; i < record->count; i++) {
        is_ambiguous |= record->sizes[i] > WORD && strstr(record->format, "%s");
        end += record->sizes[i];
    }
    return !is_ambiguous && memcmp(end - WORD, unwritten, WORD) == 0;
}

/// Prints the argument for the conversion whose `%` was just read. False if they do not match.
static bool print_argument(struct record *record)
{
    char flags[MAX_FLAGS + 1];
    const size_t length = strspn(record->format, "-+ #.0123456789");
    snprintf(flags, sizeof flags, "%.*s", (int)min_u64(length, MAX_FLAGS), record->format);
    char *at = (char *)record->format + length;
    const uint64_t lanes = *at == 'v' ? strtoul(at + 1, &at, 10) : 1;
    const uint32_t max_bytes = *at != 'h' || at[1] == 'l' ? 8 : at[1] == 'h' ? 1 : 2;
    at += strspn(at, "hl");
    if (!*at || !strchr("diouxXfFeEgGaAcps", *at) || record->next == record->count || lanes == 0)
        return false;
    record->format = at + 1;
    uint32_t size = record->sizes[record->next++];
    const uint32_t bytes = (uint32_t)(size / (lanes == 3 ? 4 : lanes));
    if (*at == 's') {
        size -= lacks_nul(record, size) ? WORD : 0;
        const char *dot = strchr(flags, '.');
        const long width = labs(strtol(flags + strspn(flags, "-+ #"), NULL, 10));
        printf(strchr(flags, '-') ? "%-*.*s" : "%*.*s", (int)min_u64((uint64_t)width, MIB),
               (int)min_u64(size, dot ? strtoul(dot + 1, NULL, 10) : size), record->data);
    } else if (bytes == 0 || bytes > sizeof(uint64_t)) {
        return false;
    }
    for (size_t i = 0; *at != 's' && i < lanes; i++) {
        fputs(i > 0 ? "," : "", stdout);
        print_number(flags, *at, record->data + i * bytes, bytes, max_bytes);
    }
    record->data += size;
    return true;
}

static void print_record(struct record *record)
{
    // How LLVM escapes a format.
    static const char *const escapes[] = {"\\72", "\\a", "\\b", "\\f", "\\n", "\\r", "\\v", "%%"};
    static const char meanings[] = ":\a\b\f\n\r\v%";
    while (*record->format) {
        size_t i = 0;
        while (i < COUNT_OF(escapes) && !text_starts_with(record->format, escapes[i]))
            i++;
        const char *rest = record->format;
        record->format += i < COUNT_OF(escapes) ? strlen(escapes[i]) : 1;
        if (i < COUNT_OF(escapes)) {
            putchar(meanings[i]);
        } else if (*rest != '%' || !print_argument(record)) {
            record->format = rest + 1;
            putchar(*rest);
        }
    }
}

/// Reads a number and the colon after it. `*at` becomes NULL, and stays so, if there are none.
static uint32_t read_field(const char **at)
{
    char *end = NULL;
    const uint64_t number = *at ? strtoul(*at, &end, 10) : 0;
    *at = end && *end == ':' && number <= UINT32_MAX ? end + 1 : NULL;
    return (uint32_t)number;
}

/// False unless a whole record of a known format starts at `data`.
static bool open_record(const struct code_object *object, const char *data, size_t size,
                        struct record *record)
{
    uint32_t id = 0;
    memcpy(&id, data, min_u64(size, sizeof id));
    const char *at = NULL;
    for (uint32_t i = 0; i < object->format_count && !at; i++) {
        at = object->formats[i];
        at = read_field(&at) == id ? at : NULL;
    }
    record->count = read_field(&at);
    record->next = 0;
    uint64_t bytes = sizeof id;
    for (uint32_t i = 0; at && i < record->count; i++) {
        if (i == MAX_ARGUMENTS || (record->sizes[i] = read_field(&at)) < WORD)
            return false;
        bytes += record->sizes[i];
    }
    if (!at || bytes > size)
        return false;
    record->format = at;
    record->data = data + sizeof id;
    record->end = data + bytes;
    return true;
}

void printf_buffer_flush(struct printf_buffer *buffer, const struct code_object *object)
{
    const size_t used = min_u64(buffer->used, CAPACITY);
    if (used == 0)
        return;
    const char *at = buffer->records;
    const char *end = at + used;
    flockfile(stdout);
    for (struct record record; open_record(object, at, (size_t)(end - at), &record);
         at = record.end)
        print_record(&record);
    fflush(stdout);
    funlockfile(stdout);
    // A call that finds no room leaves no trace.
    if (at != end || CAPACITY - used < FULL_MARGIN)
        warn("a kernel's printf has filled or damaged its buffer of 1 MiB, so output may be "
             "missing");
    memset(buffer->records, UNWRITTEN, used);
    *buffer = (struct printf_buffer){.capacity = CAPACITY};
}
