#include "base/numbers.h"
#include "platforms/cpu/cpu.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#define MAX_SHARED_BYTES (256 * MIB)

anydsl_status_t cpu_probe(uint32_t *count)
{
    *count = 1;
    return ANYDSL_OK;
}

/// Asks the processor, because /proc/cpuinfo takes milliseconds on a large machine.
static void read_name(struct device_info *info)
{
    text_copy(info->name, sizeof info->name, "CPU");
#if defined(__x86_64__) || defined(__i386__)
    const unsigned first_name_leaf = 0x80000002;
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __cpuid(first_name_leaf + i, words[4 * i], words[4 * i + 1], words[4 * i + 2],
                words[4 * i + 3]);
    char *name = (char *)words;
    name += strspn(name, " ");
    for (size_t length = strlen(name); length > 0 && name[length - 1] == ' '; length--)
        name[length - 1] = '\0';
    if (*name)
        text_copy(info->name, sizeof info->name, name);
#endif
}

anydsl_status_t cpu_describe(uint32_t index, struct device_info *info)
{
    (void)index;
    read_name(info);
    text_copy(info->target, sizeof info->target, "native");
    info->features = FEATURE_UNIFIED | FEATURE_FP64;
    for (int axis = 0; axis < 3; axis++)
        info->max_block[axis] = info->max_blocks[axis] = UINT32_MAX;
    info->max_block_items = UINT32_MAX;
    info->max_shared_bytes = MAX_SHARED_BYTES;
    struct sysinfo system;
    if (sysinfo(&system) == 0)
        info->memory_bytes = (uint64_t)system.totalram * system.mem_unit;
    return ANYDSL_OK;
}

anydsl_status_t cpu_open(uint32_t index, void **device)
{
    (void)index;
    *device = NULL;
    return ANYDSL_OK;
}

void cpu_identify_processor(struct text *identity)
{
    text_printf(identity, "%lx %lx", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
    struct utsname system;
    if (uname(&system) == 0)
        text_printf(identity, " %s", system.machine);
#if defined(__x86_64__) || defined(__i386__)
    // The model and the feature bits, but not the register that numbers this very core.
    enum { BASIC_LEAF = 1, EXTENDED_LEAF = 7 };
    unsigned basic[4] = {0};
    unsigned extended[4] = {0};
    __get_cpuid(BASIC_LEAF, &basic[0], &basic[1], &basic[2], &basic[3]);
    __get_cpuid_count(EXTENDED_LEAF, 0, &extended[0], &extended[1], &extended[2], &extended[3]);
    text_printf(identity, " %x %x %x %x %x %x", basic[0], basic[2], basic[3], extended[1],
                extended[2], extended[3]);
#endif
}
