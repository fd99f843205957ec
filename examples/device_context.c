// Drives a made-up accelerator through a device context: it is powered for as long as the context
// lasts, and claimed for each operator. The operator, in scale.c, gets it as its last parameter.
#include "kernels/accelerator.h"

#include <anydsl_runtime.h>

#include <stdio.h>

static int32_t power_on(void *context)
{
    ((struct accelerator *)context)->powered = true;
    return puts("power on") < 0;
}

static int32_t claim(void *context)
{
    ((struct accelerator *)context)->claimed = true;
    return puts("  claim") < 0;
}

static int32_t give_up(void *context)
{
    ((struct accelerator *)context)->claimed = false;
    return puts("  give up") < 0;
}

static int32_t power_off(void *context)
{
    ((struct accelerator *)context)->powered = false;
    return puts("power off") < 0;
}

static void check(anydsl_status_t status)
{
    if (status != ANYDSL_OK) {
        fprintf(stderr, "%s\n", anydsl_last_error());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    struct accelerator accelerator = {0};
    const anydsl_context_t context = {
        .context = &accelerator,
        .activate = power_on,
        .open = claim,
        .close = give_up,
        .deactivate = power_off,
    };
    double data[] = {1, 2, 3};
    anydsl_value_t args[] = {{.p = data}, {.i = 3}, {.f = 2}};
    const int32_t codes[] = {ANYDSL_PACKED_HANDLE, ANYDSL_PACKED_INT, ANYDSL_PACKED_FLOAT};

    int32_t stream = 0;
    check(anydsl_create_stream(ANYDSL_HOST, &stream));
    check(anydsl_begin_context(stream, &context));
    check(anydsl_call_packed(stream, "scale.c", "scale", args, codes, 3, NULL, NULL));
    args[2].f = 5; // The first call has its own copy.
    check(anydsl_call_packed(stream, "scale.c", "scale", args, codes, 3, NULL, NULL));
    check(anydsl_end_context(stream));
    anydsl_synchronize(stream);
    check(anydsl_destroy_stream(stream));

    printf("%d jobs gave %g %g %g\n", accelerator.jobs, data[0], data[1], data[2]);
    const bool correct = accelerator.jobs == 2 && !accelerator.powered && data[2] == 30;
    return correct ? EXIT_SUCCESS : EXIT_FAILURE;
}
