// What a capture in the global mode forbids. There is one at a time, and it records nothing.
#include "platforms/simulators/cuda/state.h"

#include "base/numbers.h"

#include <string.h>

static enum { NO_CAPTURE, CAPTURING, SPOILED } capture;
static const struct stream *captured;
static _Thread_local CUstreamCaptureMode thread_mode __attribute__((tls_model("initial-exec")));

CUresult capture_check(const char *function)
{
    // cuda.h speaks only of "potentially unsafe" calls. These are the starts of their names.
    static const char *const unsafe[] = {"cuMemAlloc",         "cuMemHostAlloc",
                                         "cuMemFree",          "cuModule",
                                         "cuEventQuery",       "cuEventSynchronize",
                                         "cuEventElapsedTime", "cuStreamSynchronize",
                                         "cuStreamQuery",      "cuMemcpy"};
    // No mode allows a wait for the whole context, which the captured stream is part of.
    const bool conflicts = strcmp(function, "cuCtxSynchronize") == 0;
    if (capture == NO_CAPTURE || (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED && !conflicts))
        return CUDA_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(unsafe); i++) {
        if (conflicts || strncmp(function, unsafe[i], strlen(unsafe[i])) == 0) {
            capture = SPOILED;
            return REFUSE(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "capture", "%s during one",
                          function);
        }
    }
    return CUDA_SUCCESS;
}

static bool blocks_null_stream(const struct context *context)
{
    return capture != NO_CAPTURE && captured->blocking && captured->context == context;
}

CUresult capture_check_null_stream(const struct context *context)
{
    if (!blocks_null_stream(context))
        return CUDA_SUCCESS;
    capture = SPOILED;
    return REFUSE(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "capture",
                  "the NULL stream is used during one of a blocking stream");
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status)
{
    ENTER_CONTEXT();
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (handle && handle != CU_STREAM_LEGACY) {
        struct stream *stream = NULL;
        REQUIRE(stream_of(context, handle, &stream));
        if (capture != NO_CAPTURE && stream == captured)
            *status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
        return CUDA_SUCCESS;
    }
    return blocks_null_stream(context) ? CUDA_ERROR_STREAM_CAPTURE_IMPLICIT : CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    ENTER_DRIVER();
    const CUstreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream handle, CUstreamCaptureMode mode)
{
    ENTER_CONTEXT();
    struct stream *stream = NULL;
    REQUIRE(stream_of(context, handle, &stream));
    if (mode != CU_STREAM_CAPTURE_MODE_GLOBAL || capture != NO_CAPTURE)
        return REFUSE(CUDA_ERROR_NOT_SUPPORTED, "unimplemented", "this kind of capture");
    capture = CAPTURING;
    captured = stream;
    return CUDA_SUCCESS;
}

static CUresult end_capture(void)
{
    ENTER_DRIVER();
    const bool spoiled = capture == SPOILED;
    capture = NO_CAPTURE;
    return spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph)
{
    (void)handle;
    *graph = NULL;
    REQUIRE(end_capture());
    return cuGraphCreate(graph, 0);
}
