// The OpenCL platform: every device of every installed driver, each in a context of its own.
#pragma once

#include "base/fork.h"
#include "platforms/opencl/driver.h"
#include "platforms/platform.h"

enum { OPENCL_FORMAT_CL, OPENCL_FORMAT_SPV, OPENCL_FORMAT_CLBIN };
extern const struct format opencl_formats[];

/// Which launches and copies get an event, so that their failure is seen. Events are not free.
enum opencl_watching {
    WATCH_ALL,
    // A CPU's kernel that goes wrong ends the process. What the driver can fail is a kernel's first
    // launch, where it compiles. A transfer that starts an idle queue is watched too.
    WATCH_FIRSTS,
    WATCH_NONE, // The driver's `clFinish` and markers report failures.
};

struct opencl_device {
    cl_platform_id platform;
    cl_device_id id;
    const char *language_option;
    cl_ulong memory_bytes;
    uint32_t usual_block_items; // The most for a kernel that requires no block size.
    cl_uint max_constant_arguments;
    size_t buffer_alignment; // Of a sub-buffer's start.
    enum opencl_watching watching;
    bool takes_spirv;
    bool has_wide_bools; // Those of SPIR-V take four bytes in memory.
    bool is_cpu;
    bool shares_memory;    // With the host, so that it may use a block in place.
    bool allows_variables; // At a program's scope, which OpenCL 1.2 does not.
    bool has_svm;
    bool buffers_are_svm; // On 2.x, as in AnyDSL.
    bool has_fine_svm;    // Else pinned and unified memory is lent to each kernel.
    _Atomic uint64_t buffers_freed;
    cl_context context;
    cl_command_queue utility_queue;         // For mapping and migrating.
    struct work_lock watch_lock;            // Taken last.
    _Atomic(struct opencl_watch *) watches; // All that have events.
};

struct opencl_kernel {
    struct opencl_kernel *next;
    cl_program program;
    uint32_t index; // Unique in the process.
    uint32_t parameter_count;
    struct parameter *parameters;
    char *name;
};

struct opencl_buffer {
    cl_mem handle;
    size_t size;
};

/// A kernel object, and the small arguments that it still holds from its last launch.
struct opencl_instance {
    cl_kernel handle;
    bool has_run;
    uint64_t buffers_freed; // The device's count then. A freed buffer's handle may come back.
    struct opencl_held {
        uint64_t value;
        size_t size; // 0 if unknown.
    } held[];
};

/// A ring of the events of a queue's commands. Written under the device's `watch_lock`.
struct opencl_watch {
    cl_event *events;
    size_t capacity; // 0, or a power of two.
    size_t oldest;
    atomic_size_t count;
    bool is_listed;
    _Atomic(struct opencl_watch *) next;
};

struct opencl_queue {
    struct opencl_device *device;
    const struct progress *progress;
    cl_command_queue handle;
    cl_command_queue stamp_queue; // `handle`, unless that is a user's queue without profiling.
    cl_mem stamp_word;            // What marks fill. Sharing one could order the queues.
    struct opencl_watch watch;
    // Setting arguments is not thread-safe, so each queue has kernel objects of its own.
    struct opencl_instance **kernels;
    size_t kernel_count;
    // One for each argument position. The queue runs in order, so all its launches share them.
    struct opencl_buffer *struct_buffers;
    size_t struct_buffer_count;
};

// device.c
/// Whether the process is exiting and has destroyed the compiler that the driver keeps in it.
bool opencl_compiler_is_gone(const struct opencl_device *device);
anydsl_status_t opencl_probe(uint32_t *count);
anydsl_status_t opencl_describe(uint32_t index, struct device_info *info);
anydsl_status_t opencl_open(uint32_t index, void **device);

// memory.c
/// Host memory that the device copies quickly. Starts zeroed.
struct opencl_host_memory {
    char *data;
    cl_mem mapped; // NULL if the device shares the host's memory.
};

anydsl_status_t opencl_alloc_host(const struct opencl_device *device, size_t size,
                                  struct opencl_host_memory *memory);

