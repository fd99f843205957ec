#include "command_line.h"

#include "output.h"

#include <inttypes.h>
#include <stdarg.h>

#define MAX_SECONDS 1e9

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

uint64_t parse_count(const char *option, const char *text, uint64_t least, uint64_t most)
{
    uint64_t value = 0;
    if (!text_to_number(text, false, &value) || value < least || value > most)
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
    uint64_t value = 0;
    if (!text_to_number(text, true, &value))
        die_of_usage("%s takes a size such as 4096, 64K, 100M or 2G, not '%s'", option, text);
    return value;
}
