#include "formats/dll/pe.h"

#include "base/numbers.h"

// Names may share their bytes, so a small file could list more than memory holds.
#define MAX_NAME_BYTES (256 * MIB)

// Where fields lie in each structure, and its size.
enum { HEADER_PLACE = 0x3C };
enum { MACHINE = 4, SECTION_COUNT = 6, SYMBOLS = 12, SYMBOL_COUNT = 16, OPTIONS_SIZE = 20 };
enum { OPTIONS = 24, EXPORTS = 136, IMPORTS = 144 };
enum { ADDRESS = 12, FILE_SIZE = 16, FILE_OFFSET = 20, FLAGS = 36, SECTION_BYTES = 40 };
enum { NAME_COUNT = 24, ADDRESSES = 28, NAMES = 32, ORDINALS = 36 };
enum { IMPORT_LIBRARY = 12, IMPORT_SLOTS = 16, IMPORT_BYTES = 20 };
enum { EXTRA_RECORDS = 17, SYMBOL_BYTES = 18 };

enum { X86_64 = 0x8664, EXECUTABLE = 0x20000000, MAX_SECTIONS = 96 };

/// 0 outside the file.
static uint64_t number(const struct pe_image *image, uint64_t offset, size_t bytes)
{
    uint64_t value = 0;
    if (offset <= image->size && bytes <= image->size - offset)
        memcpy(&value, image->data + offset, bytes);
    return value;
}

/// "" outside the file.
static const char *string(const struct pe_image *image, uint64_t offset)
{
    return offset < image->size && memchr(image->data + offset, '\0', image->size - offset)
               ? image->data + offset
               : "";
}

static size_t sections_end(const struct pe_image *image)
{
    return image->sections + number(image, image->header + SECTION_COUNT, 2) * SECTION_BYTES;
}

/// The offset of the header of the section with an address, or 0.
static size_t section_of(const struct pe_image *image, uint64_t address)
{
    for (size_t at = image->sections; at < sections_end(image); at += SECTION_BYTES)
        if (address - number(image, at + ADDRESS, 4) < number(image, at + FILE_SIZE, 4))
            return at;
    return 0;
}

/// The offset in the file of what is loaded at an address, or the file's end.
static uint64_t offset_of(const struct pe_image *image, uint64_t address)
{
    const size_t at = section_of(image, address);
    return at ? address - number(image, at + ADDRESS, 4) + number(image, at + FILE_OFFSET, 4)
              : image->size;
}

static uint64_t follow(const struct pe_image *image, uint64_t offset)
{
    return offset_of(image, number(image, offset, 4));
}

anydsl_status_t pe_open(const char *data, size_t size, struct pe_image *image)
{
    *image = (struct pe_image){.data = data, .size = size};
    image->header = number(image, HEADER_PLACE, 4);
    image->sections = image->header + OPTIONS + number(image, image->header + OPTIONS_SIZE, 2);
    if (size < 2 || memcmp(data, "MZ", 2) != 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a shared library for Windows (a DLL)");
    if (number(image, image->header + SECTION_COUNT, 2) > MAX_SECTIONS)
        return fail(ANYDSL_INVALID_ARTIFACT, "the shared library has too many sections");
    bool is_whole = sections_end(image) <= size;
    for (size_t at = image->sections; at < sections_end(image); at += SECTION_BYTES)
        is_whole &= number(image, at + FILE_OFFSET, 4) + number(image, at + FILE_SIZE, 4) <= size;
    // The names of the symbols come last, and start with their size.
    const uint64_t names = number(image, image->header + SYMBOLS, 4) +
                           number(image, image->header + SYMBOL_COUNT, 4) * SYMBOL_BYTES;
    if (!is_whole || (names > 0 && names + number(image, names, 4) > size))
        return fail(ANYDSL_INVALID_ARTIFACT, "the shared library is truncated");
    return number(image, image->header + MACHINE, 2) == X86_64
               ? ANYDSL_OK
               : fail(ANYDSL_INVALID_ARTIFACT, "the shared library is not for x86-64");
}

static anydsl_status_t add_name(struct text *names, const char *name)
{
    text_append(names, name, strlen(name) + 1);
    return names->size > MAX_NAME_BYTES ? fail(ANYDSL_INVALID_ARTIFACT, "it has too many names")
                                        : text_status(names);
}

anydsl_status_t pe_list_functions(const struct pe_image *image, struct text *names)
{
    const uint64_t table = follow(image, image->header + EXPORTS);
    const uint64_t count = min_u64(number(image, table + NAME_COUNT, 4), image->size);
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t index = number(image, follow(image, table + ORDINALS) + 2 * i, 2);
        const size_t section =
            section_of(image, number(image, follow(image, table + ADDRESSES) + 4 * index, 4));
        const char *name = string(image, follow(image, follow(image, table + NAMES) + 4 * i));
        if (*name && section && number(image, section + FLAGS, 4) & EXECUTABLE)
            TRY(add_name(names, name));
    }
    return ANYDSL_OK;
}

anydsl_status_t pe_list_imports(const struct pe_image *image, struct text *libraries,
                                struct text *functions)
{
    for (uint64_t at = follow(image, image->header + IMPORTS);
         number(image, at + IMPORT_LIBRARY, 4) != 0; at += IMPORT_BYTES) {
        TRY(add_name(libraries, string(image, follow(image, at + IMPORT_LIBRARY))));
        // A name follows a hint of two bytes.
        for (uint64_t slot = follow(image, at + IMPORT_SLOTS); number(image, slot, 8); slot += 8)
            TRY(add_name(functions, string(image, offset_of(image, number(image, slot, 8)) + 2)));
    }
    return ANYDSL_OK;
}

size_t pe_variable_size(const struct pe_image *image, const char *name)
{
    const uint64_t first = number(image, image->header + SYMBOLS, 4);
    const uint64_t end = first + number(image, image->header + SYMBOL_COUNT, 4) * SYMBOL_BYTES;
    size_t size = 0;
    for (uint64_t at = first; at + SYMBOL_BYTES <= min_u64(end, image->size); at += SYMBOL_BYTES) {
        // The section is called as in ".data$NAME", and the record after its symbol has its size.
        char brief[9] = "";
        memcpy(brief, image->data + at, 8);
        const char *own =
            strchr(*brief ? brief : string(image, end + number(image, at + 4, 4)), '$');
        const uint64_t extra = number(image, at + EXTRA_RECORDS, 1);
        if (extra > 0 && own && strcmp(own + 1, name) == 0) {
            if (size > 0)
                return 0; // A static one in another file has the same name.
            size = number(image, at + SYMBOL_BYTES, 4);
        }
        at += extra * SYMBOL_BYTES;
    }
    return size;
}
