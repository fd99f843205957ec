// The target of a library that was compiled for this very processor is the machine's name followed
// by words of instruction-set features, as in "x86_64-32d83203-f02b0128". The name alone stands for
// the baseline that every such machine runs.
#include "base/environment.h"
#include "base/numbers.h"
#include "platforms/cpu/cpu.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

enum { EAX, EBX, ECX, EDX, FEATURE_WORDS = 6 };

/// Only the bits of instructions: the others change with microcode and virtual machines.
static void read_features(uint32_t *words)
{
    static const struct {
        unsigned leaf, subleaf, word, mask;
    } sources[FEATURE_WORDS] = {
        {1, 0, ECX, 0x32D83203},          // SSE3 to AVX, FMA, F16C
        {7, 0, EBX, 0xF02B0128},          // BMI, AVX2, AVX-512
        {7, 0, ECX, 0x00005F42},          // Later parts of AVX-512, GFNI
        {7, 0, EDX, 0x00800000},          // AVX-512 FP16
        {7, 1, EAX, 0x00000030},          // AVX-VNNI, BF16
        {0x80000001, 0, ECX, 0x00010860}, // LZCNT and AMD's own
    };
    for (size_t i = 0; i < FEATURE_WORDS; i++) {
        unsigned result[4] = {0};
        __get_cpuid_count(sources[i].leaf, sources[i].subleaf, &result[EAX], &result[EBX],
                          &result[ECX], &result[EDX]);
        words[i] = result[sources[i].word] & sources[i].mask;
    }
}

/// Asks the processor, because /proc/cpuinfo takes milliseconds on a large machine.
static void read_name(struct device_info *info)
{
    const unsigned first_name_leaf = 0x80000002;
    unsigned words[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __cpuid(first_name_leaf + i, words[4 * i], words[4 * i + 1], words[4 * i + 2],
                words[4 * i + 3]);
    char *name = (char *)words;
    name += strspn(name, " ");
    for (size_t length = strlen(name); length > 0 && name[length - 1] == ' '; length--)
        name[length - 1] = '\0';
    text_copy(info->name, sizeof info->name, *name ? name : "CPU");
}

static void add_features_by_name(struct command_line *line)
{
    // Bits of the words above. These are all that Valgrind runs.
    static const struct {
        const char *name;
        unsigned word, bit;
    } features[] = {
        {"sse3", 0, 0},    {"pclmul", 0, 1},  {"ssse3", 0, 9},   {"fma", 0, 12},
        {"cx16", 0, 13},   {"sse4.1", 0, 19}, {"sse4.2", 0, 20}, {"movbe", 0, 22},
        {"popcnt", 0, 23}, {"aes", 0, 25},    {"avx", 0, 28},    {"f16c", 0, 29},
        {"bmi", 1, 3},     {"avx2", 1, 5},    {"bmi2", 1, 8},    {"lzcnt", 5, 5},
    };
    uint32_t words[FEATURE_WORDS];
    read_features(words);
    command_line_add(line, sizeof(void *) == 8 ? "-march=x86-64" : "-march=pentium4");
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (words[features[i].word] >> features[i].bit & 1)
            command_line_add(line, "-m%s", features[i].name);
}
#else
enum { FEATURE_WORDS = 2 };

static void add_features_by_name(struct command_line *line)
{
    (void)line; // The baseline will do.
}

static void read_features(uint32_t *words)
{
    words[0] = (uint32_t)getauxval(AT_HWCAP);
    words[1] = (uint32_t)getauxval(AT_HWCAP2);
}

static void read_name(struct device_info *info)
{
    text_copy(info->name, sizeof info->name, "CPU");
}
#endif

void cpu_identify(uint32_t index, struct device_info *info)
{
    (void)index;
    read_name(info);
    struct utsname system;
    text_copy(info->target, sizeof info->target, uname(&system) == 0 ? system.machine : "unknown");
    uint32_t words[FEATURE_WORDS];
    read_features(words);
    for (size_t i = 0; i < FEATURE_WORDS; i++) {
        size_t length = strlen(info->target);
        snprintf(info->target + length, sizeof info->target - length, "-%x", words[i]);
    }
}

bool cpu_target_is_baseline(const char *target)
{
    return !strchr(target, '-');
}

void cpu_add_own_features(struct command_line *line)
{
    // Valgrind poses as an older processor, and the compiler runs outside it.
    const char *preloaded = environment_string("LD_PRELOAD");
    if (preloaded && strstr(preloaded, "vgpreload_core"))
        add_features_by_name(line);
    else
        command_line_add(line, "-march=native");
}

bool cpu_runs(const char *own, const struct format *format, const char *target)
{
    const size_t length = strcspn(own, "-");
    if (strcspn(target, "-") != length || strncmp(own, target, length) != 0)
        return false;
    if (!format)
        return cpu_target_is_baseline(target);
    char *has = (char *)own + length;
    char *needs = (char *)target + length;
    while (*has == '-' && *needs == '-') {
        unsigned long present = strtoul(has + 1, &has, 16);
        if (strtoul(needs + 1, &needs, 16) & ~present)
            return false;
    }
    return *needs == '\0';
}
