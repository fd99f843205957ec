// The clbin format: a driver's binary, with the kernels' parameters, which not every driver keeps.
#pragma once

#include "platforms/opencl/program.h"

struct opencl_bytes {
    const char *data;
    size_t size;
};

anydsl_status_t opencl_write_binary(const struct opencl_program *program, struct text *binary);

/// Lists the kernels in `program`. `rest` is the driver's part.
anydsl_status_t opencl_read_binary(const struct code *code, struct opencl_program *program,
                                   struct opencl_bytes *rest);
anydsl_status_t opencl_list_kernels(const struct code *code, struct text *names);
