// Kernels in a shared library, built against the public header.
#include <anydsl_runtime.h>

int32_t store_answer(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    **(uint32_t **)args[0] = 42;
    return 0;
}

const int32_t not_a_function = 1;