/// Kernels may read and write both kinds. `host` is NULL unless `flags` ask for it.
anydsl_status_t opencl_create_buffer(const struct opencl_device *device, cl_mem_flags flags,
                                     size_t size, void *host, cl_mem *buffer);
anydsl_status_t opencl_alloc_svm(const struct opencl_device *device, cl_svm_mem_flags flags,
                                 size_t size, void **pointer);
anydsl_status_t opencl_alloc(void *device, struct memory *memory);
void opencl_free(void *device, const struct memory *memory);
anydsl_status_t opencl_copy(void *queue, const struct copy *copy);

// module.c
anydsl_status_t opencl_load(void *device, const struct code *code, void **module);
bool opencl_has_variables(void *module, const struct code *code);
anydsl_status_t opencl_lookup(void *module, const char *name, struct kernel_info *info);

// binary.c
struct opencl_bytes {
    const char *data;
    size_t size;
};

anydsl_status_t opencl_write_binary(cl_program program, const struct opencl_kernel *kernels,
                                    struct text *binary);

/// `program` is the driver's part. The caller frees `kernels`, also after a failure.
anydsl_status_t opencl_read_binary(const struct code *code, struct opencl_kernel **kernels,
                                   struct opencl_bytes *program);
anydsl_status_t opencl_list_kernels(const struct code *code, struct text *names);

// compile.c
anydsl_status_t opencl_compile(const struct code *code, const char *target, struct text *binary,
                               const struct format **binary_format);
void opencl_identify_compiler(const struct format *format, const char *target,
                              struct text *identity);

/// Releases the program if it fails.
anydsl_status_t opencl_build(const struct opencl_device *device, cl_program program,
                             const struct text *options);

/// Builds OpenCL C as it is, with the directory and flags of `code`.
anydsl_status_t opencl_build_source(const struct opencl_device *device, const struct code *code,
                                    const char *source, cl_program *program);

// repair.c
/// Appends `source` without the two mistakes that the AnyDSL compiler makes.
void opencl_repair_source(const char *source, struct text *repaired);

// spirv_repair.c
/// Appends a SPIR-V module without the required block sizes of -1.
void opencl_repair_spirv(const char *data, size_t size, struct text *repaired);

/// Appends a module whose kernels take a `uchar` for each `bool`, of which drivers choose the size.
void opencl_widen_spirv_bools(const char *data, size_t size, struct text *widened);

// spirv.c
/// Lists a module's kernels. The caller frees them, also after a failure.
anydsl_status_t opencl_read_spirv_signatures(const struct code *code,
                                             struct opencl_kernel **kernels);

/// Refuses a module with a `bool` in global memory, or in a struct or array that a kernel takes.
anydsl_status_t opencl_refuse_stored_bools(const struct code *code);

// signature.c
enum { OPENCL_MAX_TYPE_NAME = 256 };

/// Marks a parameter that takes an image, a sampler, a pipe or a queue. Stored in binaries.
#define OPENCL_OBJECT_SIZE UINT32_MAX

/// Refuses a kernel with such a parameter, since drivers take any bytes for the object and crash.
anydsl_status_t opencl_check_parameters(const struct opencl_kernel *kernel, cl_kernel handle);

/// Puts back the space that a driver may remove from a type's name, as in `structFoo`. `outline` is
/// that of the kernel's file.
struct outline;
void opencl_restore_space(const struct outline *outline, char type[OPENCL_MAX_TYPE_NAME]);

/// Lists the kernels of a program that was built from `source`, which is NULL for SPIR-V.
anydsl_status_t opencl_read_signatures(const struct opencl_device *device, cl_program program,
                                       const struct code *code, const char *source,
                                       struct opencl_kernel **kernels);

/// Puts a kernel whose parameters take anything at the front of the list.
anydsl_status_t opencl_add_kernel(const char *name, uint32_t parameter_count,
                                  struct opencl_kernel **kernels);
void opencl_free_signatures(struct opencl_kernel *kernels);

