// Reading MessagePack that may be damaged, in place.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// A value of the wrong type or past the end sets `failed`, after which everything reads as empty.
/// So a run of reads needs one check at its end.
struct msgpack {
    const uint8_t *next, *end;
    bool failed;
};

/// Not NUL-terminated.
struct msgpack_string {
    const char *data;
    uint32_t size;
};

/// The number of pairs or of elements that follow. Never more than the bytes that are left.
uint32_t msgpack_map(struct msgpack *reader);
uint32_t msgpack_array(struct msgpack *reader);

uint32_t msgpack_u32(struct msgpack *reader);
bool msgpack_bool(struct msgpack *reader);
struct msgpack_string msgpack_string(struct msgpack *reader);

/// Passes one value with all that it contains.
void msgpack_skip(struct msgpack *reader);

bool msgpack_equals(struct msgpack_string string, const char *expected);
