// Builds one OpenCL C source with flags on every device that takes it, prints what its kernel
// declares, launches it with a block of the runtime's choice, and unloads it.
#include <anydsl_runtime.h>

#include <stdio.h>
#include <string.h>

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(int32_t) };

static const char text[] = "kernel void ramp(global int *out, int first)\n"
                           "{\n"
                           "    out[get_global_id(0)] = first + STEP * get_global_id(0);\n"
                           "}\n";

static void must(anydsl_status_t status)
{
    if (status != ANYDSL_OK) {
        printf("FAILED: %s\n", anydsl_last_error());
        exit(EXIT_FAILURE);
    }
}

static bool run_on(int32_t dev)
{
    const anydsl_source_t source = {"ramp.cl", text, strlen(text), .flags = "-DSTEP=2"};
    anydsl_module_t module = 0;
    anydsl_function_t ramp = 0;
    anydsl_function_info_t info;
    must(anydsl_load_module(dev, &source, &module));
    must(anydsl_get_function(module, "ramp", &ramp));
    must(anydsl_describe_function(ramp, &info));
    printf("%s: %s takes %u arguments, and suggests blocks of %u\n", anydsl_device_name(dev),
           info.name, info.num_parameters, info.suggested_block_items);

    // The kernel declares its parameters, so the arguments need no sizes or kinds.
    int32_t *out = anydsl_alloc(dev, BYTES), first = 1;
    const anydsl_args_t args = {.data = (void *[]){&out, &first}, .count = 2};
    must(anydsl_enqueue_function(dev, ramp, (uint32_t[]){ITEMS, 1, 1}, NULL, 0, &args));
    must(anydsl_unload_module(module)); // The queued launch still runs.

    int32_t result[ITEMS];
    anydsl_copy(dev, out, 0, ANYDSL_HOST, result, 0, BYTES);
    anydsl_release(dev, out);
    for (int32_t i = 0; i < ITEMS; i++) {
        if (result[i] != first + 2 * i) {
            printf("FAILED: out[%d] is %d\n", i, result[i]);
            return false;
        }
    }
    return true;
}

int main(void)
{
    bool passed = true;
    int tried = 0;
    for (int32_t platform = ANYDSL_CUDA; platform <= ANYDSL_HSA; platform++) {
        for (int32_t index = 0; index < anydsl_device_count(platform); index++) {
            const int32_t dev = ANYDSL_DEVICE(platform, index);
            // A device that cannot be opened has no features.
            if (anydsl_device_check_feature_support(dev, "event")) {
                passed &= run_on(dev);
                tried++;
            }
        }
    }
    if (tried == 0)
        puts("skipped modules: there is no OpenCL, CUDA or HSA device");
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
