#include "platforms/hsa/copier.h"

#include "base/thread.h"
#include "platforms/hsa/memory.h"

#include <stdlib.h>
#include <string.h>

struct step {
    struct step *next;
    void *to;
    const void *from;
    size_t size;
    struct rocr_signal *done; // A reference.
};

struct rocr_copier {
    char *buffers;
    pthread_mutex_t lock;
    pthread_cond_t has_steps;
    struct step *first, *last;
};

static void perform(const struct step *step)
{
    struct rocr_device *device = step->done->device;
    if (rocr_await(step->done->awaited) != ANYDSL_OK)
        return;
    // A user who has heard of a loss may free the memory. `rocr_device_raise_loss` waits for this.
    atomic_fetch_add(&device->host_copies, 1);
    if (!atomic_load(&device->loss)) {
        memcpy(step->to, step->from, step->size);
        rocr.signal_store_screlease(step->done->handle, 0);
    }
    atomic_fetch_sub(&device->host_copies, 1);
}

static void *run(void *argument)
{
    struct rocr_copier *copier = argument;
    for (;;) {
        pthread_mutex_lock(&copier->lock);
        while (!copier->first)
            pthread_cond_wait(&copier->has_steps, &copier->lock);
        struct step *step = copier->first;
        copier->first = step->next;
        pthread_mutex_unlock(&copier->lock);

        perform(step);
        rocr_signal_release(step->done);
        free(step);
    }
    return NULL;
}

anydsl_status_t rocr_copier_start(struct rocr_ring *ring)
{
    if (ring->copier)
        return ANYDSL_OK;
    void *buffers = NULL;
    TRY(rocr_alloc_shared(rocr_system.host_pool, ROCR_LANES * ROCR_LANE_BYTES, &buffers));
    struct rocr_copier *copier = malloc(sizeof *copier);
    if (copier)
        *copier = (struct rocr_copier){
            .buffers = buffers,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .has_steps = PTHREAD_COND_INITIALIZER,
        };
    anydsl_status_t status = copier ? thread_start("anydsl-hsa-copy", run, copier) : fail_memory();
    if (status != ANYDSL_OK) {
        rocr.amd_memory_pool_free(buffers);
        free(copier);
        return status;
    }
    ring->copier = copier;
    return ANYDSL_OK;
}

char *rocr_copier_buffer(const struct rocr_copier *copier, size_t lane)
{
    return copier->buffers + lane * ROCR_LANE_BYTES;
}

anydsl_status_t rocr_copier_submit(struct rocr_copier *copier, void *to, const void *from,
                                   size_t size, struct rocr_signal *done)
{
    struct step *step = malloc(sizeof *step);
    if (!step)
        return fail_memory();
    *step = (struct step){.to = to, .from = from, .size = size, .done = rocr_signal_retain(done)};
    pthread_mutex_lock(&copier->lock);
    if (copier->first)
        copier->last->next = step;
    else
        copier->first = step;
    copier->last = step;
    pthread_cond_signal(&copier->has_steps);
    pthread_mutex_unlock(&copier->lock);
    return ANYDSL_OK;
}
