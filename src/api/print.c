// Printing for compiled programs. It goes through `stdout`, and so keeps its order with the
// program's own output; a failed write shows in `ferror(stdout)`.
#include "api/report.h"
#include "os/libc.h"

#include <inttypes.h>
#include <stdio.h>

// The AnyDSL compiler leaves garbage above a narrow argument, where clang expects an extended
// value and so removes any mask. A trip through a volatile keeps only the low bits.

void anydsl_print_i16(int16_t value)
{
    volatile int16_t narrow = value;
    printf("%" PRId16, narrow);
}

void anydsl_print_u16(uint16_t value)
{
    volatile uint16_t narrow = value;
    printf("%" PRIu16, narrow);
}

void anydsl_print_char(char value)
{
    volatile unsigned char narrow = (unsigned char)value;
    putchar(narrow);
}

void anydsl_print_i32(int32_t value)
{
    printf("%" PRId32, value);
}

void anydsl_print_u32(uint32_t value)
{
    printf("%" PRIu32, value);
}

void anydsl_print_i64(int64_t value)
{
    printf("%" PRId64, value);
}

void anydsl_print_u64(uint64_t value)
{
    printf("%" PRIu64, value);
}

static anydsl_status_t print_real(double value)
{
    return os_print_real(value) == 0 ? ANYDSL_OK : fail_memory();
}

void anydsl_print_f32(float value)
{
    report(__func__, NO_DEVICE, print_real(value));
}

void anydsl_print_f64(double value)
{
    report(__func__, NO_DEVICE, print_real(value));
}

void anydsl_print_string(char *text)
{
    if (text)
        fputs(text, stdout);
    else
        report(__func__, NO_DEVICE, fail(ANYDSL_INVALID_ARGUMENT, "the string is NULL"));
}

void anydsl_print_flush(void)
{
    fflush(stdout);
}
