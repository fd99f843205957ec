// The clbin format: a driver's binary, with the kernels' parameters, which not every driver keeps.
// Some drivers crash on a binary that is cut short, so it has a checksum of its own.
//
// Version 1, with numbers of 32 bits in the host's byte order: "clb1"; the number of kernels; for
// each its name with a NUL, its number of parameters, and their kinds and sizes in pairs; the
// driver's binary; and the XXH3-64 of all that.
#include "base/hash.h"
#include "platforms/opencl/opencl.h"

#include <string.h>

static const char magic[4] = {'c', 'l', 'b', '1'};

// Stored, so they must not follow a change of `enum parameter_kind`.
_Static_assert(PARAMETER_ANY == 0 && PARAMETER_VALUE == 1 && PARAMETER_POINTER == 2 &&
                   PARAMETER_SHARED == 3,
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

anydsl_status_t opencl_write_binary(cl_program program, const struct opencl_kernel *kernels,
                                    struct text *binary)
{
    uint32_t count = 0;
    for (const struct opencl_kernel *kernel = kernels; kernel; kernel = kernel->next)
        count++;
    text_append(binary, magic, sizeof magic);
    put(binary, count);
    for (const struct opencl_kernel *kernel = kernels; kernel; kernel = kernel->next) {
        text_append(binary, kernel->name, strlen(kernel->name) + 1);
        put(binary, kernel->parameter_count);
        for (uint32_t i = 0; i < kernel->parameter_count; i++) {
            put(binary, kernel->parameters[i].kind);
            put(binary, kernel->parameters[i].size);
        }
    }
    // There is nothing to load from a program without kernels, and drivers differ on making it.
    const anydsl_status_t status = count > 0 ? append_program(program, binary) : ANYDSL_OK;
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

static anydsl_status_t take(struct opencl_bytes *rest, uint32_t *number)
{
    if (rest->size < sizeof *number)
        return fail_damaged();
    memcpy(number, rest->data, sizeof *number);
    rest->data += sizeof *number;
    rest->size -= sizeof *number;
    return ANYDSL_OK;
}

static anydsl_status_t read_kernel(struct opencl_bytes *rest, struct opencl_kernel **kernels)
{
    const char *name = rest->data;
    const size_t length = strnlen(name, rest->size);
    if (length == rest->size)
        return fail_damaged();
    *rest = (struct opencl_bytes){name + length + 1, rest->size - length - 1};
    uint32_t count = 0;
    TRY(take(rest, &count));
    if (count > rest->size / (2 * sizeof count))
        return fail_damaged();
    TRY(opencl_add_kernel(name, count, kernels));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t kind = 0;
        TRY(take(rest, &kind));
        TRY(take(rest, &(*kernels)->parameters[i].size));
        if (kind > PARAMETER_SHARED)
            return fail_damaged();
        (*kernels)->parameters[i].kind = (enum parameter_kind)kind;
    }
    return ANYDSL_OK;
}

anydsl_status_t opencl_read_binary(const struct code *code, struct opencl_kernel **kernels,
                                   struct opencl_bytes *program)
{
    uint64_t checksum = 0;
    if (code->size < sizeof magic + sizeof checksum || memcmp(code->data, magic, sizeof magic) != 0)
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a clbin of this runtime, or is truncated");
    const size_t size = code->size - sizeof checksum;
    memcpy(&checksum, code->data + size, sizeof checksum);
    if (checksum != XXH3_64bits(code->data, size))
        return fail_damaged();
    *program = (struct opencl_bytes){code->data + sizeof magic, size - sizeof magic};
    uint32_t count = 0;
    TRY(take(program, &count));
    for (uint32_t i = 0; i < count; i++)
        TRY(read_kernel(program, kernels));
    return ANYDSL_OK;
}

anydsl_status_t opencl_list_kernels(const struct code *code, struct text *names)
{
    struct opencl_kernel *kernels = NULL;
    struct opencl_bytes program;
    anydsl_status_t status = opencl_read_binary(code, &kernels, &program);
    for (const struct opencl_kernel *kernel = kernels; kernel; kernel = kernel->next)
        text_append(names, kernel->name, strlen(kernel->name) + 1);
    opencl_free_signatures(kernels);
    return status;
}
