// The whole contract between core and a platform. A platform only translates: core checks devices,
// ranges, grids and arguments, orders and bounds the work, and keeps handles, caches and failures.
//
// A function that fails sets the message with `fail`, and leaves nothing behind. Core adds the
// public call and the device to it. `ANYDSL_DEVICE_LOST`, from any function, makes core give up on
// the device and wake all that wait for it. Functions are called from any thread, at the same time,
// unless noted. A `void *` device, queue, module, kernel or mark is the platform's own object.
#pragma once

#include "base/text.h"

#include <stdatomic.h>

// ---- Devices ------------------------------------------------------------------------------------

enum { PLATFORM_COUNT = ANYDSL_LEVELZERO + 1, MAX_DEVICES_PER_PLATFORM = 128 };

enum feature { FEATURE_UNIFIED = 1, FEATURE_FP64 = 2, FEATURE_ITS = 4 };

/// A plain record.
struct device_info {
    char name[128];
    char target[64];    // What binaries are built for: "sm_90", "gfx90a".
    char driver[256];   // Changes whenever binaries might have to.
    char unusable[192]; // If not empty, why this index takes no work.
    uint32_t features;
    uint32_t max_block[3], max_block_items;
    uint32_t max_blocks[3];
    uint64_t max_grid_blocks; // Over all axes, or 0 if only those limit it.
    uint32_t max_shared_bytes;
    uint32_t max_constant_arguments; // Of an OpenCL C kernel.
    uint64_t memory_bytes;
    bool mirrors_memory; // Some of its memory `is_mirrored`.
};

/// A plain record.
struct units {
    uint32_t nodes; // Multiprocessors, compute units or CPUs.
    uint32_t threads_per_node;
};

// ---- Memory -------------------------------------------------------------------------------------

enum memory_kind { MEMORY_DEVICE, MEMORY_PINNED, MEMORY_UNIFIED, MEMORY_KIND_COUNT };

/// A plain record.
struct memory {
    // Set by core.
    enum memory_kind kind;
    size_t size;      // Not 0.
    size_t alignment; // A power of two. Binding on the host only.
    // Set by the platform.
    void *pointer;     // What the user gets; unique in the process.
    void *native;      // The platform's own.
    bool opaque;       // `pointer` is a handle, so there are no interior pointers.
    bool copy_as_host; // Copies treat it as ordinary host memory.
    bool has_end;      // It has a byte more, so that a pointer to its end is known to be its own.
    bool is_mirrored;  // Copied for each kernel, so that `launch` blocks until the kernel is done.
};

/// One end of a copy: `offset` bytes past `base`. For opaque memory, `base` is the handle. Each row
/// and slice starts after the one before has ended. A plain record.
struct region {
    void *device;                // NULL for host memory.
    const struct memory *memory; // NULL for memory from another library.
    void *base;
    size_t offset;
    size_t row_pitch, slice_pitch; // 0 where there is only one.
};

enum { MAX_PATTERN_BYTES = 16 };

/// A copy or a fill, which platforms/copy.h has helpers for. At least one end is on the queue's
/// device, and the other is there too, on the host, or on a device that it `reaches`. The ends
/// share no byte. A plain record.
struct copy {
    struct region from, to;
    size_t extent[3]; // Bytes in a row, rows and slices. None is 0; one row means one slice.
    // Not 0 for a fill. That has no `from`, and one row whose start and size are multiples of this.
    uint32_t pattern_size;
    uint8_t pattern[MAX_PATTERN_BYTES]; // Repeated to its end.
};

// ---- Kernels ------------------------------------------------------------------------------------

enum format_kind {
    FORMAT_C_SOURCE, // Text for a C preprocessor. Core prepends a `#line` that names the file.
    FORMAT_TEXT,     // Any other text.
    FORMAT_BINARY,
};

/// The source languages whose kernels can be fused.
enum language { LANGUAGE_NONE, LANGUAGE_OPENCL_C, LANGUAGE_CUDA };

struct format {
    const char *extension; // Lower case, without the dot.
    enum format_kind kind;
    bool needs_compile; // Else `load` takes it as it is.
    enum language language;
};

// For `LANGUAGE_CUDA`, starts a word of the flags that names a template instance to compile. Core
// adds one where a kernel's name has a `<`, and the module lacks it.
#define INSTANCE_FLAG "--instance="

