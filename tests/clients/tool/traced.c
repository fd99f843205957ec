// A program to trace: three launches of one kernel and one of another, on two streams, and then one
// launch from a saved artifact if its path is given.
#include <anydsl_runtime.h>

#include <stdio.h>

static int32_t nothing(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return 0;
}

static void launch(int32_t stream, const char *file, const char *name)
{
    static const uint32_t one[3] = {1, 1, 1};
    anydsl_launch_kernel(stream, file, name, one, one, NULL, NULL, NULL, NULL, NULL, 0);
}

int main(int argc, char **argv)
{
    int32_t stream = 0;
    if (anydsl_register_kernel("k.c", "often", nothing) != ANYDSL_OK ||
        anydsl_register_kernel("k.c", "a<b&\"c", nothing) != ANYDSL_OK ||
        anydsl_create_stream(ANYDSL_HOST, &stream) != ANYDSL_OK)
        return EXIT_FAILURE;
    for (int i = 0; i < 3; i++)
        launch(ANYDSL_HOST, "k.c", "often");
    launch(stream, "k.c", "a<b&\"c");
    if (argc > 1)
        launch(stream, argv[1], "work");
    anydsl_synchronize(ANYDSL_HOST);
    puts("the program's own output");
    return EXIT_SUCCESS;
}
