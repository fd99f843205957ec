#include "peers/peers.h"

#include <omp.h>

static inline void run_piece(int32_t begin, int32_t count, int32_t grain, loop_body body,
                             void *context)
{
    body(context, begin, count - begin < grain ? count : begin + grain);
}

void openmp_static(int32_t count, int32_t grain, loop_body body, void *context)
{
    (void)grain;
#pragma omp parallel
    {
        int64_t thread = omp_get_thread_num();
        int64_t threads = omp_get_num_threads();
        body(context, (int32_t)(count * thread / threads),
             (int32_t)(count * (thread + 1) / threads));
    }
}

void openmp_dynamic(int32_t count, int32_t grain, loop_body body, void *context)
{
#pragma omp parallel for schedule(dynamic)
    for (int32_t begin = 0; begin < count; begin += grain)
        run_piece(begin, count, grain, body, context);
}

void openmp_guided(int32_t count, int32_t grain, loop_body body, void *context)
{
#pragma omp parallel for schedule(guided)
    for (int32_t begin = 0; begin < count; begin += grain)
        run_piece(begin, count, grain, body, context);
}

void openmp_saxpy(float a, const float *x, float *y, int64_t count)
{
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < count; i++)
        y[i] = a * x[i] + y[i];
}
