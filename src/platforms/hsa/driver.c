#include "platforms/hsa/driver.h"

#include "base/library.h"
#include "base/numbers.h"
#include "os/clock.h"
#include "os/file.h"

#define FIRST_PAUSE_NS (20 * NS_PER_US)
#define LONGEST_PAUSE_NS NS_PER_MS

struct rocr_functions rocr;

static const struct library_symbol symbols[] = {
#define DESCRIBE(name) {"hsa_" #name, offsetof(struct rocr_functions, name), false},
    ROCR_FUNCTIONS(DESCRIBE)
#undef DESCRIBE
        {"hsa_amd_vmem_get_access", offsetof(struct rocr_functions, amd_vmem_get_access), true},
};

anydsl_status_t rocr_start(void)
{
    static const char *const names[] = {"libhsa-runtime64.so.1",
                                        "/opt/rocm/lib/libhsa-runtime64.so.1", NULL};
    TRY(library_load(names, symbols, COUNT_OF(symbols), &rocr));

    hsa_status_t result = rocr.init();
    if (result == HSA_STATUS_SUCCESS)
        return ANYDSL_OK;
    // ROCr says "out of resources" when it cannot reach the kernel driver.
    const int error = os_file_access("/dev/kfd", FILE_READABLE | FILE_WRITABLE);
    if (result == HSA_STATUS_ERROR_OUT_OF_RESOURCES && error != 0)
        return fail(ANYDSL_NO_DEVICE, "cannot open /dev/kfd: %s",
                    error == ENOENT ? "there is no AMD GPU, or its amdgpu driver is not loaded"
                                    : "the user needs access to it, usually as a member of the "
                                      "group 'render'");
    // No other function may be called now, not even for the words of this result.
    return fail(ANYDSL_DRIVER_ERROR, "hsa_init failed with 0x%x", (unsigned)result);
}

void rocr_back_off(uint64_t *pause_ns)
{
    *pause_ns = min_u64(max_u64(2 * *pause_ns, FIRST_PAUSE_NS), LONGEST_PAUSE_NS);
    sleep_ns(*pause_ns);
}

const char *rocr_explain(hsa_status_t result)
{
    const char *words = NULL;
    bool known = rocr.status_string(result, &words) == HSA_STATUS_SUCCESS && words;
    return known ? words : "unknown error";
}

static anydsl_status_t translate(hsa_status_t result)
{
    switch (result) {
    case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
    case HSA_STATUS_ERROR_INVALID_ALLOCATION: // Larger than the pool.
        return ANYDSL_OUT_OF_MEMORY;
    case HSA_STATUS_ERROR_INVALID_CODE_OBJECT:
    case HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS:
    case HSA_STATUS_ERROR_INVALID_ISA:
    case HSA_STATUS_ERROR_INVALID_ISA_NAME:
    case HSA_STATUS_ERROR_INVALID_SYMBOL_NAME:
    case HSA_STATUS_ERROR_VARIABLE_UNDEFINED:
        return ANYDSL_INVALID_ARTIFACT;
    default:
        return ANYDSL_DRIVER_ERROR;
    }
}

anydsl_status_t rocr_fail(const char *function, hsa_status_t result)
{
    return fail(translate(result), "%s failed with 0x%x: %s", function, (unsigned)result,
                rocr_explain(result));
}
