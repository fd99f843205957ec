#include "platforms/hsa/copy.h"

#include "os/thread.h"
#include "platforms/copy.h"
#include "platforms/hsa/memory.h"
#include "platforms/hsa/queue.h"

#include <stdlib.h>
#include <string.h>

// A copy engine takes rows at pitches that are whole words. These are its largest
// pitches on every GPU, with one slice and with several.
#define WORD sizeof(uint32_t)
#define MAX_PITCH (256 * MIB)
#define MAX_ROW_PITCH_IN_SLICES (64 * KIB)

/// Whether one copy engine reaches both ends, or can be given access to them.
static bool is_direct(const struct rocr_device *device, const struct rocr_address *from,
                      const struct rocr_address *to)
{
    // Host memory that has a GPU address is known to be in this device's reach.
    const uint64_t reader = (from->on_host ? device->agent : from->owner).handle;
    const uint64_t writer = (to->on_host ? device->agent : to->owner).handle;
    return from->on_gpu && to->on_gpu && (reader == writer || !(from->is_mapped || to->is_mapped));
}

/// When core stages a copy, it reads or writes the host's end itself.
static anydsl_status_t check_stageable(const struct region *region,
                                       const struct rocr_address *address)
{
    if (region->device || address->on_host == (char *)region->base + region->offset)
        return ANYDSL_OK;
    return fail(ANYDSL_INVALID_ARGUMENT, "%p is a GPU's address, so pass that GPU's id with it",
                region->base);
}

static anydsl_status_t locate_ends(struct rocr_device *device, const struct copy *copy,
                                   struct rocr_address *from, struct rocr_address *to)
{
    TRY(rocr_device_status(device));
    TRY(rocr_locate(device, &copy->to, copy_span(copy, &copy->to), to));
    if (copy_is_fill(copy))
        return ANYDSL_OK;
    TRY(rocr_locate(device, &copy->from, copy_span(copy, &copy->from), from));
    if ((from->on_host && to->on_host) || is_direct(device, from, to))
        return ANYDSL_OK;
    TRY(check_stageable(&copy->from, from));
    return check_stageable(&copy->to, to);
}

/// ROCr's fill blocks, and never returns if the GPU faults meanwhile. So it gets a thread that
/// nobody has to wait for.
struct fill {
    struct rocr_device *device;
    void *address;
    uint32_t word;
    size_t count;
    struct rocr_signal *done;
};

static void *run_fill(void *argument)
{
    const struct fill fill = *(struct fill *)argument;
    free(argument);
    rocr_copy_release(fill.device, fill.done,
                      ROCR(amd_memory_fill, fill.address, fill.word, fill.count));
    return NULL;
}

static anydsl_status_t start_fill(struct rocr_device *device, const struct copy *copy,
                                  const struct rocr_address *to, struct rocr_signal *done)
{
    if (to->is_mapped || fill_period(copy) > WORD ||
        ((uintptr_t)to->on_gpu | copy->extent[0]) % WORD)
        return fail(ANYDSL_UNSUPPORTED, "ROCr only fills its own memory, and with whole words");
    struct fill *fill = malloc(sizeof *fill);
    if (!fill)
        return fail_memory();
    *fill = (struct fill){device, to->on_gpu, 0, copy->extent[0] / WORD, rocr_signal_retain(done)};
    memcpy(&fill->word, copy->pattern, WORD);
    if (os_thread_start("anydsl-fill", run_fill, fill) == 0)
        return ANYDSL_OK;
    rocr_signal_release(done);
    free(fill);
    return fail(ANYDSL_UNSUPPORTED, "there is no thread for the fill");
}

/// False if a copy engine does not take that end.
static bool describe_rows(const struct copy *copy, const struct region *region, char *address,
                          hsa_pitched_ptr_t *rows, hsa_dim3_t *origin)
{
    *origin = (hsa_dim3_t){.x = (uintptr_t)address % WORD};
    *rows = (hsa_pitched_ptr_t){address - origin->x, region->row_pitch, region->slice_pitch};
    return (rows->pitch | rows->slice) % WORD == 0 && origin->x + copy->extent[0] <= rows->pitch &&
           rows->pitch <= (rows->slice ? MAX_ROW_PITCH_IN_SLICES : MAX_PITCH) &&
           rows->slice <= MAX_PITCH && copy->extent[1] <= UINT32_MAX &&
           copy->extent[2] <= UINT32_MAX &&
           (!rows->slice || rows->slice / rows->pitch >= copy->extent[1]);
}

