// Linked into a program, it has all launches captured and replayed. The linker routes the calls
// through here: a launch begins a capture, and the next call that needs the results ends it.
#include <anydsl_runtime.h>

#include <stdio.h>

__typeof__(anydsl_launch_kernel) __real_anydsl_launch_kernel, __wrap_anydsl_launch_kernel;
__typeof__(anydsl_synchronize) __real_anydsl_synchronize, __wrap_anydsl_synchronize;
__typeof__(anydsl_record_event) __real_anydsl_record_event, __wrap_anydsl_record_event;
__typeof__(anydsl_copy) __real_anydsl_copy, __wrap_anydsl_copy;

static int32_t device;
static anydsl_sequence_t sequence;
static uint32_t launches, replays;

static void require(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "not true: %s (last error: %s)\n", claim, anydsl_last_error());
        _Exit(EXIT_FAILURE);
    }
}

static void replay(void)
{
    if (launches == 0)
        return;
    require(anydsl_end_capture(device) == ANYDSL_OK, "the capture ends");
    require(anydsl_explain_sequence(sequence, launches - 1, NULL, NULL) == ANYDSL_OK &&
                anydsl_explain_sequence(sequence, launches, NULL, NULL) != ANYDSL_OK,
            "the sequence has each launch once");
    require(anydsl_enqueue_sequence(device, sequence) == ANYDSL_OK, "it is replayed");
    require(anydsl_destroy_sequence(sequence) == ANYDSL_OK, "it is destroyed");
    launches = 0;
    replays++;
}

__attribute__((destructor)) static void check_replays(void)
{
    require(replays > 0 && launches == 0, "all launches were replayed");
}

void __wrap_anydsl_launch_kernel(int32_t dev, const char *file, const char *name,
                                 const uint32_t *grid, const uint32_t *block, void **args,
                                 const uint32_t *sizes, const uint32_t *aligns,
                                 const uint32_t *alloc_sizes, const uint8_t *kinds, uint32_t count)
{
    if (launches++ == 0) {
        device = dev;
        require(anydsl_create_sequence(dev, &sequence) == ANYDSL_OK, "there is a sequence");
        require(anydsl_begin_capture(dev, sequence) == ANYDSL_OK, "the capture begins");
    }
    __real_anydsl_launch_kernel(dev, file, name, grid, block, args, sizes, aligns, alloc_sizes,
                                kinds, count);
}

void __wrap_anydsl_synchronize(int32_t dev)
{
    replay();
    __real_anydsl_synchronize(dev);
}

void __wrap_anydsl_record_event(int32_t dev, anydsl_event_t event)
{
    replay();
    __real_anydsl_record_event(dev, event);
}

void __wrap_anydsl_copy(int32_t src_dev, const void *src, int64_t src_offset, int32_t dst_dev,
                        void *dst, int64_t dst_offset, int64_t size)
{
    replay();
    __real_anydsl_copy(src_dev, src, src_offset, dst_dev, dst, dst_offset, size);
}
