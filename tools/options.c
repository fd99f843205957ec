#include "support.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <strings.h>

enum { BITS_PER_UNIT = 10 };
#define MAX_SECONDS 1e9

const char *const platform_names[PLATFORM_COUNT] = {[ANYDSL_HOST] = "host",
                                                    [ANYDSL_CUDA] = "cuda",
                                                    [ANYDSL_OPENCL] = "opencl",
                                                    [ANYDSL_HSA] = "hsa"};

void die_of_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("anydsl: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs(" (see --help)\n", stderr);
    va_end(arguments);
    quick_exit(EXIT_USAGE);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options,
                const char *help)
{
    const int option = getopt_long(argc, argv, letters, options, NULL);
    if (option == ':')
        die_of_usage("%s needs a value", argv[optind - 1]);
    if (option == '?' && optopt != 0 && strncmp(argv[optind - 1], "--", 2) != 0)
        die_of_usage("unknown option '-%c'", optopt);
    if (option == '?')
        die_of_usage("unknown option '%s'", argv[optind - 1]);
    if (option == 'h') {
        fputs(help, stdout);
        close_output(stdout, "standard output");
        quick_exit(EXIT_SUCCESS);
    }
    return option;
}

static bool read_digits(const char *text, uint64_t *value, char **end)
{
    errno = 0;
    *value = strtoull(text, end, 10);
    return isdigit((unsigned char)text[0]) && errno == 0;
}

uint64_t parse_count(const char *option, const char *text, uint64_t least, uint64_t most)
{
    uint64_t value = 0;
    char *end = NULL;
    if (!read_digits(text, &value, &end) || *end || value < least || value > most)
        die_of_usage("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                     least, most, text);
    return value;
}

double parse_seconds(const char *option, const char *text)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end || !(seconds > 0 && seconds <= MAX_SECONDS))
        die_of_usage("%s takes a positive number of seconds, not '%s'", option, text);
    return seconds;
}

uint64_t parse_size(const char *option, const char *text)
{
    static const char units[] = "KMG";
    uint64_t value = 0;
    char *end = NULL;
    const bool is_number = read_digits(text, &value, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    const long shift = unit ? BITS_PER_UNIT * (unit - units + 1) : 0;
    if (!is_number || end[unit != NULL] || value > UINT64_MAX >> shift)
        die_of_usage("%s takes a size such as 4096, 64K, 100M or 2G, not '%s'", option, text);
    return value << shift;
}

int32_t parse_device(const char *text)
{
    if (isdigit((unsigned char)text[0])) {
        const int32_t id = (int32_t)parse_count("--device", text, 0,
                                                ANYDSL_DEVICE(PLATFORM_COUNT, MAX_DEVICE_INDEX));
        if (platform_of_device(id) < PLATFORM_COUNT)
            return id;
    }
    if (strcasecmp(text, "cpu") == 0)
        return ANYDSL_HOST;
    const size_t length = strcspn(text, ":");
    for (int32_t platform = 0; platform < PLATFORM_COUNT; platform++) {
        const char *name = platform_names[platform];
        if (length != strlen(name) || strncasecmp(text, name, length) != 0)
            continue;
        const uint64_t index =
            text[length] ? parse_count("a device's index", text + length + 1, 0, MAX_DEVICE_INDEX)
                         : 0;
        return ANYDSL_DEVICE(platform, (int32_t)index);
    }
    die_of_usage("'%s' names no device: write host, cuda, opencl or hsa, with :INDEX if need be",
                 text);
}
