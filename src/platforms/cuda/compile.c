#include "platforms/cuda/compile.h"

#include "base/command_inputs.h"
#include "formats/signatures.h"
#include "os/process.h"
#include "platforms/cuda/image.h"
#include "platforms/cuda/nvrtc.h"
#include "platforms/cuda/nvvm.h"
#include "platforms/cuda/opencl_c.h"
#include "platforms/cuda/source.h"
#include "platforms/cuda/toolkit.h"
#include "platforms/llvm/tool.h"

enum { OLDEST_ARCHITECTURE = 35, MAX_ARCHITECTURE = 999 };

/// A target such as sm_90a.
struct architecture {
    int number;
    const char *suffix; // Asks for features that later GPUs lack.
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

/// Replaces the PTX that was made of `source` by a cubin.
static anydsl_status_t assemble(const struct code *source, const char *target, struct text *code)
{
    char ptxas[PATH_MAX];
    if (!cuda_find_file("bin", "ptxas" PROGRAM_ENDING, ptxas) && !program_find("ptxas", ptxas))
        return fail(ANYDSL_NOT_FOUND, "a cubin needs ptxas: install the CUDA toolkit, or set "
                                      "CUDA_HOME to its folder");
    command_add_input(source->inputs, ptxas);
    struct command_line line = {0};
    command_line_add(&line, "%s", ptxas);
    // Line information leaves the code as it is, and lets profilers show the PTX.
    command_line_add_words(&line, "-lineinfo -arch");
    command_line_add(&line, "%s", target);

    // Line numbers in errors are those of the PTX, so they must not come with the source's path.
    const struct code ptx = {.path = "kernel.ptx", .data = code->data, .size = code->size};
    struct text cubin = {0};
    struct text log = {0};
    const anydsl_status_t status = tool_run(&line, &ptx, "ptx", &cubin, &log);
    command_line_free(&line);
    text_free(&log);
    text_free(code);
    *code = cubin;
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
    struct text signatures = {0};
    anydsl_status_t status = ANYDSL_OK;
    if (from_nvrtc)
        status = cuda_source_compile(source, architecture.number, architecture.suffix, &is_cubin,
                                     binary, &signatures);
    else if (source->format == &cuda_formats[CUDA_FORMAT_CL])
        status = cuda_opencl_c_compile(source, architecture.number, binary, &signatures);
    else
        status = nvvm_compile(source, architecture.number, binary);
    if (status == ANYDSL_OK && *format == cubin && !is_cubin)
        status = assemble(source, target, binary);
    if (status == ANYDSL_OK && signatures.size > 0)
        status = signatures_append(&signatures, binary);
    if (status == ANYDSL_OK && !*format)
        *format = is_cubin ? cubin : ptx;
    text_free(&signatures);
    return status;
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
    if (format == &cuda_formats[CUDA_FORMAT_CL])
        cuda_opencl_c_identify(identity);
    if (format == &cuda_formats[CUDA_FORMAT_CU] && parse_target(target, &architecture) == ANYDSL_OK)
        nvrtc_identify(architecture.number, identity);
}
