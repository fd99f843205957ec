// What a code object says about its kernels. Needs no driver. The format is that of LLVM's
// "User Guide for AMDGPU Backend": a shared ELF file with a note in MessagePack.
#pragma once

#include "base/name_index.h"

enum kernarg_kind {
    KERNARG_VALUE,          // One of the user's arguments.
    KERNARG_SHARED_POINTER, // OpenCL's `__local` pointer: an offset into the block's LDS.
    KERNARG_UNSUPPORTED,    // An image, a sampler or a pipe.
    KERNARG_ZERO,           // Hidden, and 0 in all our launches.
    // The hidden arguments that have a value.
    KERNARG_BLOCK_COUNT_X,
    KERNARG_BLOCK_COUNT_Y,
    KERNARG_BLOCK_COUNT_Z,
    KERNARG_GROUP_SIZE_X,
    KERNARG_GROUP_SIZE_Y,
    KERNARG_GROUP_SIZE_Z,
    KERNARG_GRID_DIMENSIONS,
    KERNARG_DYNAMIC_LDS_SIZE,
    KERNARG_PRIVATE_BASE,
    KERNARG_SHARED_BASE,
    KERNARG_QUEUE,
    KERNARG_PRINTF_BUFFER,
};

/// Lies within its kernel's `kernarg_size`, after the one before it. A kind with a value has its
/// usual size.
struct kernarg {
    enum kernarg_kind kind;
    uint32_t offset, size;
    uint32_t pointee_alignment; // Of a shared pointer; a power of two.
    bool is_pointer, is_const;  // To global or constant memory.
    char *name, *type_name;     // Either may be NULL. Only OpenCL C has type names.
};

struct code_kernel {
    char *name, *symbol;
    uint32_t kernarg_size, kernarg_alignment;
    uint32_t max_block_items, required_block[3]; // 0 where there is no limit.
    uint32_t vector_registers, wavefront_size;
    bool uses_dynamic_stack;
    uint32_t argument_count;
    struct kernarg *arguments;
};

struct code_object {
    uint32_t version;
    char *target; // The processor with its features, as in "gfx90a:xnack-".
    uint32_t kernel_count;
    struct code_kernel *kernels;
    struct name_index *by_name;
    uint32_t format_count;
    char **formats; // Of printf, each as "ID:COUNT:SIZE:...:FORMAT".
};

/// Gives `ANYDSL_INVALID_ARTIFACT`, with `path` in the message, for a foreign or damaged file.
/// `object` does not point into `data`, and needs freeing only after a success.
anydsl_status_t code_object_read(const char *path, const void *data, size_t size,
                                 struct code_object *object);
void code_object_free(struct code_object *object);

/// NULL if there is none of that name.
const struct code_kernel *code_object_find(const struct code_object *object, const char *name);
