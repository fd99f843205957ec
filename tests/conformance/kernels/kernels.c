// The conformance kernels for the host. The files beside this one hold the same kernels for the
// other platforms; this one is their reference.
#include <stdint.h>

typedef struct {
    uint32_t id[3], size[3], count[3];
    void *shared, *context;
} anydsl_block_t;

typedef struct {
    uint32_t slot, value;
} Job;

// 20 bytes of data, padded to 24.
typedef struct {
    uint8_t small;
    uint64_t wide;
    uint32_t last;
} Record;

#define ARGUMENT(type, index) (*(type *)args[index])

static uint32_t first_item(const anydsl_block_t *block, int axis)
{
    return block->id[axis] * block->size[axis];
}

// (uint32_t *data, uint32_t factor, uint32_t addend). Two of these do not commute, so the result
// shows their order.
int32_t affine(void *const *args, const anydsl_block_t *block)
{
    uint32_t *data = ARGUMENT(uint32_t *, 0) + first_item(block, 0);
    for (uint32_t i = 0; i < block->size[0]; i++)
        data[i] = data[i] * ARGUMENT(uint32_t, 1) + ARGUMENT(uint32_t, 2);
    return 0;
}

// (uint32_t *to, const uint32_t *from)
int32_t combine(void *const *args, const anydsl_block_t *block)
{
    uint32_t *to = ARGUMENT(uint32_t *, 0) + first_item(block, 0);
    const uint32_t *from = ARGUMENT(uint32_t *, 1) + first_item(block, 0);
    for (uint32_t i = 0; i < block->size[0]; i++)
        to[i] = to[i] * 3 + from[i];
    return 0;
}

// (uint32_t *data, uint32_t rounds). Takes time in proportion to `rounds`.
int32_t churn(void *const *args, const anydsl_block_t *block)
{
    uint32_t *data = ARGUMENT(uint32_t *, 0) + first_item(block, 0);
    for (uint32_t i = 0; i < block->size[0]; i++) {
        uint32_t value = data[i];
        for (uint32_t round = 0; round < ARGUMENT(uint32_t, 1); round++)
            value = (value ^ value >> 7) * 5 + 1;
        data[i] = value;
    }
    return 0;
}

// (uint32_t *out). Each item writes one hexadecimal digit for each of its block's three indices,
// then for each of its own within the block.
int32_t locate(void *const *args, const anydsl_block_t *block)
{
    uint32_t width = block->count[0] * block->size[0], height = block->count[1] * block->size[1];
    uint32_t digits = block->id[2] << 20 | block->id[1] << 16 | block->id[0] << 12;
    for (uint32_t z = 0; z < block->size[2]; z++)
        for (uint32_t y = 0; y < block->size[1]; y++)
            for (uint32_t x = 0; x < block->size[0]; x++) {
                uint32_t row = (first_item(block, 2) + z) * height + first_item(block, 1) + y;
                uint32_t *out = ARGUMENT(uint32_t *, 0);
                out[row * width + first_item(block, 0) + x] = digits | z << 8 | y << 4 | x;
            }
    return 0;
}

// (uint8_t a, uint64_t *out, uint16_t b, Record record, float c, uint64_t d), on one item.
int32_t echo(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    uint64_t *out = ARGUMENT(uint64_t *, 1);
    out[0] = ARGUMENT(uint8_t, 0);
    out[1] = ARGUMENT(uint16_t, 2);
    out[2] = ARGUMENT(Record, 3).small;
    out[3] = ARGUMENT(Record, 3).wide;
    out[4] = ARGUMENT(Record, 3).last;
    out[5] = (uint32_t)ARGUMENT(float, 4);
    out[6] = ARGUMENT(uint64_t, 5);
    return 0;
}

// (uint32_t *slots, Job job), on one item.
int32_t add_job(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    uint32_t *slots = ARGUMENT(uint32_t *, 0);
    slots[ARGUMENT(Job, 1).slot] += ARGUMENT(Job, 1).value;
    return 0;
}

// (uint32_t *data). Reverses each block's items through 4 bytes of shared memory per item.
int32_t reverse(void *const *args, const anydsl_block_t *block)
{
    uint32_t *data = ARGUMENT(uint32_t *, 0) + first_item(block, 0), *shared = block->shared;
    for (uint32_t i = 0; i < block->size[0]; i++)
        shared[i] = data[i];
    for (uint32_t i = 0; i < block->size[0]; i++)
        data[i] = shared[block->size[0] - 1 - i];
    return 0;
}
