// The driver's kernel objects. Setting arguments is not thread-safe, so each queue has its own.
#pragma once

#include "platforms/opencl/driver.h"

/// What a parameter was last set to. A plain record.
struct opencl_slot {
    uint64_t value; // If that was small.
    size_t size;    // Of that value, or 0.
    // For a struct that goes by pointer. The queue runs in order, so launches can share it.
    cl_mem struct_buffer;
    size_t struct_size;
};

/// One kernel on one queue. A plain record.
struct opencl_kernel_object {
    struct opencl_kernel_object *prev, *next; // Among the kernel's.
    struct opencl_kernel_objects *of_queue;
    struct opencl_object_list *of_kernel;
    cl_kernel handle;
    bool has_run;
    uint32_t slot_count;
    uint64_t buffers_freed; // The device's count at the last launch.
    uint64_t pointer_list;  // Its version, for `level_zero_begin_launch`.
    struct opencl_slot slots[];
};

/// A kernel's objects. Lists are reused, so that indices stay below the most kernels loaded at
/// once.
struct opencl_object_list {
    size_t index;
    struct opencl_kernel_object *first;
    struct opencl_object_list *next_unused;
};

/// A queue's objects, by their lists' indices. Starts zeroed.
struct opencl_kernel_objects {
    size_t count;
    struct opencl_kernel_object **by_index;
};

anydsl_status_t opencl_take_object_list(struct opencl_object_list **list);

/// Frees a kernel's objects. Their queues may be launching other kernels meanwhile.
void opencl_drop_object_list(struct opencl_object_list *list);

/// NULL if the queue has none yet. Takes no lock, as only the queue's own calls move its table.
static inline struct opencl_kernel_object *
opencl_find_kernel_object(const struct opencl_kernel_objects *objects,
                          const struct opencl_object_list *list)
{
    return list->index < objects->count ? objects->by_index[list->index] : NULL;
}

/// Takes over `handle`, also if it fails.
anydsl_status_t opencl_add_kernel_object(struct opencl_kernel_objects *objects,
                                         struct opencl_object_list *list, cl_kernel handle,
                                         uint32_t slot_count);
void opencl_free_kernel_objects(struct opencl_kernel_objects *objects);
