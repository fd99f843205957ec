// Version 1, with numbers of 32 bits in the host's byte order: "clb1"; the number of kernels; for
// each its name with a NUL, its number of parameters, and their kinds and sizes in pairs; the
// driver's binary; and the XXH3-64 of all that, since some drivers crash on a truncated binary.
#include "platforms/opencl/binary.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static const char magic[4] = {'c', 'l', 'b', '1'};

// Stored, so they must not follow a change of `anydsl_parameter_kind_t`.
_Static_assert(ANYDSL_PARAMETER_ANY == 0 && ANYDSL_PARAMETER_VALUE == 1 &&
                   ANYDSL_PARAMETER_POINTER == 2 && ANYDSL_PARAMETER_SHARED == 3,
               "the kinds of version 1");

static void put(struct text *binary, uint32_t number)
{
    text_append(binary, &number, sizeof number);
}

static anydsl_status_t append_program(cl_program program, struct text *binary)
{
    size_t size = 0;
    TRY(CL_STATUS(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    if (size == 0)
        return fail(ANYDSL_DRIVER_ERROR, "its size is 0");
    unsigned char *data = malloc(size);
    if (!data)
        return fail_memory();
    anydsl_status_t status =
        CL_STATUS(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof data, &data, NULL);
    if (status == ANYDSL_OK)
        text_append(binary, data, size);
    free(data);
    return status;
}

anydsl_status_t opencl_write_binary(const struct opencl_program *program, struct text *binary)
{
    uint32_t count = 0;
    for (const struct opencl_kernel *kernel = program->kernels; kernel; kernel = kernel->next)
        count++;
    text_append(binary, magic, sizeof magic);
    put(binary, count);
    for (const struct opencl_kernel *kernel = program->kernels; kernel; kernel = kernel->next) {
        text_append(binary, kernel->name, strlen(kernel->name) + 1);
        put(binary, kernel->parameter_count);
        for (uint32_t i = 0; i < kernel->parameter_count; i++) {
            put(binary, kernel->parameters[i].kind);
            put(binary, kernel->parameters[i].size);
        }
    }
    // There is nothing to load from a program without kernels, and drivers differ on making it.
    const anydsl_status_t status = count > 0 ? append_program(program->handle, binary) : ANYDSL_OK;
    if (status == ANYDSL_DRIVER_ERROR)
        return fail(ANYDSL_INVALID_ARTIFACT, "the driver gave no binary: %s", error_message());
    TRY(status);
    TRY(text_status(binary));
    const uint64_t checksum = XXH3_64bits(binary->data, binary->size);
    text_append(binary, &checksum, sizeof checksum);
    return text_status(binary);
}

static anydsl_status_t fail_damaged(void)
{
    return fail(ANYDSL_INVALID_ARTIFACT, "the clbin is truncated or damaged");
}

static bool take(struct opencl_bytes *rest, uint32_t *number)
{
    if (rest->size < sizeof *number)
        return false;
    memcpy(number, rest->data, sizeof *number);
    *rest = (struct opencl_bytes){rest->data + sizeof *number, rest->size - sizeof *number};
    return true;
}

static anydsl_status_t read_kernel(struct opencl_bytes *rest, struct opencl_program *program)
{
    const char *name = rest->data;
    const char *end = memchr(name, '\0', rest->size);
    if (!end)
        return fail_damaged();
    *rest = (struct opencl_bytes){end + 1, rest->size - (size_t)(end + 1 - name)};
    uint32_t count = 0;
    if (!take(rest, &count) || count > rest->size / (2 * sizeof count))
        return fail_damaged();
    TRY(opencl_add_kernel(program, name, count));
    for (uint32_t i = 0, kind = 0, size = 0; i < count; i++) {
        if (!take(rest, &kind) || !take(rest, &size) || kind > ANYDSL_PARAMETER_SHARED)
            return fail_damaged();
        program->kernels->parameters[i] =
            (anydsl_parameter_t){.kind = (anydsl_parameter_kind_t)kind, .size = size};
    }
    return ANYDSL_OK;
}

anydsl_status_t opencl_read_binary(const struct code *code, struct opencl_program *program,
                                   struct opencl_bytes *rest)
{
    uint64_t checksum = 0;
    if (code->size < sizeof magic + sizeof checksum || memcmp(code->data, magic, sizeof magic) != 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a clbin of this runtime, or is truncated");
    const size_t size = code->size - sizeof checksum;
    memcpy(&checksum, code->data + size, sizeof checksum);
    *rest = (struct opencl_bytes){code->data + sizeof magic, size - sizeof magic};
    uint32_t count = 0;
    if (checksum != XXH3_64bits(code->data, size) || !take(rest, &count))
        return fail_damaged();
    for (uint32_t i = 0; i < count; i++)
        TRY(read_kernel(rest, program));
    return ANYDSL_OK;
}

anydsl_status_t opencl_list_kernels(const struct code *code, struct text *names)
{
    struct opencl_program program = {0};
    const anydsl_status_t status = opencl_read_binary(code, &program, &(struct opencl_bytes){0});
    for (const struct opencl_kernel *kernel = program.kernels; kernel; kernel = kernel->next)
        text_append(names, kernel->name, strlen(kernel->name) + 1);
    opencl_free_program(&program);
    return status;
}
