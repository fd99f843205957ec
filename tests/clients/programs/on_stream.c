// Linked into struct_reuse, which launches 200 kernels, synchronizes the device and checks them.
// Its device index is the constant 0, so the linker routes the launches through here, where they
// get the id that the compiler forms from an index of `stream >> 4`. The stream is held back until
// the program synchronizes, to show that the kernels wait on it.
#include <anydsl_runtime.h>

#include <semaphore.h>
#include <stdio.h>

enum { SLOTS = 200, PLATFORM_BITS = 4, PLATFORM_MASK = (1 << PLATFORM_BITS) - 1 };

__typeof__(anydsl_launch_kernel) __real_anydsl_launch_kernel, __wrap_anydsl_launch_kernel;
__typeof__(anydsl_synchronize) __real_anydsl_synchronize, __wrap_anydsl_synchronize;

static int32_t stream;
static sem_t gate;
static void *slots_on_device;

static void require(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "not true: %s (last error: %s)\n", claim, anydsl_last_error());
        exit(EXIT_FAILURE);
    }
}

static void wait_at_gate(void *unused)
{
    (void)unused;
    while (sem_wait(&gate) != 0)
        continue;
}

static void create_held_stream(int32_t dev)
{
    require(sem_init(&gate, 0, 0) == 0, "there is a gate");
    require(anydsl_create_stream(dev, &stream) == ANYDSL_OK, "there is a stream");
    require(anydsl_enqueue_callback(stream, wait_at_gate, NULL) == ANYDSL_OK, "it is held");
}

/// Reads through the default stream, and so after any kernel that went there.
static int count_written_slots(int32_t dev)
{
    int32_t slots[SLOTS];
    anydsl_copy(dev, slots_on_device, 0, ANYDSL_HOST, slots, 0, sizeof slots);
    int written = 0;
    for (int i = 0; i < SLOTS; i++)
        written += slots[i] != 0;
    return written;
}

void __wrap_anydsl_launch_kernel(int32_t dev, const char *file, const char *name,
                                 const uint32_t *grid, const uint32_t *block, void **args,
                                 const uint32_t *sizes, const uint32_t *aligns,
                                 const uint32_t *alloc_sizes, const uint8_t *kinds, uint32_t count)
{
    if (!stream)
        create_held_stream(dev);
    for (uint32_t i = 0; i < count; i++) {
        if (kinds[i] == ANYDSL_ARG_POINTER)
            slots_on_device = *(void **)args[i];
    }
    int32_t index = stream >> PLATFORM_BITS;
    __real_anydsl_launch_kernel(ANYDSL_DEVICE(dev & PLATFORM_MASK, index), file, name, grid, block,
                                args, sizes, aligns, alloc_sizes, kinds, count);
}

void __wrap_anydsl_synchronize(int32_t dev)
{
    require(slots_on_device, "the program has launched");
    require(count_written_slots(dev) == 0, "no kernel runs while the stream is held");
    sem_post(&gate);
    __real_anydsl_synchronize(stream);
    require(count_written_slots(dev) == SLOTS, "all kernels have run once the stream is idle");
    require(anydsl_destroy_stream(stream) == ANYDSL_OK, "the stream is destroyed");
    __real_anydsl_synchronize(dev);
}
