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
    LETTER = 7, // The usual width of one.
    RANGE_ROWS = 4,
    LEGEND_COLUMNS = 4,
    LEGEND_ENTRIES = 24,
    US_PER_MS = 1000,
};

static bool is_in_view(const struct timeline *timeline, const struct slice *slice)
{
    return slice->start_us == slice->end_us
               ? slice->start_us >= timeline->start_us && slice->end_us <= timeline->end_us
               : slice->end_us > timeline->start_us && slice->start_us < timeline->end_us;
}

/// The colour of each activity in view, and NULL for the others. Ranges carry their names instead.
static const char **choose_colors(const struct timeline *timeline)
{
    const char **colors = allocate(timeline->activity_count, sizeof *colors);
    size_t used = 0;
    for (size_t t = 0; t < timeline->track_count; t++) {
        for (size_t i = 0; i < timeline->tracks[t].slice_count; i++) {
            const struct slice *slice = &timeline->tracks[t].slices[i];
            const struct activity *activity = &timeline->activities[slice->activity];
            if (!colors[slice->activity] && is_in_view(timeline, slice))
                colors[slice->activity] = activity->is_range  ? "#e6eef5"
                                          : activity->is_wait ? "#ccc"
                                                              : svg_color(used++);
        }
    }
    return colors;
}

/// The rows of a track's ranges, or -1 if it has nothing in view.
static int range_rows(const struct timeline *timeline, const struct track *track)
{
    int rows = -1;
    for (size_t i = 0; i < track->slice_count; i++) {
        const struct slice *slice = &track->slices[i];
        if (slice->row <= RANGE_ROWS && (int)slice->row > rows && is_in_view(timeline, slice))
            rows = (int)slice->row;
    }
    return rows;
}

/// Slices that end within a pixel already drawn are left out, which bounds the file's size.
static void draw_row(FILE *svg, const struct timeline *timeline, const char **colors,
                     const struct track *track, size_t row, int y, double scale)
{
    double drawn = LEFT;
    for (size_t i = 0; i < track->slice_count; i++) {
        const struct slice *slice = &track->slices[i];
        const double left = fmax(LEFT + (slice->start_us - timeline->start_us) * scale, drawn);
        const double right =
            LEFT + (fmin(slice->end_us, timeline->end_us) - timeline->start_us) * scale;
        if (slice->row != row || right < drawn || !is_in_view(timeline, slice))
            continue;
        drawn = fmax(right, left + 1);
        const char *name = timeline->activities[slice->activity].name;
        fprintf(svg, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"%s><title>",
                left, y, drawn - left, BAR, colors[slice->activity],
                row > 0 ? " stroke=\"#9ab\" stroke-width=\".5\"" : "");
        svg_escape(svg, name);
        fprintf(svg, ": %.3f us</title></rect>\n", slice->end_us - slice->start_us);
        if (row > 0 && drawn - left >= LETTER * (double)strlen(name))
            svg_label(svg, (left + drawn) / 2, y + BASELINE, "middle", "%s", name);
    }
}

/// Draws the ranges from `y` down, and the work below them. Returns where the next track starts.
static int draw_track(FILE *svg, const struct timeline *timeline, const char **colors,
                      const struct track *track, int y, double scale)
{
    const int rows = range_rows(timeline, track);
    if (rows < 0)
        return y;
    for (int row = 1; row <= rows; row++, y += BAR)
        draw_row(svg, timeline, colors, track, (size_t)row, y, scale);
    char *name = timeline_track_name(timeline, track);
    svg_label(svg, LEFT - GAP, y + BASELINE, "end", "%s", name);
    free(name);
    draw_row(svg, timeline, colors, track, 0, y, scale);
    return y + ROW;
}

void timeline_draw(const struct timeline *timeline, const char *path)
{
    const char **colors = choose_colors(timeline);
    size_t legend[LEGEND_ENTRIES];
    int entries = 0;
    for (size_t i = 0; i < timeline->activity_count && entries < LEGEND_ENTRIES; i++)
        if (colors[i] && !timeline->activities[i].is_range)
            legend[entries++] = i;
    int bottom = TOP;
    for (size_t i = 0; i < timeline->track_count; i++) {
        const int rows = range_rows(timeline, &timeline->tracks[i]);
        bottom += rows < 0 ? 0 : ROW + BAR * rows;
    }
    FILE *svg = svg_open(path, bottom + ROW * (2 + (entries - 1) / LEGEND_COLUMNS));
    const double span_us = fmax(timeline->end_us - timeline->start_us, 1);
    const double scale = (RIGHT - LEFT) / span_us;
    const double step_us = svg_tick_step(span_us);
    for (int tick = 0; tick * step_us <= span_us; tick++) {
        const double x = LEFT + tick * step_us * scale;
        svg_grid_line(svg, x, TOP - GAP, x, bottom);
        svg_label(svg, x, TOP - BASELINE, "middle", "%g ms", tick * step_us / US_PER_MS);
    }
    int top = TOP;
    for (size_t i = 0; i < timeline->track_count; i++)
        top = draw_track(svg, timeline, colors, &timeline->tracks[i], top, scale);
    for (int i = 0; i < entries; i++) {
        const int x = ROW + i % LEGEND_COLUMNS * (RIGHT / LEGEND_COLUMNS);
        const int y = bottom + BAR + i / LEGEND_COLUMNS * ROW;
        fprintf(svg, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n", x, y,
                BAR, BAR, colors[legend[i]]);
        svg_label(svg, x + ROW, y + BASELINE, "start", "%.30s",
                  basename(timeline->activities[legend[i]].name));
    }
    free((void *)colors);
    svg_close(svg, path);
}
