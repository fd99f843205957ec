#include "platforms/opencl/environment.h"

#include "base/environment.h"

#include <string.h>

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

void opencl_describe_environment(struct text *identity)
{
    const size_t start = identity->size;
    environment_describe(variables, identity);
    if (!identity->failed && strcmp(text_string(identity) + start, text_string(&at_load)) != 0)
        text_printf(identity, "at first:\n%s", text_string(&at_load));
}
