// Version 2, with numbers of 32 bits in the host's byte order: "clb2"; the number of kernels; for
// each its name with a NUL, its number of parameters, and those; the driver's binary; and the
// XXH3-64 of all that, since some drivers crash on a truncated binary. A parameter is its kind,
// size, type, lanes, element size and constness, and its name with a NUL. In version 1, "clb1", it
// ends after the size.
#include "platforms/opencl/binary.h"

#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

static const char magic[4] = {'c', 'l', 'b', '2'};
static const char first_magic[4] = {'c', 'l', 'b', '1'};

// Stored, so they must not follow a change of the public enums.
_Static_assert(ANYDSL_PARAMETER_ANY == 0 && ANYDSL_PARAMETER_VALUE == 1 &&
                   ANYDSL_PARAMETER_POINTER == 2 && ANYDSL_PARAMETER_SHARED == 3,
               "the kinds of version 1");
_Static_assert(ANYDSL_TYPE_INT8 == 2 && ANYDSL_TYPE_UINT8 == 6 && ANYDSL_TYPE_FLOAT16 == 10 &&
                   ANYDSL_TYPE_RECORD == 14,
               "the types of version 2");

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
            const anydsl_parameter_t *parameter = &kernel->parameters[i];
            put(binary, parameter->kind);
            put(binary, parameter->size);
            put(binary, parameter->type);
            put(binary, parameter->lanes);
            put(binary, parameter->element_size);
            put(binary, parameter->is_const);
            text_append(binary, parameter->name, strlen(parameter->name) + 1);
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

static bool take_name(struct opencl_bytes *rest, const char **name)
{
    const char *end = memchr(rest->data, '\0', rest->size);
    *name = rest->data;
    if (end)
        *rest = (struct opencl_bytes){end + 1, rest->size - (size_t)(end + 1 - *name)};
    return end != NULL;
}

static bool take_parameter(struct opencl_bytes *rest, bool has_types, anydsl_parameter_t *parameter)
{
    uint32_t kind = 0;
    uint32_t type = 0;
    uint32_t is_const = 0;
    if (!take(rest, &kind) || !take(rest, &parameter->size))
        return false;
    if (has_types && !(take(rest, &type) && take(rest, &parameter->lanes) &&
                       take(rest, &parameter->element_size) && take(rest, &is_const) &&
                       take_name(rest, &parameter->name)))
        return false;
    parameter->kind = (anydsl_parameter_kind_t)kind;
    parameter->type = (anydsl_type_t)type;
    parameter->is_const = is_const != 0;
    return kind <= ANYDSL_PARAMETER_SHARED && type <= ANYDSL_TYPE_RECORD;
}

static anydsl_status_t read_kernel(struct opencl_bytes *rest, bool has_types,
                                   struct opencl_program *program)
{
    const char *name = NULL;
    uint32_t count = 0;
    if (!take_name(rest, &name) || !take(rest, &count) || count > rest->size / (2 * sizeof count))
        return fail_damaged();
    struct opencl_kernel *kernel = NULL;
    TRY(opencl_add_kernel(program, name, count, &kernel));
    for (uint32_t i = 0; i < count; i++) {
        anydsl_parameter_t parameter = {0};
        if (!take_parameter(rest, has_types, &parameter))
            return fail_damaged();
        TRY(opencl_set_parameter(kernel, i, parameter));
    }
    return ANYDSL_OK;
}

anydsl_status_t opencl_read_binary(const struct code *code, struct opencl_program *program,
                                   struct opencl_bytes *rest)
{
    uint64_t checksum = 0;
    const bool fits = code->size >= sizeof magic + sizeof checksum;
    const bool has_types = fits && memcmp(code->data, magic, sizeof magic) == 0;
    if (!has_types && !(fits && memcmp(code->data, first_magic, sizeof magic) == 0))
        return fail(ANYDSL_INVALID_ARTIFACT, "it is not a clbin of this runtime, or is truncated");
    const size_t size = code->size - sizeof checksum;
    memcpy(&checksum, code->data + size, sizeof checksum);
    *rest = (struct opencl_bytes){code->data + sizeof magic, size - sizeof magic};
    uint32_t count = 0;
    if (checksum != XXH3_64bits(code->data, size) || !take(rest, &count))
        return fail_damaged();
    for (uint32_t i = 0; i < count; i++)
        TRY(read_kernel(rest, has_types, program));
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
