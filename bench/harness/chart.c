// An SVG chart of the ratios: one bar per row, from 1 on a logarithmic axis, with a tick at the
// limit.
#include "harness/harness.h"

#include <math.h>

// In pixels, except for the axis, which runs from 10^LOWEST to 10^HIGHEST.
enum { TITLES = 400, PER_DECADE = 130, VALUES = 70, TOP = 52, LINE = 20, BAR = 12, GAP = 8 };
enum { LOWEST = -2, HIGHEST = 1, AXIS_END = TITLES + (HIGHEST - LOWEST) * PER_DECADE };

static bool is_charted(const struct result *result)
{
    return has_figures(result) && result->best_peer;
}

static double x_of(double ratio)
{
    return TITLES + (fmin(fmax(log10(ratio), LOWEST), HIGHEST) - LOWEST) * PER_DECADE;
}

static void write_text(FILE *file, double x, int y, const char *anchor, const char *text)
{
    fprintf(file, "<text x=\"%.0f\" y=\"%d\" text-anchor=\"%s\">", x, y, anchor);
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(file, "&#%d;", *text);
        else
            fputc(*text, file);
    }
    fputs("</text>\n", file);
}

static void write_ratio(FILE *file, double x, int y, const char *anchor, double ratio)
{
    char text[32];
    snprintf(text, sizeof text, "%.3g×", ratio);
    write_text(file, x, y, anchor, text);
}

static void write_line(FILE *file, double x, int top, int bottom, const char *colour)
{
    fprintf(file, "<path d=\"M%.1f %dV%d\" stroke=\"%s\" stroke-width=\"1.5\"/>\n", x, top, bottom,
            colour);
}

static void write_bar(FILE *file, const struct result *result, int top)
{
    const int margin = (LINE - BAR) / 2;
    const int baseline = top + margin + BAR - 1;
    double x = x_of(result->ratio);
    write_text(file, TITLES - GAP, baseline, "end", result->row.title);
    fprintf(file, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n",
            fmin(x, x_of(1)), top + margin, fmax(fabs(x - x_of(1)), 1), BAR,
            result->verdict == MISSED ? "#d55e00" : "#56a0d3");
    write_line(file, x_of(result->row.limit), top + 1, top + LINE - 1, "black");
    write_ratio(file, AXIS_END + GAP, baseline, "start", result->ratio);
}

void write_chart(FILE *file, const struct result *results, size_t count)
{
    int bottom = TOP;
    for (size_t i = 0; i < count; i++)
        bottom += is_charted(&results[i]) ? LINE : 0;
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            AXIS_END + VALUES, bottom + GAP);
    write_text(file, GAP, LINE, "start",
               "Our cost over the best peer's; further left is faster. "
               "A tick marks the limit, and an orange bar misses it.");
    for (int power = LOWEST; power <= HIGHEST; power++) {
        double ratio = pow(10, power);
        write_line(file, x_of(ratio), TOP, bottom, "#dddddd");
        write_ratio(file, x_of(ratio), TOP - GAP, "middle", ratio);
    }
    int top = TOP;
    for (size_t i = 0; i < count; i++) {
        if (is_charted(&results[i])) {
            write_bar(file, &results[i], top);
            top += LINE;
        }
    }
    fputs("</svg>\n", file);
}
