#include "tune/report.h"
#include "output.h"
#include "svg.h"

#include <math.h>
#include <unistd.h>

enum { BAR_CELLS = 30, REDRAW_MS = 100 };
enum { HEIGHT = 480, LEFT = 80, RIGHT = SVG_WIDTH - 30, TOP = 50, BOTTOM = HEIGHT - 70, LINE = 16 };
#define LEAST_PLOTTED_MS 1e-6

void report_progress(struct search *search, bool is_over)
{
    if ((!is_over && milliseconds_since(search->drawn_ns) < REDRAW_MS) || !isatty(STDERR_FILENO))
        return;
    search->drawn_ns = clock_ns();
    fputs("\r\033[K", stderr);
    if (is_over)
        return;
    double done = (double)search->trial_count / (double)search->limit;
    if (search->settings.seconds > 0)
        done =
            fmax(done, search_spent_ms(search) * NS_PER_MS / (search->settings.seconds * NS_PER_S));
    char bar[BAR_CELLS + 1] = "";
    for (int i = 0; i < BAR_CELLS; i++)
        bar[i] = i + 1 <= done * BAR_CELLS ? '#' : '.';
    fprintf(stderr, "[%s] %zu/%zu ", bar, search->trial_count, search->limit);
    if (search->best.record)
        fprintf(stderr, " best %.4g ms ", record_time_ms(search->best.record));
}

/// Shows one failure of each kind, which is mostly enough to see what is wrong.
static void explain_failures(const struct search *search)
{
    bool is_shown[VERDICT_COUNT] = {[CORRECT] = true};
    for (size_t i = 0; i < search->trial_count; i++) {
        const struct trial *trial = &search->trials[i];
        const enum verdict verdict = record_verdict(trial->record);
        const char *message = json_text_at(trial->record, "message");
        if (is_shown[verdict] || !message[0])
            continue;
        is_shown[verdict] = true;
        char *name = configuration_text(search->spec, trial->configuration, true);
        note("first %s failure (%s): %s", verdict_names[verdict], name, message);
        free(name);
    }
}

static double time_of_leader(const struct trial *trial)
{
    const double final_ms = record_final_ms(trial->record);
    return final_ms < INFINITY ? final_ms : record_time_ms(trial->record);
}

/// The leaders that the finals could not tell from the best.
static json_t *describe_ties(const struct search *search, bool prints)
{
    json_t *ties = json_array();
    for (size_t i = 0; record_is_unbeaten(search->best.record) && i < search->trial_count; i++) {
        const struct trial *trial = &search->trials[i];
        if (!record_is_unbeaten(trial->record) || trial->record == search->best.record)
            continue;
        char *name = configuration_text(search->spec, trial->configuration, true);
        if (prints)
            printf("cannot be told apart from it: %.4g ms with %s\n", time_of_leader(trial), name);
        free(name);
        json_array_append_new(ties,
                              json_pack("{s:o, s:f}", "configuration",
                                        configuration_to_json(search->spec, trial->configuration),
                                        "time_ms", time_of_leader(trial)));
    }
    return ties;
}

static json_t *describe_best(const struct search *search, bool prints)
{
    const struct spec *spec = search->spec;
    const configuration_t best = search->best.configuration;
    const double time_ms = time_of_leader(&search->best);
    const struct geometry shape = configuration_geometry(spec, best);
    json_int_t block[AXES];
    json_int_t grid[AXES];
    for (int i = 0; i < AXES; i++) {
        block[i] = shape.block[i];
        grid[i] = block[i] * shape.blocks[i];
    }
    char *name = configuration_text(spec, best, true);
    if (prints)
        printf("best: %.4g ms with %s\nlaunch: grid %lld x %lld x %lld, block %lld x %lld x %lld\n",
               time_ms, name, grid[0], grid[1], grid[2], block[0], block[1], block[2]);
    free(name);
    return json_pack("{s:o, s:f, s:[III], s:[III], s:I, s:o}", "configuration",
                     configuration_to_json(spec, best), "time_ms", time_ms, "grid", grid[0],
                     grid[1], grid[2], "block", block[0], block[1], block[2], "shared_bytes",
                     (json_int_t)shape.shared_bytes, "ties", describe_ties(search, prints));
}

void report_summary(const struct search *search, const char *device_name, bool as_json)
{
    const struct spec *spec = search->spec;
    explain_failures(search);
    if (!as_json)
        printf("%s on %s\n%s%" PRIu64 " of %" PRIu64 " configurations are allowed\n"
               "%zu tried (%zu from the cache): %zu correct",
               spec->kernel_name, device_name, search->space.is_sample ? "about " : "",
               search->space.allowed, spec->product, search->trial_count,
               search->trial_count - search->measured_count, search->verdict_counts[CORRECT]);
    json_t *counts = json_object();
    for (enum verdict verdict = CORRECT; verdict < VERDICT_COUNT; verdict++) {
        const size_t count = search->verdict_counts[verdict];
        json_object_set_new(counts, verdict_names[verdict], json_integer((json_int_t)count));
        if (!as_json && verdict != CORRECT && count > 0)
            printf(", %zu %s failure%s", count, verdict_names[verdict], count == 1 ? "" : "s");
    }
    if (!as_json)
        putchar('\n');
    json_t *summary =
        json_pack("{s:s, s:o, s:I, s:I, s:I, s:I, s:o, s:o}", "kernel", spec->kernel_name, "device",
                  json_text(device_name), "configurations", (json_int_t)spec->product, "allowed",
                  (json_int_t)search->space.allowed, "tried", (json_int_t)search->trial_count,
                  "measured", (json_int_t)search->measured_count, "results", counts, "best",
                  search->best.record ? describe_best(search, !as_json) : json_null());
    if (as_json)
        print_json(summary);
    else
        json_decref(summary);
}

