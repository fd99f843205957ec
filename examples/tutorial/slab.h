// Stage 2: some columns of the plate on one device, and their time step.
#pragma once

#include "heat.h"

struct slab {
    int32_t stream;
    int left, width; // Its columns of the plate.
    float *u, *gain; // With a frame of their own.
    anydsl_module_t module;
    anydsl_function_t flow, advance, torch;
    anydsl_event_t received;
    anydsl_sequence_t sequence; // From stage 4 on.
};

static inline struct slab open_slab(int32_t dev, int left, int width)
{
    struct slab s = {.left = left, .width = width};
    must(anydsl_create_stream(dev, &s.stream));
    must(anydsl_load_module(dev, &(anydsl_source_t){.name = "heat.cl"}, &s.module));
    must(anydsl_get_function(s.module, "flow", &s.flow));
    must(anydsl_get_function(s.module, "advance", &s.advance));
    must(anydsl_get_function(s.module, "torch", &s.torch));
    s.received = anydsl_create_event(dev);

    int64_t bytes = (int64_t)sizeof(float) * (width + 2) * (HEIGHT + 2);
    s.u = anydsl_alloc(dev, bytes);
    s.gain = anydsl_alloc(dev, bytes);
    must(anydsl_enqueue_fill(s.stream, s.u, 0, bytes, &room, sizeof room));
    return s;
}

static inline void step(struct slab *s, int t)
{
    uint32_t grid[3] = {s->width, HEIGHT, 1};
    float x = torch_x(t) - (float)s->left, y = torch_y(t);
    must(anydsl_enqueue_function(s->stream, s->flow, grid, NULL, 0, ARGS(&s->u, &s->gain)));
    must(anydsl_enqueue_function(s->stream, s->advance, grid, NULL, 0, ARGS(&s->u, &s->gain)));
    must(anydsl_enqueue_function(s->stream, s->torch, grid, NULL, 0, ARGS(&s->u, &x, &y)));
}

/// The slab's rows, from column `x` on. Column 0 is its frame.
static inline anydsl_region_t at_column(const struct slab *s, int x)
{
    int64_t cell = sizeof(float), row = cell * (s->width + 2);
    return (anydsl_region_t){
        .dev = s->stream, .base = s->u, .offset = row + cell * x, .row_pitch = row};
}

/// Copies the slab into `plate`, and frees it.
static inline void close_slab(struct slab *s)
{
    anydsl_region_t from = at_column(s, 1);
    anydsl_region_t to = {
        .dev = ANYDSL_HOST, .base = &plate[1][1 + s->left], .row_pitch = sizeof plate[0]};
    int64_t extent[3] = {(int64_t)sizeof(float) * s->width, HEIGHT, 1};
    must(anydsl_enqueue_copy_3d(&from, &to, extent));
    anydsl_synchronize(s->stream);

    if (s->sequence)
        must(anydsl_destroy_sequence(s->sequence));
    anydsl_destroy_event(s->stream, s->received);
    anydsl_release(s->stream, s->u);
    anydsl_release(s->stream, s->gain);
    must(anydsl_unload_module(s->module));
    must(anydsl_destroy_stream(s->stream));
}
