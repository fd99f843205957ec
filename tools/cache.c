#include "command_line.h"
#include "subcommands.h"

#include <inttypes.h>

static const char help[] =
    "Usage: anydsl cache [show | prune | clear] [--keep SIZE] [--json]\n"
    "Shows the kernel cache, after removing what is asked for.\n"
    "\n"
    "  prune         remove the least recently used entries\n"
    "  clear         remove all entries\n"
    "  --keep SIZE   what prune leaves, such as 100M (default: the cache's limit)\n"
    "  --json        print JSON\n";

int run_cache(int argc, char **argv)
{
    static const struct option options[] = {{"keep", required_argument, NULL, 'k'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *keep = NULL;
    bool as_json = false;
    for (int option = 0; (option = next_option(argc, argv, ":h", options, help)) != -1;) {
        keep = option == 'k' ? optarg : keep;
        as_json |= option == 'j';
    }
    const char *action = optind < argc ? argv[optind] : "show";
    const bool prunes = strcmp(action, "prune") == 0;
    const bool clears = strcmp(action, "clear") == 0;
    if (optind + 1 < argc || !(prunes || clears || strcmp(action, "show") == 0))
        die_of_usage("cache takes one of show, prune and clear");
    if (keep && !prunes)
        die_of_usage("--keep goes with prune");

    anydsl_cache_stats_t stats;
    must(anydsl_get_cache_stats(&stats));
    const uint64_t before = stats.entries;
    if (prunes || clears) {
        must(anydsl_trim_cache(clears ? 0 : keep ? parse_size("--keep", keep) : stats.limit_bytes));
        must(anydsl_get_cache_stats(&stats));
    }
    const uint64_t removed = before > stats.entries ? before - stats.entries : 0;
    const char *folder = anydsl_get_cache_directory();
    if (as_json) {
        print_json(json_pack("{s:o, s:I, s:I, s:I, s:I}", "directory", json_text(folder), "entries",
                             (json_int_t)stats.entries, "bytes", (json_int_t)stats.bytes,
                             "limit_bytes", (json_int_t)stats.limit_bytes, "removed",
                             (json_int_t)removed));
        return EXIT_SUCCESS;
    }
    printf("folder   %s\nentries  %" PRIu64 "\nsize     %.2f of %.2f MiB\n",
           folder[0] ? folder : "none", stats.entries, (double)stats.bytes / MIB,
           (double)stats.limit_bytes / MIB);
    if (prunes || clears)
        printf("removed  %" PRIu64 "\n", removed);
    return EXIT_SUCCESS;
}
