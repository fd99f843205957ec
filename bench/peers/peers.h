// Other libraries' ways to run loops, graphs and copies. Each function is NULL where its library
// was not built in, and `peer_missing` then says why.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PEER __attribute__((weak))

/// Leaves the contender out, for lack of `library`.
__attribute__((noreturn)) void peer_missing(const char *library);

typedef void (*loop_body)(void *context, int32_t begin, int32_t end);

/// Covers [0, count). Schedules that hand out fixed pieces make them `grain` items long.
typedef void loop_function(int32_t count, int32_t grain, loop_body body, void *context);

PEER loop_function openmp_static, openmp_dynamic, openmp_guided;
PEER loop_function tbb_auto, tbb_static;
PEER loop_function pthreadpool_tiles;

/// `y = a * x + y`, compiled for this CPU.
PEER void openmp_saxpy(float a, const float *x, float *y, int64_t count);

/// A graph of tasks numbered from 0, the root. Task i is `body(i)`.
struct graph_shape {
    uint32_t task_count, edge_count;
    uint32_t (*edges)[2];
    void (*body)(uint64_t task);
};

PEER void *tbb_graph_build(const struct graph_shape *shape);
PEER void tbb_graph_run(void *graph);
PEER void tbb_graph_destroy(void *graph);

/// One way to fill arrays and to copy their rows. Only `fill` and `copy` may return early.
struct mover {
    void *(*create)(const void *bytes, size_t size);
    void (*fill)(void *array, size_t size, uint32_t word);
    void (*copy)(void *to, void *from, size_t width, size_t rows, size_t pitch);
    void (*finish)(void);
    void (*read)(void *bytes, void *array, size_t size);
};

typedef const struct mover *mover_opener(void);
PEER mover_opener open_raw_opencl_mover;

#ifdef __cplusplus
}
#endif
