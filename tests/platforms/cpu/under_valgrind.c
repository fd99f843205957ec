// Valgrind poses as a processor without AVX-512, and kernels must be compiled for that one. Run it
// without Valgrind first, so that the cache holds the real processor's code.
#include <anydsl_runtime.h>

#include <stdio.h>

enum { COUNT = 1024 };

static const char source[] =
    "int k(void *const *args, const anydsl_block_t *block) { float *x = *(float **)args[0];\n"
    "for (uint32_t i = 0; i < block->size[0]; i++) x[i] = x[i] > 0 ? x[i] * 2 : (float)i;\n"
    "return 0; }\n";

int main(void)
{
    static float values[COUNT];
    float *pointer = values;
    const anydsl_launch_t launch = {.file = "k.c",
                                    .name = "k",
                                    .grid = {COUNT, 1, 1},
                                    .block = {COUNT, 1, 1},
                                    .args = {.count = 1,
                                             .data = (void *[]){&pointer},
                                             .sizes = (uint32_t[]){sizeof pointer},
                                             .kinds = (uint8_t[]){ANYDSL_ARG_POINTER}}};
    if (anydsl_register_file("k.c", source, sizeof source) != ANYDSL_OK ||
        anydsl_enqueue_launch(ANYDSL_HOST, &launch) != ANYDSL_OK)
        puts(anydsl_last_error());
    anydsl_synchronize(ANYDSL_HOST);
    return values[COUNT - 1] != COUNT - 1;
}
