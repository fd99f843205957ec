#include "features/sequence/capture.h"

#include "features/sequence/sequence.h"

anydsl_status_t capture_begin(int32_t id, anydsl_sequence_t sequence)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    TRY(sequence_check(sequence, stream_device(stream)));
    return stream_begin_capture(stream, id, sequence);
}

anydsl_status_t capture_end(int32_t id)
{
    struct stream *stream = NULL;
    anydsl_sequence_t sequence = 0;
    TRY(stream_get(id, &stream));
    TRY(stream_end_capture(stream, id, &sequence));
    const anydsl_status_t status = sequence_check(sequence, NULL);
    return status == ANYDSL_OK ? status
                               : fail(status, "the capture has ended, but %s", error_message());
}

static anydsl_status_t name_capture(anydsl_status_t status)
{
    return status == ANYDSL_OK ? status : fail(status, "while capturing: %s", error_message());
}

anydsl_status_t capture_launch(anydsl_sequence_t sequence, const anydsl_launch_t *launch)
{
    int64_t dev = 0;
    return name_capture(sequence_append(sequence, launch, (struct accesses){0}, &dev));
}

anydsl_status_t enqueue_or_capture_copy(const struct copy_request *request)
{
    struct stream *stream = NULL;
    TRY(stream_get(request->id, &stream));
    const anydsl_sequence_t sequence = stream_capture(stream);
    return sequence ? name_capture(sequence_append_copy(sequence, request))
                    : copy_enqueue(request, request->id);
}
