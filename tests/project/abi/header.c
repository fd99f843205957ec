// Compiled as strict C11 and as C++11. It pins what compiled programs have built in, and abidiff
// cannot see because no call's signature has it.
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
static_assert(ANYDSL_READ == 1 && ANYDSL_WRITE == 2 && ANYDSL_ANYWHERE == 4,
              "the access modes keep their bits");
static_assert(ANYDSL_PACKED_INT == 0 && ANYDSL_PACKED_FLOAT == 2 && ANYDSL_PACKED_HANDLE == 3 &&
                  ANYDSL_PACKED_NULL == 4 && ANYDSL_PACKED_DTYPE == 5 &&
                  ANYDSL_PACKED_DEVICE == 6 && ANYDSL_PACKED_TENSOR == 7 &&
                  ANYDSL_PACKED_STRING == 11 && ANYDSL_PACKED_BYTES == 12 &&
                  ANYDSL_PACKED_BOOL == 15,
              "the type codes are TVM's");
static_assert(offsetof(anydsl_bytes_t, data) == 0 && sizeof(anydsl_bytes_t) == 2 * sizeof(size_t),
              "bytes are laid out as TVM's");
static_assert(sizeof(anydsl_event_t) == 8, "an event is 64 bits");
static_assert(offsetof(Closure, fn) == 0 && sizeof(Closure) <= 16, "a closure is two words");
static_assert(offsetof(anydsl_block_t, size) == 12 && offsetof(anydsl_block_t, count) == 24,
              "CPU kernels may declare the block themselves");
