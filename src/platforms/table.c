// The one list of platforms.
#include "platforms/table.h"

#include "os/system.h"

extern const struct platform cpu_platform, cuda_platform, opencl_platform, hsa_platform,
    level_zero_platform;

const struct platform *platform_get(uint32_t number)
{
    static const struct platform *const platforms[PLATFORM_COUNT] = {
        [ANYDSL_HOST] = &cpu_platform,
#ifdef HAVE_CUDA
        [ANYDSL_CUDA] = &cuda_platform,
#endif
#ifdef HAVE_OPENCL
        [ANYDSL_OPENCL] = &opencl_platform, [ANYDSL_LEVELZERO] = &level_zero_platform,
#endif
#ifdef HAVE_HSA
        [ANYDSL_HSA] = &hsa_platform,
#endif
    };
    return platforms[number];
}

/// What is known of a platform even in a build that leaves it out.
static const struct {
    const char *name, *extensions;
} descriptions[PLATFORM_COUNT] = {
    [ANYDSL_HOST] = {"host", ".c .cpp .cc .cxx ." LIBRARY_EXTENSION},
    [ANYDSL_CUDA] = {"CUDA", ".cu .ptx .cubin .nvvm .cl"},
    [ANYDSL_OPENCL] = {"OpenCL", ".cl .spv"},
    [ANYDSL_HSA] = {"HSA", ".amdgpu .hsaco .gcn .cl"},
    [ANYDSL_PAL] = {"PAL", ""},
    [ANYDSL_LEVELZERO] = {"Level Zero", ".cl .spv"},
};

const char *platform_name(uint32_t number)
{
    return descriptions[number].name;
}

const char *platform_extensions(uint32_t number)
{
    return descriptions[number].extensions;
}
