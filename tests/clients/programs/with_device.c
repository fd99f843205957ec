// Usage: with_device VARIANT TEST COMMAND...
// Runs the command if there is a device for that variant of a compiled program, and else skips.
// It starts in the program's folder.
#include <anydsl_runtime.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77 };

static const struct {
    const char *variant;
    int32_t platform;
    const char *device;
} needs[] = {
    {"opencl", ANYDSL_OPENCL, "OpenCL"}, {"spirv", ANYDSL_OPENCL, "OpenCL"},
    {"cuda", ANYDSL_CUDA, "CUDA"},       {"nvvm", ANYDSL_CUDA, "CUDA"},
    {"amdgpu", ANYDSL_HSA, "HSA"},       {"levelzero", ANYDSL_LEVELZERO, "Level Zero"},
};

static bool takes_spirv(int32_t dev)
{
    // A device that takes the file fails later, over the kernel's name.
    anydsl_launch_t launch = {"../saxpy/saxpy_spirv.spv", "absent", .grid = {1, 1, 1},
                              .block = {1, 1, 1}};
    return anydsl_enqueue_launch(dev, &launch) != ANYDSL_UNSUPPORTED;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: with_device VARIANT TEST COMMAND...\n", stderr);
        return EXIT_FAILURE;
    }
    const char *variant = argv[1], *test = argv[2];
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++) {
        if (strcmp(variant, needs[i].variant) == 0 && anydsl_device_count(needs[i].platform) == 0) {
            printf("skipped %s: there is no %s device\n", test, needs[i].device);
            return EXIT_SKIPPED;
        }
    }
    if (strcmp(variant, "spirv") == 0 && !takes_spirv(ANYDSL_OPENCL)) {
        printf("skipped %s: OpenCL device 0 does not take SPIR-V\n", test);
        return EXIT_SKIPPED;
    }
    execvp(argv[3], argv + 3);
    perror(argv[3]);
    return EXIT_FAILURE;
}
