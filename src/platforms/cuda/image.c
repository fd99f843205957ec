#include "platforms/cuda/image.h"

#include "formats/signatures.h"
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
    [CUDA_FORMAT_CL] = {.extension = "cl", .kind = FORMAT_C_SOURCE, .needs_compile = true},
    {0},
};

static bool is_ptx(const struct code *image)
{
    return image->format == &cuda_formats[CUDA_FORMAT_PTX];
}

static anydsl_status_t add_aliases(const struct code *image, struct source_names *names)
{
    struct signatures signatures = {0};
    anydsl_status_t status = signatures_read(image->data, image->size, &signatures);
    const char *symbol = NULL;
    FOR_EACH_STRING (string, &signatures.aliases) {
        if (symbol && status == ANYDSL_OK)
            status = source_names_add_alias(names, string, symbol);
        symbol = symbol ? NULL : string;
    }
    signatures_free(&signatures);
    return status;
}

anydsl_status_t cuda_image_kernels(const struct code *image, struct source_names *names)
{
    if (!is_ptx(image))
        TRY(cubin_check(image));
    TRY(add_aliases(image, names));
    struct text symbols = {0};
    if (is_ptx(image))
        ptx_kernels(image->data, &symbols);
    anydsl_status_t status = is_ptx(image) ? text_status(&symbols) : cubin_kernels(image, &symbols);
    if (status == ANYDSL_OK)
        status = source_names_add(names, &symbols);
    text_free(&symbols);
    return status;
}

anydsl_status_t cuda_image_variables(const struct code *image, bool with_constants,
                                     struct source_names *names)
{
    struct text symbols = {0};
    if (is_ptx(image))
        ptx_variables(image->data, with_constants, &symbols);
    else
        cubin_variables(image, with_constants, &symbols);
    const anydsl_status_t status =
        symbols.failed ? fail_memory() : source_names_add(names, &symbols);
    text_free(&symbols);
    return status;
}

anydsl_status_t cuda_list_kernels(const struct code *image, struct text *names)
{
    struct source_names kernels = {0};
    anydsl_status_t status = cuda_image_kernels(image, &kernels);
    if (status == ANYDSL_OK)
        status = source_names_list(&kernels, names);
    source_names_free(&kernels);
    return status;
}

bool cuda_has_variables(void *module, const struct code *image)
{
    (void)module;
    struct source_names variables = {0};
    bool found = cuda_image_variables(image, false, &variables) != ANYDSL_OK;
    for (const struct source_name *entry = variables.first; entry; entry = entry->next)
        found |= !source_name_is_foreign(entry);
    source_names_free(&variables);
    return found;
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
