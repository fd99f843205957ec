// Reading PTX and cubins, with no driver. Kernel names are appended with a NUL after each, and
// parameters as an array of `struct parameter`.
#pragma once

#include "platforms/platform.h"

enum cuda_format { CUDA_FORMAT_CU, CUDA_FORMAT_NVVM, CUDA_FORMAT_PTX, CUDA_FORMAT_CUBIN };
extern const struct format cuda_formats[];

void ptx_kernels(const char *ptx, struct text *names);

/// Whether it may declare a variable in global memory.
bool ptx_has_variables(const char *ptx);

/// Where each kernel is declared, so that finding all of them takes one pass. Starts NULL, points
/// into the text, and needs freeing also after a failure.
struct ptx_index;
anydsl_status_t ptx_index_create(const char *ptx, struct ptx_index **index);
void ptx_index_free(struct ptx_index *index);

/// The text from the kernel's declaration on, or "".
const char *ptx_index_find(const struct ptx_index *index, const char *kernel);

/// False if there is no such kernel, or its declaration is not understood.
bool ptx_parameters(const char *ptx, const char *kernel, struct text *parameters);

/// Gives `ANYDSL_INVALID_ARTIFACT` for a file that is foreign or cut short. The driver is not told
/// an image's size, and would read past its end. The functions below need a checked cubin.
anydsl_status_t cubin_check(const struct code *cubin);

anydsl_status_t cubin_kernels(const struct code *cubin, struct text *names);

/// False if there is no such kernel, or its description is not understood.
bool cubin_parameters(const struct code *cubin, const char *kernel, struct text *parameters);

/// The kernels of PTX or of a checked cubin.
static inline anydsl_status_t cuda_image_kernels(const struct code *image, struct text *names)
{
    if (image->format == &cuda_formats[CUDA_FORMAT_CUBIN])
        return cubin_kernels(image, names);
    ptx_kernels(image->data, names);
    return text_status(names);
}
