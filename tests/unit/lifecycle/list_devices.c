// Lists the devices, tries the first of OpenCL, and then uses the host.
#include <anydsl_runtime.h>

#include <stdio.h>

static void print_error(anydsl_status_t status, const char *message, void *user)
{
    (void)user;
    if (status == ANYDSL_NO_DEVICE)
        puts(message);
}

int main(void)
{
    anydsl_set_error_handler(print_error, NULL);
    anydsl_info();
    void *buffer = anydsl_alloc(ANYDSL_OPENCL, 4);
    printf("%d OpenCL devices\n", anydsl_device_count(ANYDSL_OPENCL));

    int *value = anydsl_alloc(ANYDSL_HOST, sizeof *value), one = 1;
    anydsl_copy(ANYDSL_HOST, &one, 0, ANYDSL_HOST, value, 0, sizeof one);
    if (*value == one)
        puts("the host works");
    anydsl_release(ANYDSL_HOST, value);
    return buffer ? EXIT_FAILURE : EXIT_SUCCESS;
}
