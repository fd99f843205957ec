#include "command_line.h"
#include "output.h"
#include "subcommands.h"

static const char help[] =
    "Usage: anydsl COMMAND [OPTION...]\n"
    "\n"
    "  info      list the devices, with their features and limits\n"
    "  bench     time launches, events, waits, allocations and copies\n"
    "  compile   compile a kernel file to an artifact, or save a program for the JIT\n"
    "  cache     show, prune or clear the kernel cache\n"
    "  trace     run a program and show where its device time goes\n"
    "  tune      find the fastest variant of a kernel\n"
    "\n"
    "  -h, --help   this text; after a command, that command's\n"
    "  --version    the version\n"
    "\n"
    "The exit status is 0 on success, 1 on failure and 2 for a mistake in the command line.\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"info", run_info},
    {"bench", run_bench},
    {"compile", run_compile},
    {"cache", run_cache},
    {"trace", run_trace},
    {"tune", run_tune},
    {"tune-worker", run_tune_worker},
};

static void die_of_runtime_error(anydsl_status_t status, const char *message, void *user)
{
    (void)message, (void)user;
    must(status);
}

static void *allocate_for_json(size_t size)
{
    return allocate(1, size);
}

static int dispatch(int argc, char **argv)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}, {0}};
    if (next_option(argc, argv, "+:h", options, help) == 'V') {
        puts("anydsl " RUNTIME_VERSION);
        return EXIT_SUCCESS;
    }
    const int first = optind;
    if (first >= argc) {
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    optind = 0; // Makes getopt_long start afresh.
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[first], commands[i].name) == 0)
            return commands[i].run(argc - first, argv + first);
    die_of_usage("unknown command '%s'", argv[first]);
}

int main(int argc, char **argv)
{
    anydsl_set_error_handler(die_of_runtime_error, NULL);
    json_set_alloc_funcs(allocate_for_json, free);
    const int status = dispatch(argc, argv);
    close_output(stdout, "standard output");
    return status;
}
