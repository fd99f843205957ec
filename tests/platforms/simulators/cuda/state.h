// The simulated driver's objects.
#pragma once

#include "platforms/simulators/common/execute.h"
#include "platforms/simulators/cuda/control.h"

#include <stdio.h>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

// The limits of compute capability 8.0.
enum {
    USUAL_SHARED_BYTES = 48 * 1024,
    MAX_SHARED_BYTES = 163 * 1024,
    MAX_BLOCK_ITEMS = 1024,
    MAX_BLOCK_DEPTH = 64,
};

struct context {
    int device, architecture;
    uint32_t retains;
    uint32_t peers; // A bit for each device whose memory this one may touch.
    CUresult error; // Sticky.
    atomic_bool failed;
    uint64_t allocated_bytes;
    struct sim_cuda_census census;
    struct stream *streams, *null_stream;
    struct allocation *allocations;
    struct printed {
        FILE *file; // NULL while there is no text.
        char *text;
        size_t size;
    } printed;
};

extern struct driver {
    int version, device_count;
    uint64_t memory_bytes, clock_offset_ns;
    struct context contexts[SIM_FIRST_HSA_AGENT];
} driver;

// ---- Entry points -------------------------------------------------------------------------------

#define REQUIRE(call)                                                                              \
    do {                                                                                           \
        CUresult required = (call);                                                                \
        if (required != CUDA_SUCCESS)                                                              \
            return required;                                                                       \
    } while (0)

/// Breaks a rule, and gives what the real driver would.
#define REFUSE(result, ...) (sim_violation(__VA_ARGS__), (result))

/// Opens an entry point: holds the lock until it returns, and checks that the driver can be called.
#define ENTER_DRIVER()                                                                             \
    __attribute__((cleanup(driver_leave))) CUresult entered = driver_enter(__func__);              \
    REQUIRE(entered)

/// Also declares `context`, the thread's current one, and gives its sticky error.
#define ENTER_CONTEXT()                                                                            \
    ENTER_DRIVER();                                                                                \
    struct context *context = NULL;                                                                \
    REQUIRE(context_current(__func__, &context))

/// As `ENTER_CONTEXT`, for a call that flushes kernels' text even after a sticky error.
#define ENTER_SYNCHRONIZATION()                                                                    \
    ENTER_DRIVER();                                                                                \
    __attribute__((cleanup(synchronization_leave))) struct context *context = NULL;                \
    REQUIRE(context_current(__func__, &context))

void synchronization_leave(struct context *const *context);
CUresult driver_enter(const char *function);
void driver_leave(const CUresult *entered);
CUresult context_current(const char *function, struct context **context);
CUresult context_of(CUcontext handle, struct context **context);
void context_fail(struct context *context, CUresult error);
uint64_t driver_clock_ns(void);

/// Refuses a call that is unsafe while a graph is being captured.
CUresult capture_check(const char *function);

/// Refuses the NULL stream while a blocking stream of its context is being captured.
CUresult capture_check_null_stream(const struct context *context);

/// The context of the kernel that this thread runs.
extern _Thread_local struct context *printing_context __attribute__((tls_model("initial-exec")));

/// PTX's `vprintf`. Call it without the lock.
void print_from_kernel(const char *format, const char *arguments);

/// Writes what the context's kernels have printed to standard output.
void print_flush(struct context *context);

/// Opens the memory that `owner` has so far to another device.
void memory_grant(struct context *owner, int device);

/// Device memory for a module's variable, which starts as `bytes`. 0 if there is none left.
CUdeviceptr memory_create_variable(struct context *context, const void *bytes, size_t size);
void memory_destroy_variable(CUdeviceptr address);

/// Set while a thread runs a host function.
extern _Thread_local bool in_host_function __attribute__((tls_model("initial-exec")));

// ---- Handles, which are never used twice --------------------------------------------------------

enum handle_kind {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_MODULE,
    HANDLE_FUNCTION,
    HANDLE_GRAPH,
    HANDLE_GRAPH_INSTANCE,
};

void *handle_create(enum handle_kind kind, void *object);
void handle_destroy(const void *handle);

/// NULL, with the rule "handle" broken, unless it is a live one of that kind.
void *handle_object(enum handle_kind kind, const void *handle);

// ---- Streams ------------------------------------------------------------------------------------

/// A counted point in a stream's work.
struct point {
    uint32_t references;
    struct stream *stream; // NULL once it is passed.
    uint64_t sequence, time_ns;
    struct sim_past *past;
};

/// One allocation, whose first member this is.
struct command {
    /// Called with the lock, also after a sticky error, when it must skip its work.
    void (*run)(struct command *command, struct stream *stream);
    struct sim_past *host_past;
    struct command *next;
};

struct stream {
    struct context *context;
    struct sim_actor actor;
    bool blocking, destroyed;
    uint64_t submitted, demanded, finished;
    struct command *first, **last;
    pthread_cond_t has_work;
    struct stream *next;
};

/// Resolves a stream of `context`, or its NULL stream.
CUresult stream_of(struct context *context, CUstream handle, struct stream **stream);

/// Checks a launch, and makes a command of `*size` bytes that may be copied.
CUresult kernel_command(struct context *context, const CUDA_KERNEL_NODE_PARAMS_v1 *kernel,
                        struct command **result, size_t *size);

/// The same for a copy and for a fill.
CUresult memcpy_command(const CUDA_MEMCPY3D *rows, struct command **result, size_t *size);
CUresult memset_command(const struct context *context, const CUDA_MEMSET_NODE_PARAMS *set,
                        struct command **result, size_t *size);

/// Orders the stream's next command as the NULL stream and the blocking ones take turns.
void stream_take_turn(struct stream *stream);

/// Takes the command over. Blocks while the stream is full.
void stream_submit(struct stream *stream, struct command *command);
struct point *stream_point(struct stream *stream);
void stream_wait(struct stream *stream, struct point *point);

/// These block the host, and give the context's sticky error.
CUresult stream_drain(struct stream *stream);
CUresult context_drain(struct context *context);
CUresult point_await(struct context *context, struct point *point); // Releases the point.

/// Whether the point is passed, which the host then knows. If not, the stream gets going.
bool point_poll(struct point *point);
void point_release(struct point *point);
