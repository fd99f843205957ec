#include "svg.h"

#include "output.h"

#include <math.h>
#include <stdarg.h>

enum { MOST_TICKS = 8 };

FILE *svg_open(const char *path, int height)
{
    FILE *svg = open_output(path);
    fprintf(svg,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"12\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            SVG_WIDTH, height, SVG_WIDTH, height);
    return svg;
}

void svg_close(FILE *svg, const char *path)
{
    fputs("</svg>\n", svg);
    close_output(svg, path);
}

void svg_escape(FILE *svg, const char *text)
{
    json_t *valid = json_text(text);
    for (const char *at = json_string_value(valid); *at; at++) {
        if (strchr("<>&", *at))
            fprintf(svg, "&#%d;", *at);
        else
            fputc((unsigned char)*at < ' ' ? ' ' : *at, svg);
    }
    json_decref(valid);
}

void svg_label(FILE *svg, double x, double y, const char *anchor, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(svg, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    svg_escape(svg, text);
    fputs("</text>\n", svg);
}

void svg_grid_line(FILE *svg, double x1, double y1, double x2, double y2)
{
    fprintf(svg, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"#ddd\"/>\n", x1, y1, x2, y2);
}

const char *svg_color(size_t index)
{
    static const char *const colors[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                         "#e69f00", "#56b4e9", "#555555"};
    return colors[index % COUNT_OF(colors)];
}

double svg_tick_step(double range)
{
    const double least = range / MOST_TICKS;
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}
