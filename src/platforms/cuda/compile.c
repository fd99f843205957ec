#include "platforms/cuda/compile.h"

#include "base/command_inputs.h"
#include "base/file.h"
#include "base/numbers.h"
#include "base/process.h"
#include "formats/elf.h"
#include "platforms/cuda/toolkit.h"

#include <string.h>

enum { OLDEST_ARCHITECTURE = 35, MAX_ARCHITECTURE = 999 };

#define CUBIN_LIMIT GIB

const struct format cuda_formats[] = {
    [CUDA_FORMAT_CU] = {"cu", FORMAT_C_SOURCE, true},
    [CUDA_FORMAT_NVVM] = {"nvvm", FORMAT_TEXT, true},
    [CUDA_FORMAT_PTX] = {"ptx", FORMAT_TEXT, false},
    [CUDA_FORMAT_CUBIN] = {"cubin", FORMAT_BINARY, false},
    {NULL, FORMAT_BINARY, false},
};

static anydsl_status_t parse_target(const char *target, struct architecture *architecture)
{
    static const char prefix[] = "sm_";
    char *suffix = NULL;
    long number = 0;
    if (strncmp(target, prefix, strlen(prefix)) == 0)
        number = strtol(target + strlen(prefix), &suffix, 10);
    if (number < OLDEST_ARCHITECTURE || number > MAX_ARCHITECTURE ||
        (*suffix && strcmp(suffix, "a") != 0 && strcmp(suffix, "f") != 0))
        return fail(ANYDSL_INVALID_ARGUMENT, "'%s' is not a CUDA target such as sm_80", target);
    *architecture = (struct architecture){(int)number, suffix};
    return ANYDSL_OK;
}

static anydsl_status_t run_ptxas(const char *scratch, const struct text *ptx, const char *target,
                                 struct inputs *inputs, struct text *cubin)
{
    char ptxas[PATH_MAX];
    if (!toolkit_file("bin/ptxas", ptxas) && !program_find("ptxas", ptxas))
        return fail(ANYDSL_NOT_FOUND, "a cubin needs ptxas: install the CUDA toolkit, or set "
                                      "CUDA_HOME to its folder");
    command_add_input(inputs, ptxas);
    struct text input = {0};
    struct text output = {0};
    struct text log = {0};
    text_printf(&input, "%s/kernel.ptx", scratch);
    text_printf(&output, "%s/kernel.cubin", scratch);
    struct command_line line = {0};
    // Line information leaves the code as it is, and lets profilers show the PTX.
    const char *words[] = {
        ptxas, "-lineinfo", "-arch", target, "-o", text_string(&output), text_string(&input)};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        command_line_add(&line, "%s", words[i]);

    anydsl_status_t status = input.failed || output.failed
                                 ? fail_memory()
                                 : file_write(input.data, ptx->data, ptx->size);
    if (status == ANYDSL_OK)
        status = process_run(&line, &log);
    if (status == ANYDSL_OK)
        status = file_read(output.data, CUBIN_LIMIT, cubin);
    command_line_free(&line);
    text_free(&input);
    text_free(&output);
    text_free(&log);
    return status;
}

/// Replaces PTX by a cubin.
static anydsl_status_t assemble(struct text *code, const char *target, struct inputs *inputs)
{
    char *scratch = NULL;
    TRY(scratch_create(&scratch));
    struct text ptx = *code;
    *code = (struct text){0};
    anydsl_status_t status = run_ptxas(scratch, &ptx, target, inputs, code);
    text_free(&ptx);
    scratch_remove(scratch);
    return status;
}

anydsl_status_t cuda_compile(const struct code *source, const char *target, struct text *binary,
                             const struct format **format)
{
    const struct format *ptx = &cuda_formats[CUDA_FORMAT_PTX];
    const struct format *cubin = &cuda_formats[CUDA_FORMAT_CUBIN];
    struct architecture architecture;
    TRY(parse_target(target, &architecture));

    // A cubin from NVRTC also loads on a driver that is some minor releases older, unlike its PTX.
    bool from_nvrtc = source->format == &cuda_formats[CUDA_FORMAT_CU];
    bool is_cubin = from_nvrtc && *format != ptx;
    struct text code = {0};
    anydsl_status_t status = from_nvrtc ? nvrtc_compile(source, architecture, &is_cubin, &code)
                                        : nvvm_compile(source, architecture, &code);
    if (status == ANYDSL_OK && *format == cubin && !is_cubin)
        status = assemble(&code, target, source->inputs);
    if (status == ANYDSL_OK) {
        text_append(binary, text_string(&code), code.size);
        status = text_status(binary);
    }
    if (status == ANYDSL_OK && !*format)
        *format = is_cubin ? cubin : ptx;
    text_free(&code);
    return status;
}

anydsl_status_t cuda_list_kernels(const struct code *binary, struct text *names)
{
    if (binary->format == &cuda_formats[CUDA_FORMAT_CUBIN])
        TRY(cubin_check(binary));
    return cuda_image_kernels(binary, names);
}

bool cuda_has_variables(void *module, const struct code *binary)
{
    return binary->format == &cuda_formats[CUDA_FORMAT_CUBIN] ? elf_has_variables(module, binary)
                                                              : ptx_has_variables(binary->data);
}

bool cuda_runs(const char *own, const struct format *format, const char *target)
{
    struct architecture has;
    struct architecture needs;
    if (parse_target(own, &has) != ANYDSL_OK || parse_target(target, &needs) != ANYDSL_OK)
        return false;
    if (strcmp(needs.suffix, "a") == 0)
        return has.number == needs.number;
    // Plain PTX runs on every later GPU; machine code and a family's PTX within their major
    // version.
    bool portable = format == &cuda_formats[CUDA_FORMAT_PTX] && needs.suffix[0] == '\0';
    return has.number >= needs.number && (portable || has.number / 10 == needs.number / 10);
}

void cuda_identify_compiler(const struct format *format, const char *target, struct text *identity)
{
    struct architecture architecture;
    if (format == &cuda_formats[CUDA_FORMAT_NVVM])
        nvvm_identify(identity);
    if (format == &cuda_formats[CUDA_FORMAT_CU] && parse_target(target, &architecture) == ANYDSL_OK)
        nvrtc_identify(architecture, identity);
}
