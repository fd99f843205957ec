// Small integer helpers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define CACHE_LINE 64

/// For declaring a variable that every launch reads. It is then reached without the GOT.
#define IN_THIS_LIBRARY __attribute__((visibility("hidden")))

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/// `alignment` is a power of two, and the caller has ruled out overflow.
static inline uint64_t align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

/// `value` is not 0.
static inline unsigned floor_log2(uint64_t value)
{
    return 63U - (unsigned)__builtin_clzll(value);
}

/// `llround` for values within int64_t, which keeps libm from being loaded.
static inline int64_t nearest_integer(double value)
{
    return (int64_t)(value < 0 ? value - 0.5 : value + 0.5);
}

/// An index of `bits` bits for an address, by Fibonacci hashing.
static inline uint64_t scatter(uint64_t address, unsigned bits)
{
    return address * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}
