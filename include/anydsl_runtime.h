/// A portable device runtime: memory, kernels, streams, events and threads on the CPU, CUDA, OpenCL
/// and HSA, binary compatible with the AnyDSL runtime.
///
/// Every call is thread-safe and works from `atexit` handlers. A parameter named `dev` takes a
/// device id or a stream. Calls that return `anydsl_status_t` report failure that way; all others
/// go through the error handler (see `anydsl_set_error_handler`).
#ifndef ANYDSL_RUNTIME_H
#define ANYDSL_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// A build writes this header, so a bare checkout has none. A project's own comes first.
#ifdef __has_include
#if __has_include(<anydsl_runtime_config.h>)
#include <anydsl_runtime_config.h>
#endif
#endif

#define ANYDSL_RUNTIME_VERSION_MAJOR 0
#define ANYDSL_RUNTIME_VERSION_MINOR 4
#define ANYDSL_RUNTIME_VERSION_PATCH 0

/// The version as one number that `#if` can compare: 1.2.3 is 10203.
#define ANYDSL_RUNTIME_VERSION                                                                     \
    (ANYDSL_RUNTIME_VERSION_MAJOR * 10000 + ANYDSL_RUNTIME_VERSION_MINOR * 100 +                   \
     ANYDSL_RUNTIME_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __ELF__
#pragma GCC visibility push(default)
#endif

// ---- Errors -------------------------------------------------------------------------------------

typedef enum {
    ANYDSL_OK = 0,
    ANYDSL_INVALID_ARGUMENT, ///< A size, range, pointer, grid or kernel argument is wrong.
    ANYDSL_INVALID_HANDLE,   ///< A handle, id or buffer is unknown or gone.
    ANYDSL_NO_DEVICE,        ///< The id names no usable device.
    ANYDSL_OUT_OF_MEMORY,    ///< Memory, threads or handles ran out.
    ANYDSL_NOT_FOUND,        ///< A file, kernel or compiler is missing.
    ANYDSL_COMPILE_FAILED,   ///< The message carries the compiler's log.
    ANYDSL_INVALID_ARTIFACT, ///< A binary is damaged or made for another target.
    ANYDSL_KERNEL_FAILED,    ///< Queued work reported failure.
    ANYDSL_DEVICE_LOST,      ///< The device is unusable until the process restarts.
    ANYDSL_TIMEOUT,          ///< The time limit passed first.
    ANYDSL_CANCELLED,        ///< The work will never run.
    ANYDSL_UNSUPPORTED,      ///< The device cannot do this.
    ANYDSL_DRIVER_ERROR,     ///< The vendor's driver refused a call.
    ANYDSL_IO_ERROR          ///< A file could not be read or written.
} anydsl_status_t;

/// The message of this thread's latest failed call, or "". Valid until its next failed call.
const char *anydsl_last_error(void);

/// Sets the function that calls without a status report to, for all threads. NULL restores the
/// default, which prints the message and aborts (but lets a host allocation that ran out of memory
/// return NULL). Once `handler` returns, the failed call returns NULL, 0, false, -1 or
/// `UINT64_MAX`, and has changed nothing.
void anydsl_set_error_handler(void (*handler)(anydsl_status_t status, const char *message,
                                              void *user),
                              void *user);

/// Makes this thread's failed calls store their status in `*status` in place of going to the
/// handler, until it is called with NULL. Success leaves `*status` alone. Returns the pointer that
/// it replaces, for the caller to put back. This is for libraries, which do not own the handler.
anydsl_status_t *anydsl_catch_errors(anydsl_status_t *status);

// ---- Devices ------------------------------------------------------------------------------------

/// Platforms. PAL has no devices. Level Zero's are the OpenCL devices that take SPIR-V, with real
/// pointers.
enum {
    ANYDSL_HOST = 0,
    ANYDSL_CUDA = 1,
    ANYDSL_OPENCL = 2,
    ANYDSL_HSA = 3,
    ANYDSL_PAL = 4,
    ANYDSL_LEVELZERO = 5
};

/// The id of a platform's device number `index`. The host is 0.
#define ANYDSL_DEVICE(platform, index) ((platform) | ((index) << 4))

/// Prints every platform's devices, or why it has none, to standard output. Loads every driver.
void anydsl_info(void);

/// The name of a platform, such as "CUDA", or NULL past the last. They are numbered from 0, and
/// include those that this build has no support for. Loads no driver.
const char *anydsl_platform_name(int32_t platform);

/// The extensions of its kernel files, as in ".cl .spv", or NULL past the last platform. "" for a
/// number that is only reserved.
const char *anydsl_platform_extensions(int32_t platform);

/// The number of devices of `platform`, whose driver this loads. Where it has none, the result is 0
/// and `anydsl_last_error` says why.
int32_t anydsl_device_count(int32_t platform);

/// The device's name, valid until the process ends.
const char *anydsl_device_name(int32_t dev);

/// The device's multiprocessors or compute units; for the host, the threads of the pool. 0 for a
/// device that is listed but takes no work.
int32_t anydsl_device_nodes(int32_t dev);

/// How many work items all those nodes hold at once. On a CPU that is one each. OpenCL does not
/// tell it for other devices, so there it is the largest block for each node.
int32_t anydsl_device_threads(int32_t dev);

/// Whether the device has "event", "stream", "unified", "fp64" or "ITS" (independent thread
/// scheduling). An unknown feature or an absent device gives false and no error.
bool anydsl_device_check_feature_support(int32_t dev, const char *feature);

/// What a device allows. The values for the y and z axes follow that for x.
typedef enum {
    ANYDSL_LIMIT_MEMORY_BYTES = 0,
    ANYDSL_LIMIT_SHARED_BYTES, ///< Per block.
    ANYDSL_LIMIT_BLOCK_ITEMS,  ///< Work items per block. A kernel may allow fewer.
    ANYDSL_LIMIT_BLOCK_X,      ///< Work items per block, along one axis.
    ANYDSL_LIMIT_BLOCK_Y,
    ANYDSL_LIMIT_BLOCK_Z,
    ANYDSL_LIMIT_BLOCKS_X, ///< Blocks per grid, along one axis.
    ANYDSL_LIMIT_BLOCKS_Y,
    ANYDSL_LIMIT_BLOCKS_Z
} anydsl_limit_t;

/// Reads a limit. A device that is listed but takes no work gives `ANYDSL_NO_DEVICE` and the
/// reason.
anydsl_status_t anydsl_get_device_limit(int32_t dev, anydsl_limit_t limit, uint64_t *value);

// ---- Memory -------------------------------------------------------------------------------------

/// Allocates device memory. On the host it is aligned to 64 bytes. Size 0 gives NULL and no error.
void *anydsl_alloc(int32_t dev, int64_t size);

/// Allocates host memory that the device copies quickly and that its kernels can use. On the host
/// it is aligned to 4096 bytes.
void *anydsl_alloc_host(int32_t dev, int64_t size);

/// Allocates memory that the host and the device use through one pointer. On the host it is
/// aligned to 4096 bytes.
void *anydsl_alloc_unified(int32_t dev, int64_t size);

/// The pointer by which the device's kernels reach memory from `anydsl_alloc_host`.
void *anydsl_get_device_ptr(int32_t dev, void *host_ptr);

/// Releases an allocation of this device, or nothing for NULL. Does not wait: memory that queued
/// work on any stream may still use is kept until that work is done.
void anydsl_release(int32_t dev, void *ptr);

/// Releases memory from `anydsl_alloc_host`, as `anydsl_release` does.
void anydsl_release_host(int32_t dev, void *ptr);

/// Allocates host memory aligned to `align`, a power of two. Size 0 gives NULL and no error.
void *anydsl_aligned_malloc(size_t size, size_t align);

/// The same as `anydsl_release(0, ptr)`.
void anydsl_aligned_free(void *ptr);

/// Copies `size` bytes between any two devices; the ranges may overlap. Starts after the work
/// queued on both ids and returns when done. Fails if work that should have written the source
/// failed or was skipped, unless this thread has been told so.
void anydsl_copy(int32_t src_dev, const void *src, int64_t src_offset, int32_t dst_dev, void *dst,
                 int64_t dst_offset, int64_t size);

/// As `anydsl_copy`, but only queues the copy: on `dst_dev`, or on `src_dev` where `dst_dev` is 0.
/// Leave both ranges alone until that stream has passed it.
void anydsl_copy_async(int32_t src_dev, const void *src, int64_t src_offset, int32_t dst_dev,
                       void *dst, int64_t dst_offset, int64_t size);

/// One end of a strided copy, in bytes. Row `y` of slice `z` starts `offset + y * row_pitch +
/// z * slice_pitch` past `base`, and after the row before it has ended. The pitch of a single row
/// or slice may be 0.
typedef struct {
    int32_t dev;
    void *base;
    int64_t offset, row_pitch, slice_pitch;
} anydsl_region_t;

/// Queues a copy of `extent[2]` slices of `extent[1]` rows of `extent[0]` bytes, ordered as
/// `anydsl_copy_async` is. It touches no byte between rows. The two regions must share no byte.
anydsl_status_t anydsl_enqueue_copy_3d(const anydsl_region_t *from, const anydsl_region_t *to,
                                       const int64_t extent[3]);

/// Queues filling `size` bytes at `offset` with a pattern, which is read before the call returns.
/// `pattern_size` is 1, 2, 4, 8 or 16. It divides `size`, and the first byte is aligned to it.
anydsl_status_t anydsl_enqueue_fill(int32_t dev, void *dst, int64_t offset, int64_t size,
                                    const void *pattern, uint32_t pattern_size);

/// Gives the failure of queued work that should have written the buffer that `pointer` points into,
/// until later work has written it. Does not wait. Memory of other libraries gives `ANYDSL_OK`.
anydsl_status_t anydsl_get_buffer_status(const void *pointer);

/// The state of a device's pool, which keeps released blocks for later allocations.
typedef struct {
    uint64_t live_bytes;    ///< Allocated and not released.
    uint64_t peak_bytes;    ///< The most that `live_bytes` has been.
    uint64_t pending_bytes; ///< Released, but queued work may still use them.
    uint64_t cached_bytes;  ///< Ready for reuse.
    uint64_t limit_bytes;   ///< The cap on `cached_bytes`.
    uint64_t hits;          ///< Allocations served from the pool.
    uint64_t misses;        ///< Allocations served by the driver.
} anydsl_pool_stats_t;

/// Reads the statistics of the device's pool.
anydsl_status_t anydsl_get_pool_stats(int32_t dev, anydsl_pool_stats_t *stats);

/// Caps the bytes that the device's pool keeps, and trims it to that. 0 turns pooling off.
anydsl_status_t anydsl_set_pool_limit(int32_t dev, uint64_t bytes);

/// Gives cached blocks back to the driver, oldest first, until at most `keep_bytes` remain.
anydsl_status_t anydsl_trim_pool(int32_t dev, uint64_t keep_bytes);

// ---- Kernels ------------------------------------------------------------------------------------

/// Kinds of kernel argument. For each, the argument array holds the address of the value.
enum {
    ANYDSL_ARG_VALUE = 0,
    ANYDSL_ARG_POINTER = 1,
    ANYDSL_ARG_STRUCT = 2,
    ANYDSL_ARG_CONST_POINTER = 3 ///< The kernel only reads through it, so no failure spoils it.
};

/// The type of a value, or of the elements of a vector or a buffer.
typedef enum {
    ANYDSL_TYPE_UNKNOWN = 0,
    ANYDSL_TYPE_BOOL,
    ANYDSL_TYPE_INT8,
    ANYDSL_TYPE_INT16,
    ANYDSL_TYPE_INT32,
    ANYDSL_TYPE_INT64,
    ANYDSL_TYPE_UINT8,
    ANYDSL_TYPE_UINT16,
    ANYDSL_TYPE_UINT32,
    ANYDSL_TYPE_UINT64,
    ANYDSL_TYPE_FLOAT16,
    ANYDSL_TYPE_BFLOAT16,
    ANYDSL_TYPE_FLOAT32,
    ANYDSL_TYPE_FLOAT64,
    ANYDSL_TYPE_RECORD ///< A struct or a union.
} anydsl_type_t;

/// A kind of argument that also states its type, which a kernel that declares another refuses.
/// Integers that differ only in sign agree. A pointer to bytes agrees with any, as does a record;
/// for a pointer to records, `aligns` may give the size of one, which must then agree.
#define ANYDSL_TYPED(kind, type) ((uint8_t)((kind) | (type) << 4))

#ifndef __cplusplus
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `c_type` is a type.
#define ANYDSL_KIND_CASES_(c_type, type)                                                           \
    c_type: ANYDSL_TYPED(ANYDSL_ARG_VALUE, ANYDSL_TYPE_##type),                                    \
    c_type *: ANYDSL_TYPED(ANYDSL_ARG_POINTER, ANYDSL_TYPE_##type),                                \
    const c_type *: ANYDSL_TYPED(ANYDSL_ARG_CONST_POINTER, ANYDSL_TYPE_##type)

/// The typed kind of a number, or of a pointer to numbers or to `void`. Needs C11.
#define ANYDSL_KIND_OF(value)                                                                      \
    _Generic((value), ANYDSL_KIND_CASES_(bool, BOOL), ANYDSL_KIND_CASES_(char, INT8),              \
             ANYDSL_KIND_CASES_(int8_t, INT8), ANYDSL_KIND_CASES_(uint8_t, UINT8),                 \
             ANYDSL_KIND_CASES_(int16_t, INT16), ANYDSL_KIND_CASES_(uint16_t, UINT16),             \
             ANYDSL_KIND_CASES_(int32_t, INT32), ANYDSL_KIND_CASES_(uint32_t, UINT32),             \
             ANYDSL_KIND_CASES_(int64_t, INT64), ANYDSL_KIND_CASES_(uint64_t, UINT64),             \
             ANYDSL_KIND_CASES_(float, FLOAT32), ANYDSL_KIND_CASES_(double, FLOAT64),              \
             void *: (uint8_t)ANYDSL_ARG_POINTER, const void *: (uint8_t)ANYDSL_ARG_CONST_POINTER)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
#endif

/// Kernel arguments, as parallel arrays of `count` entries. `sizes[i]` bytes are read from
/// `data[i]`, and the kernel gets them padded to `alloc_sizes[i]`. `alloc_sizes` may be NULL for
/// no padding, and `aligns` for natural alignment.
typedef struct {
    void **data;
    const uint32_t *sizes, *aligns, *alloc_sizes;
    const uint8_t *kinds;
    uint32_t count;
} anydsl_args_t;

/// One launch of kernel `name` from `file`, or of a function.
typedef struct {
    const char *file, *name;
    uint32_t grid[3];      ///< Work items, a multiple of `block`. A zero grid does nothing.
    uint32_t block[3];     ///< Work items per block.
    uint32_t shared_bytes; ///< Dynamic shared memory per block.
    anydsl_args_t args;
    /// NULL, or the address of an `anydsl_function_t`. `file` and `name` are then NULL, and the
    /// rest is as for `anydsl_enqueue_function`, with a `block` of zeros for NULL.
    const void *next;
} anydsl_launch_t;

/// Queues a kernel, building its file on first use. Every argument is copied before this returns.
///
/// The file's extension gives its format: .c, .cpp or .so on the host; .cl on any other platform;
/// .spv on OpenCL; .cu, .ptx, .cubin or .nvvm on CUDA; .amdgpu, .hsaco or .gcn on HSA. A relative
/// name is looked for among registered files, in the current directory, and then beside the
/// executable.
anydsl_status_t anydsl_enqueue_launch(int32_t dev, const anydsl_launch_t *launch);

/// `anydsl_enqueue_launch` as the AnyDSL compiler calls it. `grid` and `block` have three entries.
void anydsl_launch_kernel(int32_t dev, const char *file, const char *name, const uint32_t *grid,
                          const uint32_t *block, void **args, const uint32_t *sizes,
                          const uint32_t *aligns, const uint32_t *alloc_sizes, const uint8_t *kinds,
                          uint32_t count);

/// Makes later launches use a copy of `data` in place of the file `name`, on every device, with its
/// headers as they are then. Code is unloaded once four later versions have replaced it.
anydsl_status_t anydsl_register_file(const char *name, const void *data, size_t size);

/// What a CPU kernel knows about the block it runs.
typedef struct {
    uint32_t id[3];    ///< This block's index.
    uint32_t size[3];  ///< Work items per block.
    uint32_t count[3]; ///< Blocks in the grid.
    void *shared;      ///< `shared_bytes` of scratch, aligned to 64 bytes.
    void *context;     ///< The stream's device context, or NULL.
} anydsl_block_t;

/// A CPU kernel: called once per block, in parallel. `args[i]` points at argument i. A result
/// other than 0 fails the launch.
typedef int32_t (*anydsl_kernel_t)(void *const *args, const anydsl_block_t *block);

/// Makes `kernel` what later launches of `name` from `file` run on the host. No such file need
/// exist.
anydsl_status_t anydsl_register_kernel(const char *file, const char *name, anydsl_kernel_t kernel);

/// Sets the folder of the kernel cache. NULL or "" restores the default.
void anydsl_set_cache_directory(const char *directory);

/// The folder of the kernel cache, or "" where there is none. Valid until the process ends.
const char *anydsl_get_cache_directory(void);

/// What the kernel cache holds.
typedef struct {
    uint64_t entries, bytes;
    uint64_t limit_bytes; ///< Past this, storing an entry removes the least recently used.
} anydsl_cache_stats_t;

/// Measures the kernel cache. A folder that does not exist yet is empty.
anydsl_status_t anydsl_get_cache_stats(anydsl_cache_stats_t *stats);

/// Removes the least recently used entries of the kernel cache until at most `keep_bytes` remain.
/// Other files in its folder stay.
anydsl_status_t anydsl_trim_cache(uint64_t keep_bytes);

// ---- Modules ------------------------------------------------------------------------------------

/// Code that is loaded on one device, and one of its kernels. Never 0.
typedef uint64_t anydsl_module_t, anydsl_function_t;

/// What to load.
typedef struct {
    const char *name;  ///< Its extension gives the format. Messages use it.
    const void *data;  ///< NULL to read `name`: a registered file, or a file or artifact on disk.
    size_t size;       ///< Of `data`.
    const char *flags; ///< For the compiler, or NULL. Split at white space outside quotes.
    const void *next;  ///< NULL; kept for later options.
} anydsl_source_t;

/// Builds and loads a source, with its headers as they are now. Each load has variables of its own.
/// A failure leaves `*out` 0.
anydsl_status_t anydsl_load_module(int32_t dev, const anydsl_source_t *source,
                                   anydsl_module_t *out);

/// Ends the handles of a module and its functions. Does not wait: the code is freed once queued
/// launches and sequences are done with it.
anydsl_status_t anydsl_unload_module(anydsl_module_t module);

/// Finds a kernel. The same name gives the same handle. `ANYDSL_NOT_FOUND` lists those that exist.
anydsl_status_t anydsl_get_function(anydsl_module_t module, const char *name,
                                    anydsl_function_t *out);

/// Finds a global variable, for copies and fills on the module's device. Either output may be NULL.
/// Gives `ANYDSL_UNSUPPORTED` where the driver has no way to one, and for a read-only one on the
/// host.
anydsl_status_t anydsl_get_variable(anydsl_module_t module, const char *name, void **pointer,
                                    size_t *size);

/// Queues a function on any stream of its device, as `anydsl_enqueue_launch` does. With `block`
/// NULL, chooses one that divides the grid. Where the kernel declares its parameters, `args` needs
/// only `data` and `count`. NULL `args` are none.
anydsl_status_t anydsl_enqueue_function(int32_t dev, anydsl_function_t function,
                                        const uint32_t grid[3], const uint32_t block[3],
                                        uint32_t shared_bytes, const anydsl_args_t *args);

/// What a module holds. What it points to is valid until the module is unloaded.
typedef struct {
    const char *const *functions; ///< On the host, every function that the library exports.
    uint32_t num_functions;
    const char *log;    ///< The compiler's warnings, also where the build came from the cache.
    bool has_variables; ///< It may keep values from one launch to the next.
    bool is_current;    ///< All that its build read is known to be unchanged since.
} anydsl_module_info_t;

anydsl_status_t anydsl_describe_module(anydsl_module_t module, anydsl_module_info_t *info);

typedef enum {
    ANYDSL_PARAMETER_ANY = 0, ///< Only its size may be known.
    ANYDSL_PARAMETER_VALUE,   ///< Takes a value or a struct.
    ANYDSL_PARAMETER_POINTER, ///< Takes a pointer. On OpenCL also a struct, which it points to.
    ANYDSL_PARAMETER_SHARED   ///< Takes no argument, but the launch's `shared_bytes`.
} anydsl_parameter_kind_t;

/// What is known of a kernel's parameter. What is not is 0, or "".
typedef struct {
    anydsl_parameter_kind_t kind;
    uint32_t size; ///< Of its argument.
    const char *name;
    anydsl_type_t type;    ///< Of the value, or of what it points to. For a vector, of one lane.
    uint32_t lanes;        ///< Of a vector, else 1.
    uint32_t element_size; ///< Of the value, or of one element that it points to, with all lanes.
    bool is_const;         ///< The kernel only reads through it.
} anydsl_parameter_t;

/// What is known of a function. What it points to is valid until the module is unloaded.
typedef struct {
    const char *name;
    bool declares_parameters; ///< A CPU kernel does not.
    uint32_t num_parameters;
    const anydsl_parameter_t *parameters;
    uint32_t max_block_items, suggested_block_items;
    uint32_t required_block[3]; ///< Zeros if any will do.
    uint32_t static_shared_bytes;
    uint32_t registers; ///< For each work item, or 0 if unknown.
} anydsl_function_info_t;

anydsl_status_t anydsl_describe_function(anydsl_function_t function, anydsl_function_info_t *info);

// ---- Artifacts ----------------------------------------------------------------------------------

/// How to compile. Any member may be NULL. On OpenCL, the format "cl" only checks a source where a
/// binary costs a second build (PoCL): the result is that source, and lists no kernels.
typedef struct {
    const char *format;        ///< "so", "clbin", "ptx", "cubin" or "hsaco"; NULL for the device's.
    const char *target;        ///< Such as "sm_90" or "gfx90a", for which no device is needed.
    const char *flags;         ///< For the compiler. Split at white space outside quotes.
    const char *diagnostic_id; ///< Put before the artifact's compile, load and launch errors.
    /// Told the time of each phase that succeeds: "read", "compile", "inspect". Non-zero cancels.
    int32_t (*observe)(void *user, const char *phase, uint64_t ns);
    void *(*allocate)(void *user, size_t size); ///< For the artifact, in place of `malloc`.
    void *user;
    const void *next; ///< NULL; kept for later options.
} anydsl_compile_options_t;

/// A compiled binary. It and all that it points to are one block, which the caller frees.
typedef struct {
    const char *format, *target;
    const char *diagnostic_id; ///< "" if there is none.
    const void *data;
    size_t size;
    const char *const *kernels; ///< On the host, every function that the library exports.
    uint32_t num_kernels;
} anydsl_artifact_t;

/// Compiles a kernel file without loading it. `options` may be NULL. A failure leaves `*out` NULL.
anydsl_status_t anydsl_compile_fragment(int32_t dev, const char *file,
                                        const anydsl_compile_options_t *options,
                                        anydsl_artifact_t **out);

/// As `anydsl_compile_fragment`, and tells what the result depends on besides `file` and `options`.
/// `observe` gets the path of each file that the compiler may have read. `*compiler` is a hash of
/// the compiler, the driver, the target and options from the environment, or 0 if any of all this
/// is not known.
anydsl_status_t anydsl_observe_compile(int32_t dev, const char *file,
                                       const anydsl_compile_options_t *options,
                                       void (*observe)(void *user, const char *path), void *user,
                                       uint64_t *compiler, anydsl_artifact_t **out);

/// As `anydsl_compile_fragment`, but gives `ANYDSL_INVALID_ARTIFACT` unless there is one kernel.
anydsl_status_t anydsl_create_artifact(int32_t dev, const char *file,
                                       const anydsl_compile_options_t *options,
                                       anydsl_artifact_t **out);

/// Makes the device's later launches of the file `as_file` use the artifact, which may then be
/// freed.
anydsl_status_t anydsl_load_artifact(int32_t dev, const anydsl_artifact_t *artifact,
                                     const char *as_file);

/// Writes the artifact to `path`, whole or not at all. A launch takes that path as its file,
/// whatever its extension.
anydsl_status_t anydsl_save_artifact(const anydsl_artifact_t *artifact, const char *path);

// ---- Device contexts and packed calls -----------------------------------------------------------

/// State of the caller's for a stream's packed calls and CPU kernels. Each hook gets `context`,
/// runs on the host in stream order, returns 0 for success, and may be NULL.
typedef struct {
    void *context;
    int32_t (*activate)(void *context);   ///< At the beginning.
    int32_t (*open)(void *context);       ///< Before each packed call or CPU launch.
    int32_t (*close)(void *context);      ///< After each, if `open` succeeded.
    int32_t (*deactivate)(void *context); ///< At the end, if `activate` succeeded.
    const void *next;                     ///< NULL; kept for later options.
} anydsl_context_t;

/// Queues `activate`, and gives the stream's later work a copy of `context`. A stream has one
/// context at a time. The next wait reports a hook's failure.
anydsl_status_t anydsl_begin_context(int32_t dev, const anydsl_context_t *context);

/// Queues `deactivate`, which also runs after a failure. Destroying a stream does the same.
anydsl_status_t anydsl_end_context(int32_t dev);

/// An argument or the result of a packed call. Its type code says which member counts.
typedef union {
    int64_t i;
    double f;
    void *p;
    const char *s;
} anydsl_value_t;

/// The type codes of packed calls, which are TVM's. Those of its objects are refused.
enum {
    ANYDSL_PACKED_INT = 0,
    ANYDSL_PACKED_FLOAT = 2,
    ANYDSL_PACKED_HANDLE = 3, ///< `p` is passed on as it is.
    ANYDSL_PACKED_NULL = 4,
    ANYDSL_PACKED_DTYPE = 5,  ///< The value starts with a `DLDataType`.
    ANYDSL_PACKED_DEVICE = 6, ///< The value is a `DLDevice`.
    ANYDSL_PACKED_TENSOR = 7, ///< `p` is a compact `DLTensor`, with data aligned to 64 bytes.
    ANYDSL_PACKED_STRING = 11,
    ANYDSL_PACKED_BYTES = 12, ///< `p` is an `anydsl_bytes_t`.
    ANYDSL_PACKED_BOOL = 15
};

/// TVM's `TVMByteArray`.
typedef struct {
    const char *data;
    size_t size;
} anydsl_bytes_t;

/// TVM's `TVMBackendPackedCFunc`. `resource_handle` is the stream's context, or NULL. `*ret_code`
/// starts as `ANYDSL_PACKED_NULL`. A result other than 0 fails the call.
typedef int32_t (*anydsl_packed_t)(anydsl_value_t *args, int32_t *codes, int32_t n,
                                   anydsl_value_t *ret, int32_t *ret_code, void *resource_handle);

/// Queues a call on the host, in the order of any device's stream. `file`, a .c or .so, exports
/// `__tvm_ffi_<name>` with tvm-ffi's signature, or else `name` as an `anydsl_packed_t`. Values,
/// strings, bytes and tensor descriptors are copied before this returns; tensor data is not. `ret`
/// and `ret_code` may be NULL, and are written when the stream reaches the call.
anydsl_status_t anydsl_call_packed(int32_t dev, const char *file, const char *name,
                                   const anydsl_value_t *args, const int32_t *codes, int32_t n,
                                   anydsl_value_t *ret, int32_t *ret_code);

// ---- Events -------------------------------------------------------------------------------------

/// A point in a stream, with the time at which the device reached it. Never 0.
typedef uint64_t anydsl_event_t;

/// Creates an event of the device. Until its first record it has no time, and counts as incomplete
/// on the host and as complete elsewhere.
anydsl_event_t anydsl_create_event(int32_t dev);

/// Destroys an event, also one in flight. A thread that waits for it wakes with an error.
void anydsl_destroy_event(int32_t dev, anydsl_event_t event);

/// Moves the event to the end of the work queued on `dev`, its device or one of that one's streams.
void anydsl_record_event(int32_t dev, anydsl_event_t event);

/// Whether the work before the event's latest record is over, be it by failing. Never waits.
bool anydsl_check_event(int32_t dev, anydsl_event_t event);

/// Waits for the event, and reports a failure of the work before it. For a host event that was
/// never recorded, waits for another thread to record it.
void anydsl_sync_event(int32_t dev, anydsl_event_t event);

/// As `anydsl_sync_event`, but gives `ANYDSL_TIMEOUT` after `timeout_ns`. 0 polls, and `UINT64_MAX`
/// waits without limit.
anydsl_status_t anydsl_wait_event(anydsl_event_t event, uint64_t timeout_ns);

/// Microseconds from `start`, an event of `dev`, to `end`, an event of any device. `UINT64_MAX`
/// unless both completed without failure and `end` is not before `start`.
uint64_t anydsl_query_us_event(int32_t dev, anydsl_event_t start, anydsl_event_t end);

/// As `anydsl_query_us_event`, in nanoseconds.
uint64_t anydsl_query_ns_event(int32_t dev, anydsl_event_t start, anydsl_event_t end);

/// When the event completed, on the clock of `anydsl_get_nano_time`. `error_ns`, if not NULL, gets
/// the measured uncertainty of that mapping. Gives `ANYDSL_TIMEOUT` while the event is in flight.
anydsl_status_t anydsl_get_event_time(anydsl_event_t event, uint64_t *time_ns, uint64_t *error_ns);

// ---- Streams ------------------------------------------------------------------------------------

/// Creates an in-order queue on the device. A stream works wherever a device id does; a plain
/// device id is that device's default stream. Queueing on a stream that is full waits for room.
anydsl_status_t anydsl_create_stream(int32_t dev, int32_t *stream);

/// Destroys a stream. Its work still finishes, and synchronizing the device waits for it. Memory
/// and events can still be released through its id.
anydsl_status_t anydsl_destroy_stream(int32_t stream);

/// Waits for a stream's work, or for that of all its streams when given a plain device id, and
/// reports a failure of that work. Each thread whose work failed or was skipped is told once.
void anydsl_synchronize(int32_t dev);

/// As `anydsl_synchronize`, but for one stream even when given a plain device id, and gives
/// `ANYDSL_TIMEOUT` after `timeout_ns`. Each call may queue a command, so poll an event instead.
anydsl_status_t anydsl_wait_stream(int32_t stream, uint64_t timeout_ns);

/// Orders the stream's later work after the latest record of `event`, which may belong to any
/// device. Does not wait. The event may be destroyed or recorded again once this returns.
anydsl_status_t anydsl_enqueue_wait(int32_t stream, anydsl_event_t event);

/// Runs `fn(user)` on a thread of the runtime once the stream's earlier work is over, and holds
/// back later work until it returns. `fn` may call the runtime, except to wait for its own stream.
anydsl_status_t anydsl_enqueue_callback(int32_t stream, void (*fn)(void *user), void *user);

/// Traces the work from now on to `path`, as `ANYDSL_TRACE` does. There is one trace at a time.
anydsl_status_t anydsl_begin_trace(const char *path);

/// Ends the trace and its ranges, and leaves out unfinished work. Fails unless there is a whole
/// one.
anydsl_status_t anydsl_end_trace(void);

/// Begins a slice of the trace that spans the device time of the stream's work from here to its
/// end. Ranges nest, and `name` is copied. Without a trace, only checks that it is not NULL.
anydsl_status_t anydsl_begin_range(int32_t stream, const char *name);

/// Ends the stream's innermost range. Exit and destroying the stream end them all.
anydsl_status_t anydsl_end_range(int32_t stream);

/// The driver's objects behind a stream. They remain the runtime's.
typedef struct {
    void *queue;   ///< `cl_command_queue`, `CUstream` or `hsa_queue_t *`.
    void *context; ///< `cl_context` or `CUcontext`; NULL on HSA.
    void *device;  ///< `cl_device_id`, or the value of a `CUdevice` or of an agent's handle.
} anydsl_native_t;

/// Gets the driver's objects behind a stream. First waits until all the stream's work has been
/// handed to the driver, so that what the caller puts on the queue next runs after it.
anydsl_status_t anydsl_get_native_handles(int32_t stream, anydsl_native_t *native);

/// Makes a stream of an in-order queue that the caller made in the device's context. The queue
/// remains the caller's, and destroying this stream waits for its work.
anydsl_status_t anydsl_wrap_stream(int32_t dev, void *native_queue, int32_t *stream);

// ---- Sequences ----------------------------------------------------------------------------------

/// Launches, copies and fills that are recorded once and replayed. Launches are fused where that
/// keeps their results and is faster. Never 0.
typedef uint64_t anydsl_sequence_t;

/// An access reads, writes or does both. `ANYDSL_ANYWHERE` adds that no offsets describe it, as
/// with gathers, atomics and broadcasts.
enum { ANYDSL_READ = 1, ANYDSL_WRITE = 2, ANYDSL_ANYWHERE = 4 };

/// A work item owns one point (parallel), or one whole k column that it walks in a loop.
typedef enum { ANYDSL_K_PARALLEL, ANYDSL_K_FORWARD, ANYDSL_K_BACKWARD } anydsl_loop_order_t;

/// What a launch touches through one pointer argument. An argument may have several.
typedef struct {
    uint32_t arg, mode;
    int64_t bytes;        ///< From the pointer on, covering all that is touched; 0 for the rest.
    int32_t lo[3], hi[3]; ///< The least and greatest i, j and k offsets from an item's own place.
} anydsl_access_t;

/// Creates an empty sequence for the device. Under `ANYDSL_FUSION=0` it fuses nothing.
anydsl_status_t anydsl_create_sequence(int32_t dev, anydsl_sequence_t *out);

/// Destroys a sequence. Replays that are queued still finish.
anydsl_status_t anydsl_destroy_sequence(anydsl_sequence_t sequence);

/// Checks a launch, builds its file, and copies it and its arguments to the end of the sequence.
/// Wrong accesses can give wrong results; with none, a launch that has pointers is never fused. A
/// failure leaves the sequence as it was.
anydsl_status_t anydsl_append_launch(anydsl_sequence_t sequence, const anydsl_launch_t *launch,
                                     anydsl_loop_order_t order, const anydsl_access_t *accesses,
                                     uint32_t num_accesses);

/// Until `anydsl_end_capture`, the stream's launches, fills and asynchronous copies are appended to
/// the sequence, with no accesses, and do not run. Anything else on the stream, and waiting for it,
/// is an error. A call that fails appends nothing, and the capture goes on.
anydsl_status_t anydsl_begin_capture(int32_t stream, anydsl_sequence_t sequence);

/// Lets the stream run work again, also if this fails because the sequence was destroyed.
anydsl_status_t anydsl_end_capture(int32_t stream);

/// Changes an argument for later replays, but not for queued ones. `launch` counts only launches.
/// `value` is the address of the new value or pointer, which has the size of the old one. A failure
/// leaves the sequence as it was.
anydsl_status_t anydsl_set_sequence_argument(anydsl_sequence_t sequence, uint32_t launch,
                                             uint32_t arg, const void *value);

/// The same, but refuses a `size` or a `kind`, which may be `ANYDSL_TYPED`, that does not fit.
anydsl_status_t anydsl_set_typed_sequence_argument(anydsl_sequence_t sequence, uint32_t launch,
                                                   uint32_t arg, const void *value, uint32_t size,
                                                   uint8_t kind);

/// Replaces a launch's loop order and accesses, so that a captured one can be fused.
anydsl_status_t anydsl_set_sequence_accesses(anydsl_sequence_t sequence, uint32_t launch,
                                             anydsl_loop_order_t order,
                                             const anydsl_access_t *accesses,
                                             uint32_t num_accesses);

/// Queues the work on any stream of the sequence's device; may be repeated. The first call after an
/// append builds the fused kernels. The next few time each group fused and unfused, and may wait
/// for each other, for 2 s in all. If one of the buffers was released, gives
/// `ANYDSL_INVALID_ARGUMENT` and queues nothing.
anydsl_status_t anydsl_enqueue_sequence(int32_t dev, anydsl_sequence_t sequence);

/// Tells which group, counted from 0, a launch runs in, and builds the fused kernels to know it.
/// `*why_split` says why the launch is not fused with the one before it, and is valid until the
/// process ends. It is NULL if it is fused, and for a first launch that nothing keeps alone. For
/// launches that proved slower fused, it has the two times. Either output may be NULL.
anydsl_status_t anydsl_explain_sequence(anydsl_sequence_t sequence, uint32_t launch,
                                        uint32_t *group, const char **why_split);

/// The best times so far of the launches that `launch` may be fused with, in either form. 0 for a
/// form that has not been timed.
anydsl_status_t anydsl_get_fusion_times(anydsl_sequence_t sequence, uint32_t launch,
                                        uint64_t *fused_ns, uint64_t *unfused_ns);

// ---- Benchmarks ---------------------------------------------------------------------------------

/// A kernel that prepares for a benchmarked one, or tidies up after it. It is not timed.
typedef struct {
    const char *source; ///< Its file; NULL for the file or module of the benchmarked kernel.
    const char *name;   ///< NULL for no hook.
    uint32_t num_args;  ///< It takes this many of the benchmarked kernel's first arguments.
    uint32_t items;     ///< Work items along x; 0 for one. On the host, each is a block.
    bool every_run;     ///< Runs around each run, and not once around them all.
} anydsl_hook_t;

/// How to benchmark. All zeros will do.
typedef struct {
    anydsl_hook_t setup, cleanup;
    uint32_t iterations; ///< Timed runs. 0: until the median is stable, for about a second at most.
    const void *next;    ///< NULL; kept for later options.
} anydsl_benchmark_options_t;

/// The times of a benchmark's runs. `stddev_ns` is that of the runs themselves, divided by n.
typedef struct {
    uint64_t min_ns, median_ns, mean_ns, max_ns, stddev_ns;
    uint32_t iterations;
} anydsl_timing_t;

/// Waits for the stream, runs the kernel once untimed, and then times each further run between two
/// events. `options` may be NULL. Once anything has run, cleanup follows a failure too. On the host
/// the kernel and its hooks share one copy of the arguments, so setup can replace any of them.
anydsl_status_t anydsl_benchmark_kernel(int32_t dev, const anydsl_launch_t *launch,
                                        const anydsl_benchmark_options_t *options,
                                        anydsl_timing_t *out);

/// As `anydsl_benchmark_kernel`, and calls `observe` after each run, before any cleanup, when the
/// kernel's results can be read. Run 0 is the untimed one, with `ns` 0. Non-zero cancels.
anydsl_status_t anydsl_observe_benchmark(int32_t dev, const anydsl_launch_t *launch,
                                         const anydsl_benchmark_options_t *options,
                                         int32_t (*observe)(void *user, uint32_t run, uint64_t ns),
                                         void *user, anydsl_timing_t *out);

/// As `anydsl_observe_benchmark`, and calls `prepare` before each run, after any setup and before
/// the clock starts, when the kernel's inputs can be read or restored. Non-zero cancels.
anydsl_status_t anydsl_control_benchmark(int32_t dev, const anydsl_launch_t *launch,
                                         const anydsl_benchmark_options_t *options,
                                         int32_t (*prepare)(void *user, uint32_t run),
                                         int32_t (*observe)(void *user, uint32_t run, uint64_t ns),
                                         void *user, anydsl_timing_t *out);

// ---- Threads ------------------------------------------------------------------------------------

/// Calls `void fn(void *args, int32_t lo, int32_t hi)` on pieces that cover [lower, upper) once,
/// on at most `threads` threads (0 or less: every CPU allowed), and returns when all are done.
/// Loops may nest until the stack ends, which is an error. Workers take the caller's floating-point
/// mode.
void anydsl_parallel_for(int32_t threads, int32_t lower, int32_t upper, void *args, void *fn);

/// Calls `void fn(void *args, int32_t block, int32_t warp)` once for each pair, in parallel.
void anydsl_fibers_spawn(int32_t threads, int32_t blocks, int32_t warps, void *args, void *fn);

/// Starts `fn(args)` on a thread of its own, so spawned functions may block on each other, and
/// returns an id for `anydsl_sync_thread`.
int32_t anydsl_spawn_thread(void *args, void *fn);

/// Waits for a spawned function and frees its id. If that function waits for the caller, directly
/// or through streams and other spawned functions, this is an error and the id stays live.
void anydsl_sync_thread(int32_t id);

/// A task's body: `fn(payload)`.
typedef struct Closure {
    void (*fn)(uint64_t);
    uint64_t payload;
} Closure;

/// Creates an empty task graph and returns its id.
int32_t anydsl_create_graph(void);

/// Adds a task to a graph and returns its id, which is unique over all graphs.
int32_t anydsl_create_task(int32_t graph, Closure closure);

/// Makes `to_task` run after `from_task`, a task of the same graph.
void anydsl_create_edge(int32_t from_task, int32_t to_task);

/// Runs the tasks that `root_task` reaches, each after its predecessors, and returns when all are
/// done. May be repeated. A cycle is an error.
void anydsl_execute_graph(int32_t graph, int32_t root_task);

/// Frees a graph and its tasks.
void anydsl_destroy_graph(int32_t graph);

// ---- Time, random numbers, classification and printing ------------------------------------------

/// `CLOCK_MONOTONIC` in microseconds.
uint64_t anydsl_get_micro_time(void);

/// `CLOCK_MONOTONIC` in nanoseconds.
uint64_t anydsl_get_nano_time(void);

/// The device time of all finished kernels in microseconds, under `ANYDSL_PROFILE=full`; else 0.
uint64_t anydsl_get_kernel_time(void);

/// Seeds this thread's MT19937 generator, whose first seed is 5489.
void anydsl_random_seed(uint32_t seed);

/// This thread's next random value in [0, 1).
float anydsl_random_val_f32(void);

/// This thread's next 64 random bits.
uint64_t anydsl_random_val_u64(void);

/// Each gives 1 if the value is infinite, not a number, or neither, as its name says; else 0.
int32_t anydsl_isinff(float value);
int32_t anydsl_isnanf(float value);
int32_t anydsl_isfinitef(float value);
int32_t anydsl_isinf(double value);
int32_t anydsl_isnan(double value);
int32_t anydsl_isfinite(double value);

/// Each writes its value to `stdout` with no newline; floats as `%g` does in the C locale.
void anydsl_print_i16(int16_t value);
void anydsl_print_i32(int32_t value);
void anydsl_print_i64(int64_t value);
void anydsl_print_u16(uint16_t value);
void anydsl_print_u32(uint32_t value);
void anydsl_print_u64(uint64_t value);
void anydsl_print_f32(float value);
void anydsl_print_f64(double value);
void anydsl_print_char(char value);
void anydsl_print_string(char *text);

/// Flushes `stdout`.
void anydsl_print_flush(void);

#ifdef __ELF__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#if __cplusplus >= 201103L
#include "anydsl_runtime.hpp"
#endif
#endif

#endif
