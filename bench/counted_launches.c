// Warm launches for count-instructions, against the driver that does nothing. It is built once for
// each platform, with that platform's folder on the include path.
#include "kernel.h"

#include <stdio.h>

enum { LAUNCHES = 20000 };

/// Counting starts anew each time this is entered.
static void launch_all(void *data)
{
    for (int i = 0; i < LAUNCHES; i++)
        launch_add(GPU, KERNEL_FILE, data);
}

int main(void)
{
    // A real file with a relative name, as AnyDSL's programs have.
    FILE *file = fopen(KERNEL_FILE, "wx");
    if (!file || fputs(kernel_source, file) < 0 || fclose(file) != 0) {
        perror(KERNEL_FILE);
        return EXIT_FAILURE;
    }
    void *data = anydsl_alloc(GPU, sizeof(uint32_t));
    void (*volatile not_inlined)(void *) = launch_all;
    not_inlined(data);
    not_inlined(data);
    printf("%d\n", LAUNCHES);
    return EXIT_SUCCESS;
}
