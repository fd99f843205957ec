#include "formats/msgpack.h"

#include <string.h>

enum type { TYPE_INVALID, TYPE_OTHER, TYPE_BOOL, TYPE_UINT, TYPE_STRING, TYPE_ARRAY, TYPE_MAP };

/// What the first byte of a value says. A value has a number: itself, its length or its count.
struct encoding {
    uint8_t first, last; // The number is the distance from `first`, unless bytes follow.
    uint8_t type;
    uint8_t number_bytes;
    bool has_payload; // Of as many bytes as the number says.
};

// Extension types are missing, since metadata has none.
static const struct encoding encodings[] = {
    {0x00, 0x7f, TYPE_UINT, 0, false},  {0x80, 0x8f, TYPE_MAP, 0, false},
    {0x90, 0x9f, TYPE_ARRAY, 0, false}, {0xa0, 0xbf, TYPE_STRING, 0, true},
    {0xc0, 0xc0, TYPE_OTHER, 0, false}, {0xc2, 0xc3, TYPE_BOOL, 0, false},
    {0xc4, 0xc4, TYPE_OTHER, 1, true},  {0xc5, 0xc5, TYPE_OTHER, 2, true},
    {0xc6, 0xc6, TYPE_OTHER, 4, true},  {0xca, 0xca, TYPE_OTHER, 4, false},
    {0xcb, 0xcb, TYPE_OTHER, 8, false}, {0xcc, 0xcc, TYPE_UINT, 1, false},
    {0xcd, 0xcd, TYPE_UINT, 2, false},  {0xce, 0xce, TYPE_UINT, 4, false},
    {0xcf, 0xcf, TYPE_UINT, 8, false},  {0xd0, 0xd0, TYPE_OTHER, 1, false},
    {0xd1, 0xd1, TYPE_OTHER, 2, false}, {0xd2, 0xd2, TYPE_OTHER, 4, false},
    {0xd3, 0xd3, TYPE_OTHER, 8, false}, {0xd9, 0xd9, TYPE_STRING, 1, true},
    {0xda, 0xda, TYPE_STRING, 2, true}, {0xdb, 0xdb, TYPE_STRING, 4, true},
    {0xdc, 0xdc, TYPE_ARRAY, 2, false}, {0xdd, 0xdd, TYPE_ARRAY, 4, false},
    {0xde, 0xde, TYPE_MAP, 2, false},   {0xdf, 0xdf, TYPE_MAP, 4, false},
    {0xe0, 0xff, TYPE_OTHER, 0, false},
};

struct value {
    enum type type;
    uint64_t number;
    const uint8_t *payload;
};

static struct value refuse(struct msgpack *reader)
{
    reader->failed = true;
    reader->next = reader->end;
    return (struct value){TYPE_INVALID, 0, reader->end};
}

static size_t bytes_left(const struct msgpack *reader)
{
    return (size_t)(reader->end - reader->next);
}

static struct value read_value(struct msgpack *reader)
{
    if (bytes_left(reader) == 0)
        return refuse(reader);
    uint8_t first = *reader->next++;
    const struct encoding *encoding = encodings;
    while (first > encoding->last)
        encoding++;
    if (first < encoding->first || encoding->number_bytes > bytes_left(reader))
        return refuse(reader);

    struct value value = {encoding->type, first - encoding->first, NULL};
    for (unsigned i = 0; i < encoding->number_bytes; i++)
        value.number = value.number << 8 | *reader->next++;
    value.payload = reader->next;
    bool is_count = encoding->has_payload || value.type == TYPE_ARRAY || value.type == TYPE_MAP;
    if (is_count && value.number > bytes_left(reader))
        return refuse(reader);
    if (encoding->has_payload)
        reader->next += value.number;
    return value;
}

static struct value expect(struct msgpack *reader, enum type type)
{
    struct value value = read_value(reader);
    return value.type == type && value.number <= UINT32_MAX ? value : refuse(reader);
}

uint32_t msgpack_map(struct msgpack *reader)
{
    return (uint32_t)expect(reader, TYPE_MAP).number;
}

uint32_t msgpack_array(struct msgpack *reader)
{
    return (uint32_t)expect(reader, TYPE_ARRAY).number;
}

uint32_t msgpack_u32(struct msgpack *reader)
{
    return (uint32_t)expect(reader, TYPE_UINT).number;
}

bool msgpack_bool(struct msgpack *reader)
{
    return expect(reader, TYPE_BOOL).number != 0;
}

struct msgpack_string msgpack_string(struct msgpack *reader)
{
    struct value value = expect(reader, TYPE_STRING);
    return (struct msgpack_string){(const char *)value.payload, (uint32_t)value.number};
}

void msgpack_skip(struct msgpack *reader)
{
    for (uint64_t left = 1; left > 0 && !reader->failed; left--) {
        struct value value = read_value(reader);
        if (value.type == TYPE_ARRAY)
            left += value.number;
        if (value.type == TYPE_MAP)
            left += 2 * value.number;
    }
}

bool msgpack_equals(struct msgpack_string string, const char *expected)
{
    return string.size == strlen(expected) && memcmp(string.data, expected, string.size) == 0;
}
