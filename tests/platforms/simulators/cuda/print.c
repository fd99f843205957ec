// Kernels' printf. Its text stays in the context until one of the calls that the CUDA Programming
// Guide lists under "Formatted Output": a launch, a module's load or a cu*Synchronize. Neither a
// query nor the end of the process is among them.
#include "platforms/simulators/cuda/state.h"

#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

_Thread_local struct context *printing_context;

/// Takes the next value from a list in which each is aligned to its size.
static void take(const char **arguments, void *value, size_t size)
{
    *arguments = (const char *)align_up((uintptr_t)*arguments, size) + size;
    memcpy(value, *arguments - size, size);
}

static void convert(FILE *text, const char *conversion, const char **arguments)
{
    union {
        int narrow;
        long wide;
        double real;
    } value;
    if (strcmp(conversion, "%%") == 0) {
        fputc('%', text);
    } else if (strpbrk(conversion, "aAeEfgG")) {
        take(arguments, &value, sizeof value.real);
        fprintf(text, conversion, value.real);
    } else if (strpbrk(conversion, "lps")) {
        take(arguments, &value, sizeof value.wide);
        fprintf(text, conversion, value.wide);
    } else {
        take(arguments, &value, sizeof value.narrow);
        fprintf(text, conversion, value.narrow);
    }
}

void print_from_kernel(const char *format, const char *arguments)
{
    sim_lock();
    struct printed *printed = &printing_context->printed;
    if (!printed->file && !(printed->file = open_memstream(&printed->text, &printed->size)))
        abort();
    while (*format) {
        if (*format != '%') {
            fputc(*format++, printed->file);
            continue;
        }
        char conversion[32];
        snprintf(conversion, sizeof conversion, "%.*s",
                 2 + (int)strspn(format + 1, "#-+ .0123456789hl"), format);
        format += strlen(conversion);
        convert(printed->file, conversion, &arguments);
    }
    sim_unlock();
}

void print_flush(struct context *context)
{
    struct printed *printed = &context->printed;
    if (!printed->file)
        return;
    fclose(printed->file);
    fwrite(printed->text, 1, printed->size, stdout);
    free(printed->text);
    *printed = (struct printed){0};
}