// In the text of `identify_compiler`, starts a word that names a folder of the compiler's headers.
#define TOOLKIT_FOLDER "toolkit-folder="

struct inputs;

/// A kernel file or a compiled binary. A plain record.
struct code {
    const struct format *format; // One of the platform's `formats`.
    const char *path;            // For messages.
    const char *directory;       // Where `#include` looks.
    const char *flags;           // Extra compiler flags, or "".
    const char *data;            // Not empty, followed by a NUL; text has no byte-order mark.
    size_t size;
    bool is_file;    // `path` is the file that `data` was read from, and lies in `directory`.
    bool is_by_name; // A launch by file and name loads it, so it may be the program's own library.
    bool has_variables;    // Of a source that is kept for fusion: whether its module has any.
    void *device;          // What a source is compiled for, unless only a target is named.
    struct inputs *inputs; // Where `compile` records the files that it depends on, or NULL.
    struct text *log;      // Where `compile` appends the warnings of a success, or NULL.
    // The result is loaded here, and is no artifact. Where the platform `loads_source`, `compile`
    // may then give the source back, in its own format, if a binary would cost too much.
    bool is_for_loading;
};

/// What core checks launches against. It lives as long as the module. A plain record.
struct kernel_info {
    void *kernel;
    const void *traits; // The platform's own, which it gets back with each launch.
    bool knows_parameters;
    uint32_t parameter_count;
    const anydsl_parameter_t *parameters; // Their names may be NULL.
    bool pointers_are_values;     // So a struct for a pointer parameter must be an address itself.
    uint32_t max_block_items;     // 0 for the device's limit.
    uint32_t required_block[3];   // Zeros if any will do.
    uint32_t static_shared_bytes; // Counts against the device's limit.
    uint32_t registers;           // For each work item, or 0 if unknown.
    uint32_t suggested_block_items; // What runs it well, or 0 for core's guess.
    uint32_t block_multiple;        // As the size of a warp, or 0 for none.
    // On the host, how its file may keep state, or "" if it cannot. NULL if there is no file.
    const char *state;
};

struct argument {
    uint32_t size; // With its padding.
    uint16_t alignment;
    uint8_t kind;                // `ANYDSL_ARG_*`.
    bool is_const;               // A pointer that the kernel only reads through.
    const struct memory *memory; // What a pointer points into, or NULL.
};

/// A checked launch with a grid that is not empty. The bytes of struct arguments stay in place
/// until the launch has completed; everything else is valid during the call only. A plain record.
struct launch {
    void *kernel;
    const void *traits;
    const char *name;
    const anydsl_context_t *context; // The stream's, or NULL. For kernels that the host runs.
    uint32_t grid[3], block[3];      // In work items.
    uint32_t shared_bytes;
    uint32_t count;
    void **values; // Each points at `size` aligned bytes.
    struct argument *arguments;
};

/// One of the two is NULL. A plain record.
struct graph_node {
    const struct launch *launch;
    const struct copy *copy;
};

enum address_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT };

/// How OpenCL C declares a parameter.
struct parameter_type {
    char name[256]; // As in "struct point*".
    enum address_space space;
};

// ---- Queues -------------------------------------------------------------------------------------

/// How far a queue has come, in tickets that rise with each command. What a platform keeps for a
/// command is free once `passed` reaches its ticket. Core bounds the distance between the two.
struct progress {
    uint64_t current; // The command being handed to the platform.
    _Atomic uint64_t passed;
};

/// A plain record: how a driver's callback reaches core. Never freed; `deliver` takes no lock.
struct notice {
    void (*deliver)(struct notice *notice);
    atomic_bool is_prompt; // `mark_notify` sets it if polling could not learn of it sooner.
};

// ---- The table ----------------------------------------------------------------------------------

struct platform {
    const struct format *formats; // Ends with a NULL extension.
    bool compiles_without_device; // For any target that is named.
    bool records_headers;         // `compile` adds all that a source includes to its `inputs`.
    bool loads_source;     // `load` also takes it, for a driver that refuses its own binaries.
    bool foreign_pointers; // Takes pointers that core did not allocate.
    bool uses_host_memory; // Its memory is the process's own, and its kernels can use any of that.
    /// `launch` and `mark` return when they are done. Core launches on the stream's own thread.
    bool is_synchronous;
    /// No vendor's library is involved, so it works in a forked child and until the process ends.
    bool is_driverless;
    /// The number of a platform whose driver it uses, or 0. `probe` then starts with that one's
    /// count.
    uint32_t driver_of;

