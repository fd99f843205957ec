// The little of SVG that the timeline and the tuning plot need.
#pragma once

#include "support.h"

enum { SVG_WIDTH = 1000 };

FILE *svg_open(const char *path, int height);
void svg_close(FILE *svg, const char *path);

/// Writes `text` as character data.
void svg_escape(FILE *svg, const char *text);

/// `anchor` is "start", "middle" or "end".
PRINTF_LIKE(5)
void svg_label(FILE *svg, double x, double y, const char *anchor, const char *format, ...);

void svg_grid_line(FILE *svg, double x1, double y1, double x2, double y2);

/// One of a few colours that colour-blind readers can tell apart.
const char *svg_color(size_t index);

/// A round distance between the ticks of an axis from 0 to `range`, which is positive.
double svg_tick_step(double range);
