#include "platforms/cuda/image.h"

#include "formats/elf.h"
#include "platforms/cuda/cubin.h"
#include "platforms/cuda/ptx.h"

#include <string.h>

const struct format cuda_formats[] = {
    [CUDA_FORMAT_CU] = {.extension = "cu",
                        .kind = FORMAT_C_SOURCE,
                        .needs_compile = true,
                        .language = LANGUAGE_CUDA},
    [CUDA_FORMAT_NVVM] = {.extension = "nvvm", .kind = FORMAT_TEXT, .needs_compile = true},
    [CUDA_FORMAT_PTX] = {.extension = "ptx", .kind = FORMAT_TEXT},
    [CUDA_FORMAT_CUBIN] = {.extension = "cubin", .kind = FORMAT_BINARY},
    {0},
};

static bool is_ptx(const struct code *image)
{
    return image->format == &cuda_formats[CUDA_FORMAT_PTX];
}

anydsl_status_t cuda_list_kernels(const struct code *image, struct text *names)
{
    if (is_ptx(image)) {
        ptx_kernels(image->data, names);
        return text_status(names);
    }
    TRY(cubin_check(image));
    return cubin_kernels(image, names);
}

bool cuda_has_variables(void *module, const struct code *image)
{
    (void)module;
    return is_ptx(image) ? ptx_has_variables(image->data)
                         : elf_may_have_variables(image->data, image->size);
}

anydsl_status_t cuda_image_index(const struct code *image, struct name_index **index)
{
    if (is_ptx(image))
        return ptx_index(image->data, index);
    TRY(cubin_check(image));
    return cubin_index(image, index);
}

bool cuda_image_parameters(const struct code *image, const struct name_index *index,
                           const char *kernel, struct text *parameters)
{
    const char *found = name_index_find(index, kernel, strlen(kernel));
    return found && (is_ptx(image) ? ptx_parameters(found, parameters)
                                   : cubin_parameters(image, found, parameters));
}
