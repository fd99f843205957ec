#include "platforms/platform.h"

extern const struct platform cpu_platform, cuda_platform, opencl_platform, hsa_platform;

const struct platform *platform_get(uint32_t number)
{
    static const struct platform *const platforms[PLATFORM_COUNT] = {
        [ANYDSL_HOST] = &cpu_platform,
#ifdef HAVE_CUDA
        [ANYDSL_CUDA] = &cuda_platform,
#endif
#ifdef HAVE_OPENCL
        [ANYDSL_OPENCL] = &opencl_platform,
#endif
#ifdef HAVE_HSA
        [ANYDSL_HSA] = &hsa_platform,
#endif
    };
    return platforms[number];
}

const char *platform_name(uint32_t number)
{
    static const char *const names[PLATFORM_COUNT] = {"host", "CUDA", "OpenCL",
                                                      "HSA",  "PAL",  "Level Zero"};
    return names[number];
}
