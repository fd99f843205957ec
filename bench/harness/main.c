#include "harness/harness.h"

#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_ROWS = 256, DEFAULT_ROUNDS = 7, EXIT_USAGE = 2 };

static const char usage[] =
    "usage: bench [options] [WORD...]\n"
    "Measures the rows whose names contain a WORD, or all. Fails if a result is wrong.\n"
    "  --list           print the rows and measure nothing\n"
    "  --rounds N       processes per contender, 1 to 99 (default 7)\n"
    "  --all-peers      print every contender's cost, not only the best peer's\n"
    "  --against FILE   compare with another build's libruntime.so, and not with the peers\n"
    "  --strict         also fail if a limit is missed\n"
    "  --smoke          check results only, on small inputs\n"
    "  --json FILE      write every measurement\n"
    "  --markdown FILE  write the table\n"
    "  --svg FILE       write a chart of the ratios\n"
    "  --only NAME      run contender NAME of the row named WORD in this process, for a profiler\n";

struct output {
    void (*write)(FILE *file, const struct result *results, size_t count);
    const char *path;
    FILE *file;
};

enum { JSON, MARKDOWN, SVG, OUTPUT_COUNT };

struct options {
    bool list, all_peers, strict;
    int rounds;
    const char *only;
    const char *against;
    struct output outputs[OUTPUT_COUNT];
    char **words; // Ends in NULL.
};

static const struct row *rows[MAX_ROWS];
static size_t row_count;

void bench_add_rows(const struct row *added, size_t count)
{
    REQUIRE(row_count + count <= MAX_ROWS);
    for (size_t i = 0; i < count; i++)
        rows[row_count++] = &added[i];
}

__attribute__((noreturn)) static void refuse(const char *problem, const char *detail)
{
    fprintf(stderr, "bench: %s: %s\n", problem, detail);
    exit(EXIT_USAGE);
}

static int parse_rounds(const char *text)
{
    char *end = NULL;
    long rounds = strtol(text, &end, 10);
    if (*end != '\0' || rounds < 1 || rounds > MAX_ROUNDS)
        refuse("--rounds takes a number from 1 to 99", text);
    return (int)rounds;
}

/// Gives an absolute path, since rows change their folder.
static const char *find_library(const char *name)
{
    static char path[PATH_MAX];
    struct stat file;
    if (!realpath(name, path) || stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        refuse("--against takes the file of a library", name);
    return path;
}

/// The loader goes on without a library that it cannot preload, and ours would be measured twice.
static void confirm_preload(const char *library)
{
    if (!dlopen(library, RTLD_LAZY | RTLD_NOLOAD))
        bench_fail("%s is not in LD_PRELOAD, or cannot be preloaded", library);
    unsetenv("LD_PRELOAD"); // A compiler that a row starts must not load it.
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"list", no_argument, NULL, 'l'},        {"rounds", required_argument, NULL, 'r'},
        {"all-peers", no_argument, NULL, 'a'},   {"against", required_argument, NULL, 'g'},
        {"strict", no_argument, NULL, 't'},      {"smoke", no_argument, NULL, 's'},
        {"json", required_argument, NULL, JSON}, {"markdown", required_argument, NULL, MARKDOWN},
        {"svg", required_argument, NULL, SVG},   {"only", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},        {0},
    };
    struct options options = {
        .rounds = DEFAULT_ROUNDS,
        .outputs = {{.write = write_json}, {.write = write_markdown}, {.write = write_chart}},
    };
    for (int option = 0; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        options.list |= option == 'l';
        options.all_peers |= option == 'a';
        options.strict |= option == 't';
        bench_smoke |= option == 's';
        if (option < OUTPUT_COUNT) {
            options.outputs[option].path = optarg;
        } else if (option == 'r') {
            options.rounds = parse_rounds(optarg);
        } else if (option == 'g') {
            options.against = find_library(optarg);
        } else if (option == 'o') {
            options.only = optarg;
        } else if (option == 'h' || option == '?') {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE);
        }
    }
    options.words = argv + optind;
    return options;
}

__attribute__((noreturn)) static void run_contender(const char *row_name, const char *name)
{
    for (size_t i = 0; row_name && i < row_count; i++) {
        for (int j = 0; j < MAX_CONTENDERS && strcmp(rows[i]->name, row_name) == 0; j++) {
            const struct contender *contender = &rows[i]->contenders[j];
            if (!contender->name || strcmp(contender->name, name) != 0)
                continue;
            printf("%.9g\n", contender->measure(rows[i]->work, contender->variant));
            exit(EXIT_SUCCESS);
        }
    }
    refuse("no row of that name has this contender (see --list)", name);
}

/// Keeps the rows whose names contain one of the words.
static void select_rows(char **words)
{
    bool wanted[MAX_ROWS] = {false};
    for (char **word = words; *word; word++) {
        bool found = false;
        for (size_t i = 0; i < row_count; i++)
            if (strstr(rows[i]->name, *word))
                wanted[i] = found = true;
        if (!found)
            refuse("no row's name contains this (see --list)", *word);
    }
    size_t kept = 0;
    for (size_t i = 0; i < row_count; i++)
        if (wanted[i] || !*words)
            rows[kept++] = rows[i];
    row_count = kept;
}

static void list_rows(void)
{
    for (size_t i = 0; i < row_count; i++) {
        printf("%-24s %s\n%24s", rows[i]->name, rows[i]->title, "");
        for (int j = 0; j < MAX_CONTENDERS && rows[i]->contenders[j].name; j++)
            printf(" '%s'", rows[i]->contenders[j].name);
        putchar('\n');
    }
}

static bool run_suite(struct options *options)
{
    // Opened first, so that a bad path does not waste a whole run.
    for (struct output *out = options->outputs; out < options->outputs + OUTPUT_COUNT; out++) {
        out->file = out->path ? fopen(out->path, "we") : NULL;
        if (out->path && !out->file)
            refuse(out->path, strerror(errno));
    }
    struct result *results = bench_alloc(row_count * sizeof *results);
    bool passed = true;
    print_heading();
    for (size_t i = 0; i < row_count; i++) {
        run_row(rows[i], bench_smoke ? 1 : options->rounds, options->against, &results[i]);
        print_result(&results[i], options->all_peers);
        passed &= results[i].verdict != WRONG && !(options->strict && results[i].verdict == MISSED);
    }
    for (struct output *out = options->outputs; out < options->outputs + OUTPUT_COUNT; out++) {
        if (!out->file)
            continue;
        out->write(out->file, results, row_count);
        if (ferror(out->file) || fclose(out->file) != 0)
            refuse(out->path, strerror(errno));
    }
    free(results);
    return passed;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    if (options.only && options.against)
        confirm_preload(options.against);
    if (options.only)
        run_contender(options.words[0], options.only);
    select_rows(options.words);
    if (options.list) {
        list_rows();
        return EXIT_SUCCESS;
    }
    return run_suite(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
}
