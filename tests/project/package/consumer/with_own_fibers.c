// Succeeds if the project's own `anydsl_fibers_spawn` is linked, and not the runtime's.
#include <anydsl_runtime.h>

static void do_nothing(void *args, int32_t block, int32_t warp)
{
    (void)args, (void)block, (void)warp;
}

int main(void)
{
    int32_t mark = 0;
    anydsl_fibers_spawn(1, 2, 4, &mark, (void *)do_nothing);
    return mark != 7;
}
