#include "tune/options.h"

#include "command_line.h"
#include "devices.h"

static const char help[] =
    "Usage: anydsl tune SPEC.json [OPTION...]\n"
    "Builds, checks and times the variants of a kernel that a T1 spec describes, and prints the\n"
    "fastest. Under mpirun, the ranks share the search.\n"
    "\n"
    "  -d, --device D         such as opencl:1 or hsa (default: the first for the spec's "
    "language)\n"
    "  -o, --output FILE      write all results in the T4 format\n"
    "  --cache FILE           keep each result at once, and resume from those kept\n"
    "  --replay FILE          take all results from a cache or a T4 file, with no device\n"
    "  --save FILE            save the best variant as an artifact\n"
    "  --save-source FILE     save its source, with the macros; with --dry-run, the default's\n"
    "  --plot FILE            draw the results as SVG\n"
    "  --strategy S           bayes_opt (default with a budget), brute_force or random_sample\n"
    "  --budget N             try at most N configurations\n"
    "  --duration SECONDS     start none after this long\n"
    "  --seed N               for the random choices (default: 0)\n"
    "  --iterations N         timed runs of a variant, at most (default: 7)\n"
    "  --fixed-runs           give slow variants all their runs too, and the leaders no more\n"
    "  --time-limit SECONDS   for all runs of one variant (default: 60)\n"
    "  -j, --jobs N           variants to build at once (default: one per CPU, up to 8)\n"
    "  --setup HOOK           a kernel to run first: NAME[,file=F][,args=N][,items=N][,every-run]\n"
    "  --cleanup HOOK         likewise, afterwards\n"
    "  --dry-run              only count the configurations that meet the conditions\n"
    "  --json                 print JSON\n"
    "  --progress             first print a line of JSON for each result\n"
    "  --ask                  leave the check of outputs to the program that reads those lines\n";

enum { DEFAULT_ITERATIONS = 7, DEFAULT_TIME_LIMIT = 60 };

static const struct strategy *parse_strategy(const char *text)
{
    const char *nearest = NULL;
    const struct strategy *strategy = strategy_find(text, &nearest);
    if (!strategy)
        die_of_usage("--strategy does not take '%s'; the nearest is '%s'", text, nearest);
    return strategy;
}

static void take_number(struct tune_options *options, int letter)
{
    if (letter == 'b')
        options->settings.count = (double)parse_count("--budget", optarg, 1, UINT32_MAX);
    else if (letter == 'D')
        options->settings.seconds = parse_seconds("--duration", optarg);
    else if (letter == 'e')
        options->settings.seed = parse_count("--seed", optarg, 0, UINT32_MAX);
    else if (letter == 'i')
        options->iterations = (uint32_t)parse_count("--iterations", optarg, 1, MAX_ITERATIONS);
    else if (letter == 't')
        options->time_limit = parse_seconds("--time-limit", optarg);
    else if (letter == 'j')
        options->jobs = (uint32_t)parse_count("--jobs", optarg, 1, MAX_JOBS);
}

