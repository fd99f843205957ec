// A copy engine (SDMA): the packets that ROCr writes for copies.
#include "platforms/simulators/kfd/kfd.h"

enum opcode {
    NOP = 0,
    COPY = 1,
    FENCE = 5,
    TRAP = 6,
    POLL = 8,
    ATOMIC = 10,
    TIMESTAMP = 13,
    CACHE_CONTROL = 17,
};

enum {
    COPY_ROWS = 4,
    POLL_UNTIL_EQUAL = 3,
    NOP_COUNT_MASK = 0x3fff,
    COPY_COUNT_MASK = 0x3fffffff,
    EVENT_MASK = 0xfffffff,
};

static uint64_t pair(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static void store_word(struct queue *queue, uint64_t address, uint32_t value)
{
    uint32_t *word = queue_reach(queue, address, sizeof *word);
    if (word)
        __atomic_store_n(word, value, __ATOMIC_SEQ_CST);
}

static void add(struct queue *queue, uint64_t address, uint64_t addend)
{
    uint64_t *sum = queue_reach(queue, address, sizeof *sum);
    if (sum)
        __atomic_fetch_add(sum, addend, __ATOMIC_SEQ_CST);
}

static void stamp(struct queue *queue, uint64_t address)
{
    uint64_t *ticks = queue_reach(queue, address, sizeof *ticks);
    if (ticks)
        *ticks = gpu_ticks();
}

/// The form that names a register, and not memory, only flushes a cache.
static void poll_memory(struct queue *queue, const uint32_t *packet)
{
    if (!(packet[0] >> 31))
        return;
    if ((packet[0] >> 28 & 7) != POLL_UNTIL_EQUAL)
        sim_violation("unimplemented", "the SDMA poll %#x", packet[0]);
    while (!queue->is_stopped) {
        const uint32_t *word = queue_reach(queue, pair(packet + 1), sizeof *word);
        if (!word || (__atomic_load_n(word, __ATOMIC_ACQUIRE) & packet[4]) == packet[3])
            return;
        queue_nap(queue);
    }
}

static uint64_t bits(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((UINT32_C(1) << count) - 1);
}

/// Five words give one end of a copy of rows, in elements of `1 << shift` bytes.
static uint64_t row_address(const uint32_t *end, unsigned shift, uint64_t row, uint64_t slice)
{
    const uint64_t x = bits(end[2], 0, 14), y = bits(end[2], 16, 14), z = bits(end[3], 0, 11);
    const uint64_t row_pitch = bits(end[3], 13, 19) + 1, slice_pitch = bits(end[4], 0, 28) + 1;
    return pair(end) + ((x + (y + row) * row_pitch + (z + slice) * slice_pitch) << shift);
}

static void copy_rows(struct queue *queue, const uint32_t *packet)
{
    const unsigned shift = packet[0] >> 29;
    for (uint64_t slice = 0; slice <= bits(packet[12], 0, 11); slice++)
        for (uint64_t row = 0; row <= bits(packet[11], 16, 14); row++)
            queue_copy(queue, row_address(packet + 6, shift, row, slice),
                       row_address(packet + 1, shift, row, slice),
                       (bits(packet[11], 0, 14) + 1) << shift);
}

/// Gives the packet's length in words.
static uint32_t run_packet(struct queue *queue, const uint32_t *packet)
{
    const uint8_t variant = (uint8_t)(packet[0] >> 8);
    switch ((uint8_t)packet[0]) {
    case NOP:
        return 1 + (packet[0] >> 16 & NOP_COUNT_MASK);
    case COPY:
        if (variant == COPY_ROWS) {
            copy_rows(queue, packet);
            return 13;
        }
        if (variant != 0)
            break;
        queue_copy(queue, pair(packet + 5), pair(packet + 3), (packet[1] & COPY_COUNT_MASK) + 1);
        return 7;
    case FENCE:
        store_word(queue, pair(packet + 1), packet[3]);
        return 4;
    case TRAP:
        set_event(packet[1] & EVENT_MASK);
        return 2;
    case POLL:
        poll_memory(queue, packet);
        return 6;
    case ATOMIC:
        add(queue, pair(packet + 1), pair(packet + 3));
        return 8;
    case TIMESTAMP:
        stamp(queue, pair(packet + 1));
        return 3;
    case CACHE_CONTROL:
        return 5;
    default:
        break;
    }
    sim_violation("unimplemented", "the SDMA packet %#x", packet[0]);
    return 1;
}

void run_sdma_queue(struct queue *queue)
{
    const uint64_t *written = (const uint64_t *)queue->setup.write_pointer_address;
    for (uint64_t offset = 0; !queue->is_stopped;) {
        if (offset >= __atomic_load_n(written, __ATOMIC_ACQUIRE)) {
            queue_nap(queue);
            continue;
        }
        queue->idle_ns = 0;
        const uint64_t packet = queue->setup.ring_base_address + offset % queue->setup.ring_size;
        offset += sizeof(uint32_t) * run_packet(queue, (const uint32_t *)packet);
        __atomic_store_n((uint64_t *)queue->setup.read_pointer_address, offset, __ATOMIC_RELEASE);
    }
}
