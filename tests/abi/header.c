// Compiled as strict C11 and as C++11. It pins the values that compiled programs have built in.
#include <anydsl_runtime.h>

#include <assert.h>

#ifdef __cplusplus
// This conflicts with the header unless that gives the calls C linkage.
extern "C" void anydsl_info(void);
#endif

static_assert(ANYDSL_HOST == 0 && ANYDSL_CUDA == 1 && ANYDSL_OPENCL == 2 && ANYDSL_HSA == 3 &&
                  ANYDSL_PAL == 4 && ANYDSL_LEVELZERO == 5,
              "the platforms are numbered as in AnyDSL");
static_assert(ANYDSL_DEVICE(ANYDSL_OPENCL, 1 + 2) == 0x32, "an id is platform | index << 4");
static_assert(ANYDSL_ARG_VALUE == 0 && ANYDSL_ARG_POINTER == 1 && ANYDSL_ARG_STRUCT == 2,
              "the argument kinds are numbered as in AnyDSL");
static_assert(ANYDSL_OK == 0 && ANYDSL_TIMEOUT == 10 && ANYDSL_IO_ERROR == 14,
              "new statuses go at the end");
static_assert(sizeof(anydsl_event_t) == 8, "an event is 64 bits");
static_assert(offsetof(Closure, fn) == 0 && sizeof(Closure) <= 16, "a closure is two words");
static_assert(offsetof(anydsl_block_t, size) == 12 && offsetof(anydsl_block_t, count) == 24,
              "CPU kernels may declare the block themselves");