    /// Loads the driver and counts devices. Called again only if this or `describe` gave
    /// `ANYDSL_OUT_OF_MEMORY`; any other failure is why there are none.
    anydsl_status_t (*probe)(uint32_t *count);
    /// Fills a zeroed `info`, without making a context.
    anydsl_status_t (*describe)(uint32_t index, struct device_info *info);
    /// For a device that takes work, without making a context.
    anydsl_status_t (*count_units)(uint32_t index, struct units *units);
    /// Prepares a device for work. Called until it succeeds once; devices are never closed.
    anydsl_status_t (*open)(uint32_t index, void **device);

    /// Gives `ANYDSL_OUT_OF_MEMORY` where freeing other memory could help.
    anydsl_status_t (*alloc)(void *device, struct memory *memory);
    /// No queued work uses the memory any more.
    void (*free)(void *device, const struct memory *memory);

    /// Turns a format that `needs_compile` into one that does not, for `target`. Into
    /// `*binary_format` or, if that is NULL, into the one that loads best.
    anydsl_status_t (*compile)(const struct code *source, const char *target, struct text *binary,
                               const struct format **binary_format);
    /// Appends all but the source, flags and device that decides what building `format` gives: the
    /// compiler and its options, which core searches for include folders. Runs no compiler.
    void (*identify_compiler)(const struct format *format, const char *target,
                              struct text *identity);
    /// Appends the names of a binary's kernels, each with its NUL. Needs no device.
    anydsl_status_t (*list_kernels)(const struct code *binary, struct text *names);
    /// Each module has variables of its own, however often the same code is loaded.
    anydsl_status_t (*load)(void *device, const struct code *code, void **module);
    /// No queued work uses the module, and no graph. Frees its kernels too, and all that queues
    /// keep for them. Not called for a lost device.
    void (*unload)(void *module);
    /// Appends the names by which `lookup` finds its kernels, each with its NUL.
    anydsl_status_t (*list_functions)(void *module, struct text *names);
    /// Finds a variable, as a pointer for the device's copies. Gives `ANYDSL_NOT_FOUND`, or
    /// `ANYDSL_UNSUPPORTED` where the driver has no way to one.
    anydsl_status_t (*find_variable)(void *module, const char *name, void **pointer, size_t *size);
    /// Whether a module, just loaded from `binary`, may keep values from one launch to the next.
    bool (*has_variables)(void *module, const struct code *binary);
    /// Fills a zeroed `info`, or gives `ANYDSL_NOT_FOUND`. Core makes one call at a time on a
    /// module.
    anydsl_status_t (*lookup)(void *module, const char *name, struct kernel_info *info);

    // Queues run in order. Core makes one call at a time on each, except for `queue_finish`,
    // `queue_native` and `queue_is_idle`. No call may wait for anything that the driver has not
    // been given yet.

    /// Makes a queue, or borrows the user's `wrapped` one. `progress` outlives it. Without
    /// `mark_time`, a device's first queue is core's own, for clock readings and staging, and
    /// should not wait behind others.
    anydsl_status_t (*queue_open)(void *device, void *wrapped, const struct progress *progress,
                                  void **queue);
    /// The queue is idle, or its device lost. Its marks may outlive it.
    void (*queue_close)(void *queue);
    /// Blocks until the work queued so far is done and visible to the host.
    anydsl_status_t (*queue_finish)(void *queue);
    /// Orders later work after a mark of the same device, which may be dropped right after.
    /// Like `mark_poll`, it is not needed where the platform `is_synchronous`.
    anydsl_status_t (*queue_wait)(void *queue, void *mark);
    anydsl_status_t (*launch)(void *queue, const struct launch *launch);
    /// NULL where the platform `uses_host_memory`, or has `copy_start`.
    anydsl_status_t (*copy)(void *queue, const struct copy *copy);
    /// With `copy`: whether it takes this one, which has several rows. Else core stages it.
    bool (*takes)(const struct copy *copy);