void report_t4(const struct search *search, const char *device_name, const char *path)
{
    FILE *file = open_output(path);
    json_t *metadata = json_pack("{s:s, s:s, s:o}", "timeunit", "milliseconds", "kernel",
                                 search->spec->kernel_name, "device", json_text(device_name));
    fputs("{\"schema_version\": \"1.0.0\",\n\"metadata\": ", file);
    json_dumpf(metadata, file, 0);
    json_decref(metadata);
    fputs(",\n\"results\": [", file);
    for (size_t i = 0; i < search->trial_count; i++) {
        const struct trial *trial = &search->trials[i];
        json_t *result = record_to_t4(search->spec, trial->configuration, trial->record);
        fputs(i > 0 ? ",\n" : "\n", file);
        json_dumpf(result, file, 0);
        json_decref(result);
    }
    fputs("\n]}\n", file);
    close_output(file, path);
}

/// Times differ by orders of magnitude, so their axis is logarithmic.
struct scale {
    double low, high; // Powers of ten.
    double step;      // Between trials.
};

static double level_of(const struct trial *trial)
{
    return log10(fmax(record_time_ms(trial->record), LEAST_PLOTTED_MS));
}

static double height_of(const struct scale *scale, double level)
{
    return BOTTOM - (level - scale->low) / (scale->high - scale->low) * (BOTTOM - TOP);
}

static struct scale draw_axes(FILE *svg, const struct search *search)
{
    static const int multiples[] = {1, 2, 5};
    struct scale scale = {.low = search->best.record ? floor(level_of(search_fastest(search))) : 0,
                          .step = (RIGHT - LEFT) / ((double)search->trial_count + 1)};
    scale.high = scale.low + 1;
    for (size_t i = 0; i < search->trial_count; i++)
        if (record_verdict(search->trials[i].record) == CORRECT)
            scale.high = fmax(scale.high, ceil(level_of(&search->trials[i])));
    for (int power = (int)scale.low; power <= (int)scale.high; power++) {
        for (size_t i = 0; i < (power < (int)scale.high ? COUNT_OF(multiples) : 1); i++) {
            const double y = height_of(&scale, power + log10(multiples[i]));
            svg_grid_line(svg, LEFT, y, RIGHT, y);
            svg_label(svg, LEFT - LINE / 2.0, y, "end", "%g ms", multiples[i] * pow(10, power));
        }
    }
    const size_t tick = (size_t)ceil(svg_tick_step((double)search->trial_count + 1));
    for (size_t i = tick; i <= search->trial_count; i += tick)
        svg_label(svg, LEFT + (double)i * scale.step, BOTTOM + 2 * LINE, "middle", "%zu", i);
    svg_label(svg, (LEFT + RIGHT) / 2.0, HEIGHT - LINE, "middle",
              "configurations in the order tried; the line is the best so far");
    svg_label(svg, LEFT - LINE / 2.0, BOTTOM + LINE, "end", "failed");
    return scale;
}

void report_plot(const struct search *search, const char *path)
{
    FILE *svg = svg_open(path, HEIGHT);
    const struct scale scale = draw_axes(svg, search);
    double best_y = 0;
    for (size_t i = 0; i < search->trial_count; i++) {
        const struct trial *trial = &search->trials[i];
        const enum verdict verdict = record_verdict(trial->record);
        const double x = LEFT + (double)(i + 1) * scale.step;
        const double y =
            verdict == CORRECT ? height_of(&scale, level_of(trial)) : BOTTOM + LINE - 4;
        char *name = configuration_text(search->spec, trial->configuration, true);
        fprintf(svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\" fill=\"%s\"><title>%s: ", x, y,
                svg_color(verdict != CORRECT), verdict_names[verdict]);
        svg_escape(svg, name);
        fputs("</title></circle>\n", svg);
        if (verdict == CORRECT && y > best_y)
            best_y = y;
        if (best_y > 0)
            fprintf(svg, "<path d=\"M%.1f %.1fh%.2f\" stroke=\"black\"/>\n", x, best_y, scale.step);
        if (trial->record == search->best.record)
            svg_label(svg, LEFT, 2 * LINE, "start", "%s: %.4g ms with %s",
                      search->spec->kernel_name, time_of_leader(trial), name);
        free(name);
    }
    svg_close(svg, path);
}