// queue.c
anydsl_status_t opencl_queue_open(void *device, void *wrapped, const struct progress *progress,
                                  void **queue);
void opencl_queue_close(void *queue);
anydsl_status_t opencl_queue_finish(void *queue);
void opencl_queue_native(void *queue, anydsl_native_t *native);
anydsl_status_t opencl_queue_wait(void *queue, void *mark);
anydsl_status_t opencl_create_queue(const struct opencl_device *device, cl_command_queue *queue);

/// For a failure that comes after its command was queued, and so is one of queued work. Lets the
/// queue run out, since the caller of a failed call may free the memory that it uses.
anydsl_status_t opencl_fail_queued(const struct opencl_queue *queue);

/// Whether all commands before the current one are known to be done.
static inline bool opencl_was_idle(const struct opencl_queue *queue)
{
    return queue->progress->passed + 1 >= queue->progress->current;
}

/// Starts the command just queued if the device has nothing else to do. Later ones are left to the
/// driver's batching, or to the next mark.
anydsl_status_t opencl_start_if_idle(const struct opencl_queue *queue);

// watch.c
/// Fails if the event's command has. `state` is `CL_COMPLETE` or an earlier one.
anydsl_status_t opencl_event_state(cl_event event, cl_int *state);

/// Makes room for one `opencl_watch_add`, which takes over the event.
anydsl_status_t opencl_watch_prepare(struct opencl_queue *queue);
void opencl_watch_add(struct opencl_queue *queue, cl_event event);
void opencl_watch_end(struct opencl_queue *queue);

/// Each fails if a watched command has. A wait checks the whole device, since work on one queue
/// may have waited for another's.
anydsl_status_t opencl_check_queue(struct opencl_queue *queue);
anydsl_status_t opencl_check_device(struct opencl_device *device);

static inline bool opencl_watches(const struct opencl_queue *queue, bool is_first)
{
    const enum opencl_watching watching = queue->device->watching;
    return watching == WATCH_ALL || (watching == WATCH_FIRSTS && is_first);
}

/// Calls a `clEnqueue` function, given its arguments between the queue and the wait list.
#define CL_ENQUEUE(queue, function, ...)                                                           \
    __extension__({                                                                                \
        const bool watched = opencl_watches(queue, opencl_was_idle(queue));                        \
        cl_event cl_watched = NULL;                                                                \
        anydsl_status_t cl_status = watched ? opencl_watch_prepare(queue) : ANYDSL_OK;             \
        if (cl_status == ANYDSL_OK)                                                                \
            cl_status = CL_STATUS(function, (queue)->handle, __VA_ARGS__, 0, NULL,                 \
                                  watched ? &cl_watched : NULL);                                   \
        if (watched && cl_status == ANYDSL_OK)                                                     \
            opencl_watch_add(queue, cl_watched);                                                   \
        cl_status;                                                                                 \
    })

// wrapper.c
extern const struct dialect opencl_dialect;
anydsl_status_t opencl_write_wrapper(void *device, const struct fused_stage *stages, uint32_t count,
                                     struct text *text);

// launch.c
anydsl_status_t opencl_set_argument(cl_kernel kernel, cl_uint position, size_t size,
                                    const void *value);
anydsl_status_t opencl_launch(void *queue, const struct launch *launch);
anydsl_status_t opencl_launch_timed(void *queue, const struct launch *launch, void **start,
                                    void **end);

// mark.c. A mark is an event, and stands for its command's end unless it is tagged.
anydsl_status_t opencl_mark(void *queue, void **mark);
anydsl_status_t opencl_mark_poll(void *device, void *mark, bool *done);
anydsl_status_t opencl_mark_elapsed(void *device, void *start, void *end, int64_t *ns);
void opencl_mark_drop(void *device, void *mark);
bool opencl_mark_notify(void *device, void *mark, struct notice *notice);

static inline void *opencl_mark_of_start(cl_event event)
{
    return (char *)event + 1;
}

static inline cl_event opencl_event_of(void *mark)
{
    return (cl_event)((char *)mark - ((uintptr_t)mark & 1));
}
