// Runs y += a * x on every device, checks the result, and prints the kernel's time between two
// events. The kernel files lie beside the executable.
#include <anydsl_runtime.h>

#include <inttypes.h>
#include <stdio.h>

enum { ITEMS = 1 << 20, BLOCK_ITEMS = 256, BYTES = ITEMS * sizeof(float), FACTOR = 3 };

static const struct {
    const char *name, *kernel_file;
} platforms[] = {
    [ANYDSL_HOST] = {"CPU", "saxpy.c"},
    [ANYDSL_CUDA] = {"CUDA", "saxpy.cu"},
    [ANYDSL_OPENCL] = {"OpenCL", "saxpy.cl"},
    [ANYDSL_HSA] = {"HSA", "saxpy.amdgpu"},
};

static float host_x[ITEMS], host_y[ITEMS];

static anydsl_status_t launch_saxpy(int32_t dev, const char *file, float a, float *x, float *y)
{
    anydsl_launch_t launch = {
        .file = file,
        .name = "saxpy",
        .grid = {ITEMS, 1, 1},
        .block = {BLOCK_ITEMS, 1, 1},
        .args.count = 3,
        .args.data = (void *[]){&a, &x, &y},
        .args.sizes = (uint32_t[]){sizeof a, sizeof x, sizeof y},
        .args.kinds = (uint8_t[]){ANYDSL_KIND_OF(a), ANYDSL_KIND_OF(x), ANYDSL_KIND_OF(y)},
    };
    return anydsl_enqueue_launch(dev, &launch);
}

static anydsl_status_t time_saxpy(int32_t dev, const char *file, void *x, void *y,
                                  uint64_t *time_us)
{
    // The first launch builds the kernel. With a = 0 it changes nothing.
    anydsl_status_t status = launch_saxpy(dev, file, 0, x, y);
    if (status != ANYDSL_OK)
        return status;

    anydsl_event_t start = anydsl_create_event(dev), end = anydsl_create_event(dev);
    anydsl_record_event(dev, start);
    status = launch_saxpy(dev, file, FACTOR, x, y);
    anydsl_record_event(dev, end);
    anydsl_sync_event(dev, end);
    *time_us = anydsl_query_us_event(dev, start, end);
    anydsl_destroy_event(dev, start);
    anydsl_destroy_event(dev, end);
    return status;
}

static bool run_on(int32_t dev, const char *file)
{
    for (int i = 0; i < ITEMS; i++) {
        host_x[i] = (float)i;
        host_y[i] = 1;
    }
    void *x = anydsl_alloc(dev, BYTES), *y = anydsl_alloc(dev, BYTES);
    anydsl_copy(ANYDSL_HOST, host_x, 0, dev, x, 0, BYTES);
    anydsl_copy(ANYDSL_HOST, host_y, 0, dev, y, 0, BYTES);
    uint64_t time_us = 0;
    anydsl_status_t status = time_saxpy(dev, file, x, y, &time_us);
    anydsl_copy(dev, y, 0, ANYDSL_HOST, host_y, 0, BYTES);
    anydsl_release(dev, x);
    anydsl_release(dev, y);
    if (status != ANYDSL_OK) {
        printf("FAILED: %s\n", anydsl_last_error());
        return false;
    }

    // Whole numbers below 2^24 are exact in a float.
    for (int i = 0; i < ITEMS; i++) {
        if (host_y[i] != (float)(FACTOR * i + 1)) {
            printf("FAILED: y[%d] is %g\n", i, host_y[i]);
            return false;
        }
    }
    printf("%d results correct, kernel time %" PRIu64 " us\n", ITEMS, time_us);
    return true;
}

int main(void)
{
    bool passed = true;
    for (int32_t platform = ANYDSL_HOST; platform <= ANYDSL_HSA; platform++) {
        int32_t count = anydsl_device_count(platform);
        if (count == 0)
            printf("%s: no devices\n", platforms[platform].name);
        for (int32_t index = 0; index < count; index++) {
            int32_t dev = ANYDSL_DEVICE(platform, index);
            // A device that cannot be opened has no features.
            if (!anydsl_device_check_feature_support(dev, "event")) {
                printf("%s %d: not usable\n", platforms[platform].name, index);
                continue;
            }
            printf("%s %d (%s): ", platforms[platform].name, index, anydsl_device_name(dev));
            passed &= run_on(dev, platforms[platform].kernel_file);
        }
    }
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
