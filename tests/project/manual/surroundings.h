// What the manual's fragments of C and C++ take for granted.
#include <anydsl_runtime.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

extern int32_t dev, gpu, stream;
extern anydsl_event_t ready;
extern anydsl_launch_t launch, eliminate, substitute;
extern void *buffer, *input, *weights, *output;
extern float *values;
extern int64_t bytes;
extern uint32_t n;
extern int count, steps;

// docs/threads.md
extern int request;
extern uint64_t frame;
void load_scene(void *args);
void render_previous_scene(void);
void read_frame(uint64_t payload), blur_frame(uint64_t payload), count_colours(uint64_t payload);

// docs/packed-calls.md
extern int accelerator;
int32_t power_on(void *context), claim(void *context), give_up(void *context),
    power_off(void *context);

// docs/cuda.md, without the toolkit's headers
typedef struct CUstream_st *CUstream;
extern CUstream theirs;
extern struct cublasContext *blas;
int cublasSetStream(struct cublasContext *handle, CUstream queue);