static anydsl_status_t start_rows(const struct copy *copy, const struct rocr_address *from,
                                  const struct rocr_address *to, hsa_signal_t done)
{
    hsa_pitched_ptr_t source;
    hsa_pitched_ptr_t target;
    hsa_dim3_t source_origin;
    hsa_dim3_t target_origin;
    if (!describe_rows(copy, &copy->from, from->on_gpu, &source, &source_origin) ||
        !describe_rows(copy, &copy->to, to->on_gpu, &target, &target_origin))
        return fail(ANYDSL_UNSUPPORTED, "no copy engine takes these pitches");
    const hsa_dim3_t range = {(uint32_t)copy->extent[0], (uint32_t)copy->extent[1],
                              (uint32_t)copy->extent[2]};
    const hsa_amd_copy_direction_t direction = from->on_host ? hsaHostToDevice
                                               : to->on_host ? hsaDeviceToHost
                                                             : hsaDeviceToDevice;
    const hsa_status_t result = rocr.amd_memory_async_copy_rect(
        &target, &target_origin, &source, &source_origin, &range,
        from->on_host ? to->owner : from->owner, direction, 0, NULL, done);
    // The answers of a GPU before gfx9, and of one whose copy engines are turned off.
    if (result == HSA_STATUS_ERROR_INVALID_AGENT || result == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
        return fail(ANYDSL_UNSUPPORTED, "the GPU has no engine that copies rows");
    return rocr_check("hsa_amd_memory_async_copy_rect", result);
}

static anydsl_status_t start_copy(const struct rocr_device *device, const struct copy *copy,
                                  const struct rocr_address *from, const struct rocr_address *to,
                                  hsa_signal_t done)
{
    if (!is_direct(device, from, to))
        return fail(ANYDSL_UNSUPPORTED, "no copy engine reaches both ends of the copy");
    if (!from->on_host && !to->on_host && from->owner.handle != to->owner.handle) {
        TRY(rocr_grant(from->owner, to->on_gpu));
        TRY(rocr_grant(to->owner, from->on_gpu));
    }
    if (!copy_is_one_row(copy))
        return start_rows(copy, from, to, done);
    return ROCR(amd_memory_async_copy, to->on_gpu, to->owner, from->on_gpu, from->owner,
                copy->extent[0], 0, NULL, done);
}

anydsl_status_t rocr_copy_start(void *handle, const struct copy *copy, void **pending)
{
    struct rocr_device *device = handle;
    struct rocr_address from = {0};
    struct rocr_address to;
    TRY(locate_ends(device, copy, &from, &to));
    *pending = NULL;
    if (to.on_host && (from.on_host || copy_is_fill(copy))) {
        copy_on_host(copy, to.on_host, from.on_host);
        return ANYDSL_OK;
    }
    struct rocr_signal *done = NULL;
    TRY(rocr_signal_take(device, ROCR_HOST_WAITS, &done));
    // ROCr uses the engines of the source, if that is a GPU.
    rocr_signal_set_peer(done,
                         rocr_device_of(from.on_gpu && !from.on_host ? from.owner : to.owner));
    const anydsl_status_t status =
        copy_is_fill(copy) ? start_fill(device, copy, &to, done)
                           : start_copy(device, copy, &from, &to, rocr_signal_handle(done));
    if (status == ANYDSL_OK)
        *pending = done;
    else
        rocr_signal_release(done);
    return status;
}

anydsl_status_t rocr_copy_finish(void *pending)
{
    const anydsl_status_t status = rocr_signal_await(pending);
    rocr_signal_release(pending);
    return status;
}

anydsl_status_t rocr_copy_reserve(void *handle, const struct copy *copy, void **turn, void **place)
{
    const struct rocr_queue *queue = handle;
    struct rocr_address from;
    struct rocr_address to;
    struct rocr_signal *reached = NULL;
    struct rocr_signal *gate = NULL;
    TRY(locate_ends(queue->device, copy, &from, &to));
    TRY(rocr_ring_pause(queue->ring, &reached, &gate));
    *turn = reached;
    *place = gate;
    return ANYDSL_OK;
}

void rocr_copy_release(void *device, void *place, anydsl_status_t outcome)
{
    if (outcome != ANYDSL_OK) {
        error_set("a queued copy or fill failed: %s", error_message());
        rocr_device_lose(device);
    }
    rocr_signal_open(place);
}
