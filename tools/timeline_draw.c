#include "svg.h"
#include "timeline.h"

#include <math.h>

enum {
    LEFT = 220,
    RIGHT = SVG_WIDTH - 40,
    TOP = 30,
    ROW = 24,
    BAR = 16,
    BASELINE = 12, // Of a bar's label, from the bar's top.
    GAP = 8,
    LEGEND_COLUMNS = 4,
    LEGEND_ENTRIES = 24,
    US_PER_MS = 1000,
};

static const char *color_of(const struct timeline *timeline, size_t activity)
{
    return timeline->activities[activity].is_wait ? "#ccc" : svg_color(activity);
}

/// Slices that end within a pixel already drawn are left out, which bounds the file's size.
static void draw_track(FILE *svg, const struct timeline *timeline, const struct track *track, int y,
                       double scale)
{
    char *name = timeline_track_name(timeline, track);
    svg_label(svg, LEFT - GAP, y + BASELINE, "end", "%s", name);
    free(name);
    double drawn = 0;
    for (size_t i = 0; i < track->slice_count; i++) {
        const struct slice *slice = &track->slices[i];
        const double left = fmax(LEFT + (slice->start_us - timeline->start_us) * scale, drawn);
        const double right = LEFT + (slice->end_us - timeline->start_us) * scale;
        if (right < drawn)
            continue;
        drawn = fmax(right, left + 1);
        fprintf(svg, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"><title>",
                left, y, drawn - left, BAR, color_of(timeline, slice->activity));
        svg_escape(svg, timeline->activities[slice->activity].name);
        fprintf(svg, ": %.3f us</title></rect>\n", slice->end_us - slice->start_us);
    }
}

void timeline_draw(const struct timeline *timeline, const char *path)
{
    const int entries =
        timeline->activity_count < LEGEND_ENTRIES ? (int)timeline->activity_count : LEGEND_ENTRIES;
    const int bottom = TOP + ROW * (int)timeline->track_count;
    FILE *svg = svg_open(path, bottom + ROW * (2 + (entries - 1) / LEGEND_COLUMNS));
    const double span_us = fmax(timeline->end_us - timeline->start_us, 1);
    const double scale = (RIGHT - LEFT) / span_us;
    const double step_us = svg_tick_step(span_us);
    for (int tick = 0; tick * step_us <= span_us; tick++) {
        const double x = LEFT + tick * step_us * scale;
        svg_grid_line(svg, x, TOP - GAP, x, bottom);
        svg_label(svg, x, TOP - BASELINE, "middle", "%g ms", tick * step_us / US_PER_MS);
    }
    for (size_t i = 0; i < timeline->track_count; i++)
        draw_track(svg, timeline, &timeline->tracks[i], TOP + ROW * (int)i, scale);
    for (int i = 0; i < entries; i++) {
        const int x = ROW + i % LEGEND_COLUMNS * (RIGHT / LEGEND_COLUMNS);
        const int y = bottom + BAR + i / LEGEND_COLUMNS * ROW;
        fprintf(svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n", x, y,
                BAR, BAR, color_of(timeline, (size_t)i));
        svg_label(svg, x + ROW, y + BASELINE, "start", "%.30s",
                  basename(timeline->activities[i].name));
    }
    svg_close(svg, path);
}
