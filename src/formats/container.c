#include "formats/container.h"

#include "base/hash.h"
#include "base/numbers.h"

// The header is read and written as it lies in memory.
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the format is little-endian");

enum { VERSION = 1, LEADING_STRINGS = 3, TOLERATED_MAGIC_ERRORS = 2 };

struct header {
    char magic[8];
    uint32_t version, kernel_count;
    uint64_t strings_size, binary_size;
};

static const char magic[8] = {'\x89', 'A', 'N', 'Y', 'D', 'S', 'L', '\n'};

bool container_recognize(const struct text *file)
{
    const size_t length = min_u64(file->size, sizeof magic);
    size_t errors = 0;
    for (size_t i = 0; i < length; i++)
        errors += file->data[i] != magic[i];
    if (length < sizeof magic)
        return length > 0 && errors == 0;
    // Text may well start with the name, but never with the first byte.
    return errors <= (file->data[0] == magic[0] ? TOLERATED_MAGIC_ERRORS : 0) ||
           (errors == 1 && memchr(file->data, '\0', file->size));
}

static anydsl_status_t fail_damaged(const char *cause)
{
    return fail(ANYDSL_INVALID_ARTIFACT, "the artifact is %s", cause);
}

static anydsl_status_t check_frame(const struct text *file, struct header *header)
{
    uint64_t checksum = 0;
    if (file->size < sizeof *header + sizeof checksum)
        return fail_damaged("truncated");
    memcpy(header, file->data, sizeof *header);
    if (memcmp(header->magic, magic, sizeof magic) != 0)
        return fail_damaged("damaged: its header is wrong");
    if (header->version != VERSION)
        return fail(ANYDSL_INVALID_ARTIFACT,
                    "the artifact has version %u, and this runtime reads %d", header->version,
                    VERSION);

    const size_t room = file->size - sizeof *header - sizeof checksum;
    if (header->strings_size > room || header->binary_size > room - header->strings_size)
        return fail_damaged("truncated");
    memcpy(&checksum, file->data + file->size - sizeof checksum, sizeof checksum);
    if (header->strings_size + header->binary_size != room ||
        checksum != XXH3_64bits(file->data, file->size - sizeof checksum))
        return fail_damaged("damaged: its checksum is wrong");
    return ANYDSL_OK;
}

anydsl_status_t container_read(struct text *file, struct container *container)
{
    struct header header;
    TRY(check_frame(file, &header));
    const char *strings = file->data + sizeof header;
    char *binary = file->data + sizeof header + header.strings_size;
    uint64_t count = 0;
    for (const char *at = strings; at < binary; at++)
        count += *at == '\0';
    if (count != (uint64_t)header.kernel_count + LEADING_STRINGS || binary[-1] != '\0' ||
        header.binary_size == 0)
        return fail_damaged("malformed");

    binary[header.binary_size] = '\0';
    *container = (struct container){.format = strings,
                                    .kernel_count = header.kernel_count,
                                    .data = binary,
                                    .size = header.binary_size};
    container->target = strchr(container->format, '\0') + 1;
    container->diagnostic_id = strchr(container->target, '\0') + 1;
    container->kernel_names = strchr(container->diagnostic_id, '\0') + 1;
    container->kernel_names_size = (size_t)(binary - container->kernel_names);
    return ANYDSL_OK;
}

anydsl_status_t container_write(const struct container *container, struct text *file)
{
    const char *const leading[] = {container->format, container->target, container->diagnostic_id};
    uint64_t strings_size = container->kernel_names_size;
    for (size_t i = 0; i < LEADING_STRINGS; i++)
        strings_size += strlen(leading[i]) + 1;
    struct header header = {
        .version = VERSION,
        .kernel_count = container->kernel_count,
        .strings_size = strings_size,
        .binary_size = container->size,
    };
    memcpy(header.magic, magic, sizeof magic);

    text_append(file, &header, sizeof header);
    for (size_t i = 0; i < LEADING_STRINGS; i++)
        text_append(file, leading[i], strlen(leading[i]) + 1);
    text_append(file, container->kernel_names, container->kernel_names_size);
    text_append(file, container->data, container->size);
    TRY(text_status(file));
    const uint64_t checksum = XXH3_64bits(file->data, file->size);
    text_append(file, &checksum, sizeof checksum);
    return text_status(file);
}