struct tune_options tune_options_parse(int argc, char **argv)
{
    static const struct option known[] = {{"device", required_argument, NULL, 'd'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"cache", required_argument, NULL, 'c'},
                                          {"replay", required_argument, NULL, 'r'},
                                          {"save", required_argument, NULL, 's'},
                                          {"save-source", required_argument, NULL, 'V'},
                                          {"plot", required_argument, NULL, 'p'},
                                          {"strategy", required_argument, NULL, 'S'},
                                          {"budget", required_argument, NULL, 'b'},
                                          {"duration", required_argument, NULL, 'D'},
                                          {"seed", required_argument, NULL, 'e'},
                                          {"iterations", required_argument, NULL, 'i'},
                                          {"time-limit", required_argument, NULL, 't'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"setup", required_argument, NULL, 'u'},
                                          {"cleanup", required_argument, NULL, 'l'},
                                          {"fixed-runs", no_argument, NULL, 'F'},
                                          {"dry-run", no_argument, NULL, 'n'},
                                          {"json", no_argument, NULL, 'J'},
                                          {"progress", no_argument, NULL, 'P'},
                                          {"ask", no_argument, NULL, 'A'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    struct tune_options options = {argc, argv, .device = -1, .iterations = DEFAULT_ITERATIONS,
                                   .time_limit = DEFAULT_TIME_LIMIT};
    for (int letter = 0; (letter = next_option(argc, argv, ":hd:o:j:", known, help)) != -1;) {
        options.device = letter == 'd' ? parse_device(optarg) : options.device;
        options.output = letter == 'o' ? optarg : options.output;
        options.cache = letter == 'c' ? optarg : options.cache;
        options.replay = letter == 'r' ? optarg : options.replay;
        options.save = letter == 's' ? optarg : options.save;
        options.save_source = letter == 'V' ? optarg : options.save_source;
        options.plot = letter == 'p' ? optarg : options.plot;
        options.setup = letter == 'u' ? optarg : options.setup;
        options.cleanup = letter == 'l' ? optarg : options.cleanup;
        options.settings.strategy =
            letter == 'S' ? parse_strategy(optarg) : options.settings.strategy;
        options.fixed_runs |= letter == 'F';
        options.has_seed |= letter == 'e';
        options.dry_run |= letter == 'n';
        options.as_json |= letter == 'J';
        options.prints_progress |= letter == 'P';
        options.asks |= letter == 'A';
        take_number(&options, letter);
    }
    if (optind + 1 != argc)
        die_of_usage("tune takes one spec file");
    if (options.replay && (options.cache || options.save))
        die_of_usage("--replay measures and builds nothing, so it takes no --cache or --save");
    options.spec = argv[optind];
    return options;
}

static anydsl_hook_t parse_hook(const char *option, const char *text, struct pool **pool)
{
    char *rest = memcpy(pool_allocate(pool, strlen(text) + 1), text, strlen(text) + 1);
    anydsl_hook_t hook = {.name = strsep(&rest, ","), .num_args = ALL_ARGUMENTS};
    bool is_valid = hook.name[0] && !strchr(hook.name, '=');
    while (is_valid && rest && *rest) {
        char *value = strsep(&rest, ",");
        const char *key = strsep(&value, "=");
        if (strcmp(key, "file") == 0 && value)
            hook.source = value;
        else if (strcmp(key, "args") == 0 && value)
            hook.num_args = (uint32_t)parse_count("args", value, 0, INT32_MAX);
        else if (strcmp(key, "items") == 0 && value)
            hook.items = (uint32_t)parse_count("items", value, 0, UINT32_MAX);
        else
            is_valid = hook.every_run = strcmp(key, "every-run") == 0 && !value;
    }
    if (!is_valid)
        die_of_usage("%s takes NAME[,file=F][,args=N][,items=N][,every-run], not '%s'", option,
                     text);
    return hook;
}

void tune_options_apply(const struct tune_options *options, struct spec *spec)
{
    if (options->setup)
        spec->setup = parse_hook("--setup", options->setup, &spec->document.pool);
    if (options->cleanup)
        spec->cleanup = parse_hook("--cleanup", options->cleanup, &spec->document.pool);
    for (size_t i = 0; options->asks && i < spec->argument_count; i++)
        spec->arguments[i].is_checked = false;
}

struct search_settings tune_options_settings(const struct tune_options *options,
                                             const struct spec *spec)
{
    struct search_settings settings = {.strategy = options->settings.strategy};
    strategy_read_settings(spec->root, &settings);
    if (options->has_seed)
        settings.seed = options->settings.seed;
    if (options->settings.count > 0 || options->settings.seconds > 0) {
        settings.count = options->settings.count;
        settings.seconds = options->settings.seconds;
        settings.fraction = 0;
    }
    return settings;
}
