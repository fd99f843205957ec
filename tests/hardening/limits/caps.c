#include "hardening/limits/caps.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MEBIBYTE_SHIFT = 20, MEMORY_MIB = 1536, CPU_SECONDS = 20 };

static void cap(int resource, uint64_t value)
{
    ck_assert_int_eq(setrlimit(resource, &(struct rlimit){value, value}), 0);
}

static void set_caps(void)
{
    // Each thread takes address space for its stack and its heap.
    setenv("ANYDSL_NUM_THREADS", "2", 1);
    cap(RLIMIT_AS, (uint64_t)MEMORY_MIB << MEBIBYTE_SHIFT);
    cap(RLIMIT_CPU, CPU_SECONDS);
    capture_errors();
}

TCase *add_capped_case(Suite *suite, const char *name)
{
    TCase *test_case = add_case(suite, name);
    tcase_add_checked_fixture(test_case, set_caps, NULL);
    return test_case;
}

void allow_only(uint64_t mebibytes)
{
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(pages, sizeof pages, file) && fclose(file) == 0);
    const uint64_t mapped = strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
    cap(RLIMIT_AS, mapped + (mebibytes << MEBIBYTE_SHIFT));
}
