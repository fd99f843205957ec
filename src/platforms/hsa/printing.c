#include "platforms/hsa/printing.h"

#include <stdlib.h>

struct job {
    struct printf_buffer *buffer;
    const struct code_object *object;
    struct rocr_signal *reached, *gate;
};

static bool run_job(hsa_signal_value_t value, void *handle)
{
    struct job *job = handle;
    if (value == 0)
        printf_buffer_flush(job->buffer, job->object);
    rocr_signal_release(job->reached);
    rocr_signal_open(job->gate);
    free(job);
    return false;
}

anydsl_status_t rocr_print_after(struct rocr_ring *ring, struct printf_buffer *buffer,
                                 const struct code_object *object)
{
    struct job *job = malloc(sizeof *job);
    if (!job || rocr_ring_pause(ring, &job->reached, &job->gate) != ANYDSL_OK) {
        free(job);
        TRY(rocr_ring_finish(ring));
        printf_buffer_flush(buffer, object);
        return ANYDSL_OK;
    }
    job->buffer = buffer;
    job->object = object;
    if (rocr_signal_call_after(job->reached, run_job, job))
        return ANYDSL_OK;
    const anydsl_status_t status = rocr_signal_await(job->reached);
    run_job(status != ANYDSL_OK, job);
    return status;
}
