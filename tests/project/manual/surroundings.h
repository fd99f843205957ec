// What the manual's fragments of C and C++ take for granted.
#include <anydsl_runtime.h>

#include <stdio.h>

extern int32_t dev, stream;
extern anydsl_launch_t launch;
extern void *buffer;
extern int64_t bytes;

// guide/threads.md
extern uint64_t frame;
void load(void *args);
void read_frame(uint64_t payload), blur_frame(uint64_t payload);

// platforms/cuda.md, without the toolkit's headers
typedef struct CUstream_st *CUstream;
extern struct cublasContext *blas;
int cublasSetStream(struct cublasContext *handle, CUstream queue);
