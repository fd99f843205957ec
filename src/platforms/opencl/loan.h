// Without fine-grained SVM, pinned and unified memory is host memory that is lent to each kernel.
#pragma once

#include "platforms/opencl/opencl.h"

/// The `native` of such memory.
struct opencl_block {
    struct opencl_host_memory own; // What the user has.
    struct work_lock lock;         // Held by the launch that has the block. It guards the rest.
    // Made for the block's first launch.
    char *original;                 // The block as it was before the kernel.
    struct opencl_host_memory copy; // What goes to the device, and comes back.
    void *svm;                      // The device's copy, if it has SVM.
};

/// The distinct pointers of one launch into lent memory, by rising address. Starts zeroed.
struct opencl_loans {
    uint32_t count;
    struct opencl_loan {
        const struct memory *memory;
        char *pointer;
        cl_mem buffer; // Without SVM: from the pointer to the block's end.
        bool is_sub_buffer;
    } * items;
};

static inline bool opencl_is_lent(const struct memory *memory)
{
    return memory && memory->is_lent;
}

/// Waits for the queue's earlier work, takes the launch's lent blocks, and sends them to the
/// device. Unless `count` stays 0, `opencl_return_loans` must follow, also after a failure.
anydsl_status_t opencl_lend(struct opencl_queue *queue, const struct launch *launch,
                            struct opencl_loans *loans);

/// Sets a kernel's argument to the loan of `pointer`.
anydsl_status_t opencl_pass_loan(const struct opencl_loans *loans, const void *pointer,
                                 cl_kernel kernel, cl_uint position);

/// If `status` says that the kernel was queued, waits for it and writes its changes to the blocks.
/// Gives the launch's status.
anydsl_status_t opencl_return_loans(struct opencl_queue *queue, const struct opencl_loans *loans,
                                    anydsl_status_t status);
