#include "command_line.h"
#include "files.h"
#include "os/path.h"
#include "output.h"
#include "program.h"
#include "subcommands.h"
#include "timeline.h"

#include <errno.h>
#include <inttypes.h>

static const char help[] =
    "Usage: anydsl trace [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "       anydsl trace [OPTION...] --merge FILE...\n"
    "Runs a program, prints the time of each kernel and stream, and draws the timeline.\n"
    "The exit status is the program's.\n"
    "\n"
    "  --merge             take the files that ANYDSL_TRACE wrote, in place of a program\n"
    "  --svg FILE          where to draw (default: anydsl-trace.svg)\n"
    "  --zoom RANGE        draw only the time of a typical range of that name\n"
    "  -o, --output FILE   also keep the trace, for Perfetto or chrome://tracing\n"
    "  --json              print JSON; the program's own output goes to standard error\n";

enum { US_PER_MS = 1000 };

/// The names are numbers.
static int by_number(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    return strlen(a) != strlen(b) ? (strlen(a) > strlen(b)) - (strlen(a) < strlen(b))
                                  : strcmp(a, b);
}

static void read_scratch_folder(struct timeline *timeline, FILE *merged)
{
    struct text names = {0};
    if ((errno = os_folder_list(scratch_folder(), text_sink, &names)))
        die("cannot list '%s': %s", scratch_folder(), strerror(errno));
    finish_text(&names);
    const char **sorted = allocate(names.size, sizeof *sorted);
    size_t count = 0;
    FOR_EACH_STRING (name, &names)
        sorted[count++] = name;
    qsort(sorted, count, sizeof *sorted, by_number);
    for (size_t i = 0; i < count; i++) {
        char *path = format_text("%s/%s", scratch_folder(), sorted[i]);
        struct file_info info;
        if (sorted[i][0] != '.' && !(look_at(path, &info) && info.kind == FILE_FOLDER))
            timeline_read(timeline, path, merged);
        free(path);
    }
    free(sorted);
    text_free(&names);
}

/// Reads `paths`, which end with NULL, or else what the program wrote.
static void read_traces(struct timeline *timeline, char **paths, const char *output)
{
    FILE *merged = output ? open_output(output) : NULL;
    if (merged)
        fputc('[', merged);
    if (!paths)
        read_scratch_folder(timeline, merged);
    for (; paths && *paths; paths++) {
        const size_t known = timeline->process_count;
        timeline_read(timeline, *paths, merged);
        if (timeline->process_count == known)
            die("'%s' is not a trace as the runtime writes it", *paths);
    }
    if (merged) {
        fputs("\n]\n", merged);
        close_output(merged, output);
    }
    timeline_finish(timeline);
}

static void keep_inputs(char **paths, const char *output)
{
    for (; output && *paths; paths++)
        if (is_same_file(*paths, output))
            die("'%s' is one of the traces to merge, and would be overwritten", output);
}

static int by_total(const void *left, const void *right)
{
    const struct activity *a = left;
    const struct activity *b = right;
    return (a->total_us < b->total_us) - (a->total_us > b->total_us);
}

static json_t *list_activities(const struct timeline *timeline, bool prints)
{
    struct activity *sorted = allocate(timeline->activity_count, sizeof *sorted);
    for (size_t i = 0; i < timeline->activity_count; i++)
        sorted[i] = timeline->activities[i];
    qsort(sorted, timeline->activity_count, sizeof *sorted, by_total);
    if (prints)
        printf("%-9s %9s %12s %12s %12s %12s  %s\n", "kind", "count", "total ms", "mean us",
               "min us", "max us", "name");
    json_t *rows = json_array();
    for (const struct activity *row = sorted; row < sorted + timeline->activity_count; row++) {
        const double mean_us = row->total_us / (double)row->count;
        if (prints)
            printf("%-9s %9" PRIu64 " %12.3f %12.1f %12.1f %12.1f  %s\n", row->category, row->count,
                   row->total_us / US_PER_MS, mean_us, row->min_us, row->max_us, row->name);
        json_array_append_new(
            rows, json_pack("{s:s, s:s, s:I, s:f, s:f, s:f, s:f}", "kind", row->category, "name",
                            row->name, "count", (json_int_t)row->count, "total_us", row->total_us,
                            "mean_us", mean_us, "min_us", row->min_us, "max_us", row->max_us));
    }
    free(sorted);
    return rows;
}

static json_t *list_streams(const struct timeline *timeline, bool prints)
{
    const double span_us = timeline->end_us - timeline->start_us;
    if (prints)
        printf("\n%12s %7s  stream, over %.3f ms\n", "busy ms", "idle", span_us / US_PER_MS);
    json_t *rows = json_array();
    for (size_t i = 0; i < timeline->track_count; i++) {
        const struct track *track = &timeline->tracks[i];
        if (!track->name)
            continue;
        const double idle = track->busy_us < span_us ? 1 - track->busy_us / span_us : 0;
        char *name = timeline_track_name(timeline, track);
        if (prints)
            printf("%12.3f %6.1f%%  %s\n", track->busy_us / US_PER_MS, 100 * idle, name);
        json_array_append_new(rows, json_pack("{s:s, s:f, s:f}", "name", name, "busy_us",
                                              track->busy_us, "idle_share", idle));
        free(name);
    }
    return rows;
}

int run_trace(int argc, char **argv)
{
    static const struct option options[] = {{"svg", required_argument, NULL, 's'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"merge", no_argument, NULL, 'm'},
                                            {"zoom", required_argument, NULL, 'z'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *svg = "anydsl-trace.svg";
    const char *output = NULL;
    const char *zoom = NULL;
    bool as_json = false;
    bool merges = false;
    for (int option = 0; (option = next_option(argc, argv, "+:ho:", options, help)) != -1;) {
        svg = option == 's' ? optarg : svg;
        output = option == 'o' ? optarg : output;
        zoom = option == 'z' ? optarg : zoom;
        as_json |= option == 'j';
        merges |= option == 'm';
    }
    if (optind >= argc)
        die_of_usage("trace needs %s", merges ? "files to merge" : "a program to run");
    check_output(svg);
    check_output(output);
    if (merges) {
        keep_inputs(argv + optind, svg);
        keep_inputs(argv + optind, output);
    }

    char *pattern = merges ? NULL : format_text("%s/%%p.json", scratch_folder());
    const int status = merges ? EXIT_SUCCESS : run_program(argv + optind, pattern, as_json);
    free(pattern);
    struct timeline timeline = {0};
    read_traces(&timeline, merges ? argv + optind : NULL, output);
    const bool has_work = timeline.activity_count > 0;
    json_t *activities = list_activities(&timeline, has_work && !as_json);
    json_t *streams = list_streams(&timeline, has_work && !as_json);
    if (as_json)
        print_json(json_pack("{s:f, s:O, s:O}", "span_us", timeline.end_us - timeline.start_us,
                             "activities", activities, "streams", streams));
    if (has_work && zoom && !timeline_zoom(&timeline, zoom))
        note("there is no range '%s', so the picture shows everything", zoom);
    if (has_work)
        timeline_draw(&timeline, svg);
    else if (merges)
        note("the traces hold no work, so there is no timeline");
    else
        note("'%s' gave the runtime no work, so there is no timeline", argv[optind]);
    if (has_work && !as_json)
        printf("\nThe timeline is in %s\n", svg);
    json_decref(activities);
    json_decref(streams);
    timeline_free(&timeline);
    return status;
}
