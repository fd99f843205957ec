#include "platforms/opencl/compile.h"

#include "base/environment.h"
#include "formats/opencl_c.h"
#include "platforms/opencl/binary.h"
#include "platforms/opencl/legalize_spirv.h"
#include "platforms/opencl/options.h"
#include "platforms/opencl/signature.h"

#include <string.h>
#include <utlist.h>

enum { FORMAT_CL, FORMAT_SPV, FORMAT_CLBIN };

const struct format opencl_formats[] = {
    [FORMAT_CL] = {"cl", FORMAT_C_SOURCE, true, LANGUAGE_OPENCL_C},
    [FORMAT_SPV] = {"spv", FORMAT_BINARY, true, LANGUAGE_NONE},
    [FORMAT_CLBIN] = {"clbin", FORMAT_BINARY, false, LANGUAGE_NONE},
    {0},
};

/// With a probe for the types that its kernels seem to take, which usually saves a second build.
static anydsl_status_t build_with_probe(const struct code *code, const char *source,
                                        cl_program *handle)
{
    struct text types = {0};
    opencl_guess_probed_types(source, &types);
    const anydsl_status_t status = opencl_build_probe(code, source, &types, handle);
    text_free(&types);
    return status;
}

static anydsl_status_t build_source(const struct code *code, struct text *legal,
                                    struct opencl_program *program)
{
    opencl_legalize_source(code->data, legal);
    TRY(text_status(legal));
    TRY(build_with_probe(code, legal->data, &program->handle));
    if (!program->handle)
        TRY(opencl_build_source(code, legal->data, &program->handle));
    return opencl_read_signatures(code, legal->data, NULL, program);
}

static anydsl_status_t build_spirv(const struct code *code, struct spirv_module *module,
                                   struct text *legal, struct opencl_program *program)
{
    const struct opencl_device *device = code->device;
    if (!device->takes_spirv)
        return fail(ANYDSL_UNSUPPORTED, "this device does not take SPIR-V (.spv): use a .cl file");
    TRY(spirv_open(code->data, code->size, module));
    bool misplaces_a_bool = false;
    if (device->has_wide_bools)
        TRY(spirv_has_stored_bool(module, &misplaces_a_bool));
    if (misplaces_a_bool)
        return fail(ANYDSL_UNSUPPORTED,
                    "it has a bool in global memory or in a struct argument, where this driver "
                    "takes four bytes and the host one: use an 8-bit integer, or a .cl file");
    opencl_legalize_spirv(module, legal);
    TRY(opencl_build_spirv(code, legal, &program->handle));
    return opencl_read_signatures(code, "", module, program);
}

anydsl_status_t opencl_build_code(const struct code *code, struct opencl_program *program)
{
    TRY(opencl_check_compiler(code->device));
    struct text legal = {0};
    struct spirv_module module = {0};
    const anydsl_status_t status = code->format == &opencl_formats[FORMAT_SPV]
                                       ? build_spirv(code, &module, &legal, program)
                                       : build_source(code, &legal, program);
    spirv_close(&module);
    text_free(&legal);
    return status;
}

/// For a binary, PoCL compiles every kernel, each at a seventh of the cost of the whole build. Its
/// own cache makes a later build of the source take a twentieth.
static bool stays_source(const struct code *code, const struct opencl_program *program,
                         const struct format *wanted)
{
    enum { MAX_KERNELS_IN_VAIN = 4 };
    const struct opencl_device *device = code->device;
    const char *caches = environment_string("POCL_KERNEL_CACHE");
    const struct opencl_kernel *kernel = NULL;
    size_t count = 0;
    DL_COUNT(program->kernels, kernel, count);
    return code->format == &opencl_formats[FORMAT_CL] && device->is_pocl &&
           (!caches || caches[0] == '1') &&
           (wanted == code->format || (code->is_for_loading && count > MAX_KERNELS_IN_VAIN));
}

anydsl_status_t opencl_compile(const struct code *code, const char *target, struct text *binary,
                               const struct format **binary_format)
{
    (void)target;
    struct opencl_program program = {0};
    anydsl_status_t status = opencl_build_code(code, &program);
    if (status == ANYDSL_OK && stays_source(code, &program, *binary_format)) {
        *binary_format = code->format;
        text_append(binary, code->data, code->size);
        status = text_status(binary);
    } else if (status == ANYDSL_OK) {
        *binary_format = &opencl_formats[FORMAT_CLBIN];
        status = opencl_write_binary(&program, binary);
    }
    opencl_free_program(&program);
    return status;
}

// The environment variables that change what drivers make of a source.
// Each is the start of a name. One with "-" is left out, as it changes no code.
static const char *const variables[] = {
    // PoCL and Oclgrind
    "-POCL_CACHE_DIR", "-POCL_KERNEL_CACHE", "-POCL_DEBUG", "-POCL_MAX_PTHREAD_COUNT",
    "-POCL_CPU_MAX_CU_COUNT", "POCL_", "OCLGRIND_BUILD_OPTIONS", "OCLGRIND_INTERACTIVE",
    "OCLGRIND_PCH_DIR", "OCLGRIND_DISABLE_PCH",
    // AMD
    "AMD_OCL_", "AMD_COMGR_DRIVER_OPTIONS", "GPU_ENABLE_", "HSA_OVERRIDE_GFX_VERSION", "HSA_XNACK",
    // Intel
    "IGC_", "CL_CONFIG_", "NEOReadDebugKeys", "InjectApiBuildOptions", "InjectInternalBuildOptions",
    "NEO_Inject", "OverrideDefaultFP64Settings", "OCL_STRICT_CONFORMANCE",
    // Mesa and clvk
    "RUSTICL_", "CLC_DEBUG", "CLOVER_", "CLVK_",
    // NVIDIA, and any driver that runs clang
    "__NV_CL", "NVVM_", "CPATH", "C_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS", NULL};

static struct text at_load;

anydsl_status_t opencl_remember_environment(void)
{
    text_free(&at_load);
    environment_describe(variables, &at_load);
    return text_status(&at_load);
}

void opencl_identify_compiler(const struct format *format, const char *target,
                              struct text *identity)
{
    (void)format, (void)target;
    text_append_string(identity, "clbin 2\n");
    text_append_string(identity, opencl_wants_fast_math() ? "fast math\n" : "IEEE\n");
    const size_t start = identity->size;
    environment_describe(variables, identity);
    if (!identity->failed && strcmp(text_string(identity) + start, text_string(&at_load)) != 0)
        text_printf(identity, "at first:\n%s", text_string(&at_load));
}