    /// Queues a one-shot fence with a timestamp, and makes sure that the device gets to it.
    anydsl_status_t (*mark)(void *queue, void **mark);
    /// Never blocks. Once `done`, the work before the mark is visible to the host.
    anydsl_status_t (*mark_poll)(void *device, void *mark, bool *done);
    /// The time between two completed marks of the device; negative if `end` came first.
    anydsl_status_t (*mark_elapsed)(void *device, void *start, void *end, int64_t *ns);
    /// The mark may still be in flight.
    void (*mark_drop)(void *device, void *mark);

    // Optional from here on.

    /// Fills `name` and `target` at their first use, where `describe` left them out to save time.
    void (*identify)(uint32_t index, struct device_info *info);
    /// Whether a device whose target is `own` runs a binary of `format` that was made for another.
    /// With no format, whether it can compile for that one.
    bool (*runs)(const char *own, const struct format *format, const char *target);

    /// In place of `copy`, for a driver whose copies bypass its queues. Core calls it once the work
    /// before the copy is done. Leaves `*pending` NULL if the copy is over. `ANYDSL_UNSUPPORTED`
    /// asks core to split it, or to stage it through pinned memory.
    anydsl_status_t (*copy_start)(void *device, const struct copy *copy, void **pending);
    /// Blocks until the copy is over, and frees `pending`.
    anydsl_status_t (*copy_finish)(void *pending);
    /// Checks a copy, and keeps its place in a queue that the user submits to as well.
    /// `copy_finish(*turn)` waits for the work before it, and later work for `copy_release`.
    anydsl_status_t (*copy_reserve)(void *queue, const struct copy *copy, void **turn,
                                    void **place);
    /// Later work cannot be skipped any more, so a failure, with its message, loses the device.
    void (*copy_release)(void *device, void *place, anydsl_status_t outcome);

    /// For a driver whose timestamps slow every command: only marks after this call need one. It
    /// comes before `launch_timed` and `queue_native` too, and succeeds at most once on a queue.
    anydsl_status_t (*queue_start_timing)(void *queue);

    /// The driver's objects behind a queue, for the user.
    void (*queue_native)(void *queue, anydsl_native_t *native);
    /// The driver's queue that other libraries use unless told otherwise. A plain id wraps it.
    void *default_queue;
    /// Whether that queue is known to have no work of any library. Never blocks.
    bool (*queue_is_idle)(void *queue);

    /// Has the driver call `notice->deliver(notice)` when the mark completes, possibly after it
    /// was dropped. Where this is missing or returns false, core polls.
    bool (*mark_notify)(void *device, void *mark, struct notice *notice);
    /// A mark without a time that costs no command, if `ticket` is a launch that has one, or NULL.
    void *(*mark_of_launch)(void *queue, uint64_t ticket);
    /// When a done mark completed, on the host's clock. Else core maps the device's clock to that.
    uint64_t (*mark_time)(void *mark);
    /// As `launch`, with marks for the kernel's own start and end. Else core brackets it.
    anydsl_status_t (*launch_timed)(void *queue, const struct launch *launch, void **start,
                                    void **end);
    /// Whether `device`'s queues copy to and from the memory of `peer`. Else core stages the copy.
    bool (*reaches)(void *device, void *peer);
    /// Lets kernels of `device` use memory of `owner`, another device of the platform.
    anydsl_status_t (*share)(void *device, void *owner, const struct memory *memory);
    /// The device's pointer to host memory that another library pinned.
    anydsl_status_t (*device_pointer)(void *device, void *host_pointer, void **pointer);

    /// Needed with `LANGUAGE_OPENCL_C`. Fills `types[i]` with a type for each argument of
    /// `launches[i]`. Their kernels all come from `source`. May run the compiler.
    anydsl_status_t (*parameter_types)(void *device, const struct code *source,
                                       const struct launch *const *launches, uint32_t count,
                                       struct parameter_type *const *types);

    /// Makes launches, with their arguments, and copies into one thing that the driver runs in
    /// order.
    anydsl_status_t (*graph_build)(void *device, const struct graph_node *nodes, uint32_t count,
                                   void **graph);
    /// Gives a launch other arguments, for the runs that are queued from now on.
    anydsl_status_t (*graph_update)(void *device, void *graph, uint32_t node,
                                    const struct launch *launch);
    anydsl_status_t (*graph_run)(void *queue, void *graph);
    /// The graph may still be in flight.
    void (*graph_drop)(void *device, void *graph);
};
