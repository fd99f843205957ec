#include "platforms/cuda/driver.h"

#include "base/library.h"
#include "base/numbers.h"

#include <stdatomic.h>

// Results that the headers of older toolkits lack.
enum { ERROR_CONTAINED = 226, ERROR_TENSOR_MEMORY_LEAK = 721 };

struct cuda_driver cu;

static atomic_int driver_version; // 1000 * major + 10 * minor

#define CUDA_SYMBOL(name, suffix, version, optional)                                               \
    {"cu" #name suffix, offsetof(struct cuda_driver, name), optional},

anydsl_status_t cuda_driver_start(void)
{
    static const char *const names[] = {CUDA_DRIVER_FILE, NULL};
    static const struct library_symbol symbols[] = {CUDA_FUNCTIONS(CUDA_SYMBOL)};
    TRY(library_load(names, symbols, COUNT_OF(symbols), &cu));

    CUresult result = cu.Init(0);
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return fail(ANYDSL_NO_DEVICE,
                    CUDA_DRIVER_FILE " is the toolkit's link stub, not the driver: "
                                     "take its folder off the library path");
    TRY(cuda_check(result, "cuInit"));
    int version = 0;
    TRY(CU(DriverGetVersion, &version));
    driver_version = version;
    return ANYDSL_OK;
}

int cuda_driver_major(void)
{
    return driver_version / 1000;
}

int cuda_driver_minor(void)
{
    return driver_version % 1000 / 10;
}

static anydsl_status_t status_of(CUresult result)
{
    switch ((int)result) {
    // After these, every call in the context fails.
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE:
    case ERROR_CONTAINED:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case ERROR_TENSOR_MEMORY_LEAK:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_EXTERNAL_DEVICE:
        return ANYDSL_DEVICE_LOST;
    case CUDA_ERROR_OUT_OF_MEMORY:
        return ANYDSL_OUT_OF_MEMORY;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        return ANYDSL_INVALID_ARGUMENT;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
        return ANYDSL_NO_DEVICE;
    case CUDA_ERROR_INVALID_PTX:
        return ANYDSL_COMPILE_FAILED;
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return ANYDSL_INVALID_ARTIFACT;
    case CUDA_ERROR_NOT_FOUND:
    case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
        return ANYDSL_NOT_FOUND;
    case CUDA_ERROR_NOT_SUPPORTED:
        return ANYDSL_UNSUPPORTED;
    default:
        return ANYDSL_DRIVER_ERROR;
    }
}

anydsl_status_t cuda_fail(CUresult result, const char *function)
{
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT)
        return fail(status_of(result),
                    "%s cannot use the NULL stream while a blocking stream is captured: capture a "
                    "non-blocking one, or queue this on one from anydsl_create_stream",
                    function);
    const char *name = NULL;
    const char *text = NULL;
    if (cu.GetErrorName(result, &name) != CUDA_SUCCESS ||
        cu.GetErrorString(result, &text) != CUDA_SUCCESS || !name || !text)
        return fail(status_of(result), "%s gave error %d", function, (int)result);
    return fail(status_of(result), "%s gave %s (%d): %s", function, name, (int)result, text);
}
