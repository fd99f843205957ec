// Times the quickstart's kernel through the C++ types.
#include <anydsl_runtime.h>

#include <stdio.h>
#include <string.h>

#ifndef AnyDSL_runtime_API
#error "anydsl_runtime.h did not find anydsl_runtime_config.h"
#endif

enum { ITEMS = 1 << 20, BLOCK_ITEMS = 256 };

static bool run_on(anydsl::Platform platform, const char *name, const char *file)
{
    anydsl::Stream stream(platform, 0);
    if (stream.status() != ANYDSL_OK)
        return printf("%s: no devices\n", name) > 0;
    anydsl::Array<float> host(ITEMS), x(stream, ITEMS), y(stream, ITEMS);
    for (float &item : host)
        item = 2;
    anydsl::copy_async(host, x);
    anydsl::copy_async(host, y);

    float factor = 3, *x_data = x.data(), *y_data = y.data();
    void *data[] = {&factor, &x_data, &y_data};
    const uint32_t sizes[] = {sizeof factor, sizeof x_data, sizeof y_data};
    const uint8_t kinds[] = {ANYDSL_ARG_VALUE, ANYDSL_ARG_POINTER, ANYDSL_ARG_POINTER};
    const uint32_t grid[] = {ITEMS, 1, 1}, block[] = {BLOCK_ITEMS, 1, 1};
    anydsl::Event start(stream), end(stream);
    start.record();
    anydsl_launch_kernel(stream.id(), file, "saxpy", grid, block, data, sizes, sizes, sizes, kinds,
                         3);
    end.record();
    anydsl::copy(y, host);
    end.wait();

    for (float item : host) {
        if (item != 8)
            return false;
    }
    printf("%s: correct, kernel time %f ms\n", name, anydsl::Event::elapsedTimeMS(start, end));
    return true;
}

int main()
{
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", ANYDSL_RUNTIME_VERSION_MAJOR,
             ANYDSL_RUNTIME_VERSION_MINOR, ANYDSL_RUNTIME_VERSION_PATCH);
    return strcmp(version, PACKAGE_VERSION) != 0 ||
           !run_on(anydsl::Platform::Host, "CPU", "saxpy.c") ||
           !run_on(anydsl::Platform::OpenCL, "OpenCL", "saxpy.cl");
}
