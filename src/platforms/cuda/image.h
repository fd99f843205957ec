// What the driver loads: PTX or a cubin. Nothing here needs a driver.
#pragma once

#include "base/name_index.h"
#include "platforms/cuda/names.h"
#include "platforms/platform.h"

enum cuda_format {
    CUDA_FORMAT_CU,
    CUDA_FORMAT_NVVM,
    CUDA_FORMAT_PTX,
    CUDA_FORMAT_CUBIN,
    CUDA_FORMAT_CL
};
extern const struct format cuda_formats[];

/// These fill zeroed `names`, which need freeing also after a failure.
anydsl_status_t cuda_image_kernels(const struct code *image, struct source_names *names);
anydsl_status_t cuda_image_variables(const struct code *image, bool with_constants,
                                     struct source_names *names);

/// Appends each kernel's name in the source, with its NUL.
anydsl_status_t cuda_list_kernels(const struct code *image, struct text *names);
bool cuda_has_variables(void *module, const struct code *image);

/// Checks the image. The index points into it, and needs freeing also after a failure.
anydsl_status_t cuda_image_index(const struct code *image, struct name_index **index);

/// Appends an array of `anydsl_parameter_t`. False if there is no such kernel, or its description
/// is not understood.
bool cuda_image_parameters(const struct code *image, const struct name_index *index,
                           const char *kernel, struct text *parameters);
