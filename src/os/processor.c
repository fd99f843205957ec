#include "os/processor.h"

#include "os/file.h"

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
void processor_name(char *buffer, size_t capacity)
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
    snprintf(buffer, capacity, "%s", *name ? name : "CPU");
}

void processor_list_options(os_sink *sink, void *context)
{
    // Bits of the words above. These are all that Valgrind runs.
    static const struct {
        const char *name;
        unsigned word, bit;
    } features[] = {
        {"-msse3", 0, 0},    {"-mpclmul", 0, 1},  {"-mssse3", 0, 9},   {"-mfma", 0, 12},
        {"-mcx16", 0, 13},   {"-msse4.1", 0, 19}, {"-msse4.2", 0, 20}, {"-mmovbe", 0, 22},
        {"-mpopcnt", 0, 23}, {"-maes", 0, 25},    {"-mavx", 0, 28},    {"-mf16c", 0, 29},
        {"-mbmi", 1, 3},     {"-mavx2", 1, 5},    {"-mbmi2", 1, 8},    {"-mlzcnt", 5, 5},
    };
    uint32_t words[FEATURE_WORDS];
    read_features(words);
    const char *baseline = sizeof(void *) == 8 ? "-march=x86-64" : "-march=pentium4";
    sink(context, baseline, strlen(baseline) + 1);
    for (size_t i = 0; i < sizeof features / sizeof *features; i++)
        if (words[features[i].word] >> features[i].bit & 1)
            sink(context, features[i].name, strlen(features[i].name) + 1);
}
#else
#include <sys/auxv.h>

enum { FEATURE_WORDS = 2 };

void processor_list_options(os_sink *sink, void *context)
{
    (void)sink, (void)context; // The baseline will do.
}

static void read_features(uint32_t *words)
{
    words[0] = (uint32_t)getauxval(AT_HWCAP);
#ifdef __aarch64__
    words[0] &= ~(uint32_t)(HWCAP_EVTSTRM | HWCAP_CPUID); // These are the kernel's choice.
#endif
    words[1] = (uint32_t)getauxval(AT_HWCAP2);
}

static void read_model(void *model, const void *digits, size_t size)
{
    char text[32];
    snprintf(text, sizeof text, "%.*s", (int)size, (const char *)digits);
    *(unsigned long *)model = strtoul(text, NULL, 16);
}

/// ARM's processors have numbers for names. Tuning results are kept apart by them.
void processor_name(char *buffer, size_t capacity)
{
    unsigned long model = 0;
    os_file_read("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", FILE_OF_ANYONE,
                 SIZE_MAX, read_model, &model);
    if (model != 0)
        snprintf(buffer, capacity, "ARM CPU (implementer %#lx, part %#lx)", model >> 24 & 0xFF,
                 model >> 4 & 0xFFF);
    else
        snprintf(buffer, capacity, "CPU");
}
#endif

void processor_target(char *buffer, size_t capacity)
{
    os_machine_name(buffer, capacity);
    uint32_t words[FEATURE_WORDS];
    read_features(words);
    for (size_t i = 0; i < FEATURE_WORDS; i++) {
        size_t length = strlen(buffer);
        snprintf(buffer + length, capacity - length, "-%x", words[i]);
    }
}

size_t processor_fill_words(void *to, size_t size, const void *pattern)
{
#ifdef __x86_64__
    uint64_t word = 0;
    size_t count = size / sizeof word;
    memcpy(&word, pattern, sizeof word);
    __asm__ volatile("rep stosq" : "+D"(to), "+c"(count) : "a"(word) : "memory");
    return size - size % sizeof word;
#else
    (void)to, (void)size, (void)pattern;
    return 0;
#endif
}

bool processor_runs(const char *own, const char *target)
{
    const size_t length = strcspn(own, "-");
    if (strcspn(target, "-") != length || strncmp(own, target, length) != 0)
        return false;
    char *has = (char *)own + length;
    char *needs = (char *)target + length;
    while (*has == '-' && *needs == '-') {
        unsigned long present = strtoul(has + 1, &has, 16);
        if (strtoul(needs + 1, &needs, 16) & ~present)
            return false;
    }
    return *needs == '\0';
}
