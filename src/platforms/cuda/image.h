// Reading PTX and cubins, with no driver. Kernel names are appended with a NUL after each, and
// parameters as an array of `struct parameter`.
#pragma once

#include "platforms/platform.h"

enum cuda_format { CUDA_FORMAT_CU, CUDA_FORMAT_NVVM, CUDA_FORMAT_PTX, CUDA_FORMAT_CUBIN };
extern const struct format cuda_formats[];

void ptx_kernels(const char *ptx, struct text *names);

/// False if there is no such kernel, or its declaration is not understood.
bool ptx_parameters(const char *ptx, const char *kernel, struct text *parameters);

/// Gives `ANYDSL_INVALID_ARTIFACT` for a file that is foreign or cut short. The driver is not told
/// an image's size, and would read past its end. The functions below need a checked cubin.
anydsl_status_t cubin_check(const struct code *cubin);

void cubin_kernels(const struct code *cubin, struct text *names);

/// False if there is no such kernel, or its description is not understood.
bool cubin_parameters(const struct code *cubin, const char *kernel, struct text *parameters);

/// The kernels of PTX or of a checked cubin.
static inline void cuda_image_kernels(const struct code *image, struct text *names)
{
    if (image->format == &cuda_formats[CUDA_FORMAT_CUBIN])
        cubin_kernels(image, names);
    else
        ptx_kernels(image->data, names);
}
