// What is rewritten on the way to a compiler, and read of its answers. The compilers are made up
// here, and answer with parts of the input.
#include "base/file.h"
#include "base/numbers.h"
#include "base/process.h"
#include "core/module/source.h"
#include "features/fusion/cuda_writer.h"
#include "features/fusion/opencl_writer.h"
#include "features/fusion/writer.h"
#include "hardening/fuzz/library.h"
#include "platforms/opencl/binary.h"
#include "platforms/opencl/compile.h"
#include "platforms/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { PARAMETERS = 2 };

static struct {
    const char *names, *types[PARAMETERS];
    const char *log; // A build fails unless it is empty.
    struct text source;
} compiler;

static cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *needed)
{
    if (needed)
        *needed = size;
    if (value && size > room)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, size);
    return CL_SUCCESS;
}

static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *error)
{
    (void)context, (void)count, (void)lengths, (void)error;
    const char *probe = strstr(sources[0], "\n\n#if 0 || !defined("); // It is left out.
    if (!compiler.source.data)
        text_append(&compiler.source, sources[0],
                    probe ? (size_t)(probe - sources[0]) : strlen(sources[0]));
    return (cl_program)&compiler;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *user)
{
    (void)program, (void)count, (void)devices, (void)options, (void)notify, (void)user;
    return compiler.log[0] ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int get_log(cl_program program, cl_device_id device, cl_program_build_info what,
                      size_t room, void *value, size_t *needed)
{
    (void)program, (void)device, (void)what;
    return answer(compiler.log, strlen(compiler.log) + 1, room, value, needed);
}

/// The program has some kernels, and a binary of one byte.
static cl_int get_program_info(cl_program program, cl_program_info what, size_t room, void *value,
                               size_t *needed)
{
    (void)program;
    if (what == CL_PROGRAM_KERNEL_NAMES)
        return answer(compiler.names, strlen(compiler.names) + 1, room, value, needed);
    if (what == CL_PROGRAM_BINARIES)
        return answer("", 1, 1, *(void **)value, NULL);
    return answer(&(size_t){1}, sizeof(size_t), room, value, needed);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
    (void)program, (void)name, (void)error;
    return (cl_kernel)&compiler;
}

static cl_int count_parameters(cl_kernel kernel, cl_kernel_info what, size_t room, void *value,
                               size_t *needed)
{
    (void)kernel, (void)what;
    return answer(&(cl_uint){PARAMETERS}, sizeof(cl_uint), room, value, needed);
}

static cl_int get_parameter(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, size_t room,
                            void *value, size_t *needed)
{
    (void)kernel;
    const char *type = compiler.types[index];
    const cl_kernel_arg_address_qualifier space =
        strchr(type, '*') ? CL_KERNEL_ARG_ADDRESS_GLOBAL : CL_KERNEL_ARG_ADDRESS_PRIVATE;
    return what == CL_KERNEL_ARG_TYPE_NAME ? answer(type, strlen(type) + 1, room, value, needed)
                                           : answer(&space, sizeof space, room, value, needed);
}

static cl_int get_block(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                        size_t room, void *value, size_t *needed)
{
    (void)kernel, (void)device, (void)what;
    return answer((size_t[]){1, 1, 1}, 3 * sizeof(size_t), room, value, needed);
}

static cl_int release_kernel(cl_kernel kernel)
{
    return kernel ? CL_SUCCESS : CL_INVALID_KERNEL;
}

static cl_int release_program(cl_program program)
{
    return program ? CL_SUCCESS : CL_INVALID_PROGRAM;
}

/// Takes four fields: the kernels' names, the types of their two parameters, and the log.
static struct opencl_device *make_up_opencl(struct input *input)
{
    static struct opencl_device device = {.language_option = ""};
    opencl.clCreateProgramWithSource = create_program;
    opencl.clBuildProgram = build_program;
    opencl.clGetProgramBuildInfo = get_log;
    opencl.clGetProgramInfo = get_program_info;
    opencl.clCreateKernel = create_kernel;
    opencl.clGetKernelInfo = count_parameters;
    opencl.clGetKernelArgInfo = get_parameter;
    opencl.clGetKernelWorkGroupInfo = get_block;
    opencl.clReleaseKernel = release_kernel;
    opencl.clReleaseProgram = release_program;
    compiler.names = next_field(input);
    for (size_t i = 0; i < PARAMETERS; i++)
        compiler.types[i] = next_field(input);
    compiler.log = next_field(input);
    return &device;
}

/// The compiler may get a comment after the source, which adds three lines.
static void check_lines_stay(const struct code *code)
{
    struct text *given = &compiler.source;
    const size_t lines = count_of_byte(code->data, code->size, '\n');
    const size_t added = count_of_byte(given->data, given->size, '\n') - lines;
    HOLDS(added == 0 || (added == 3 && strstr(given->data, "\n\n// ")));
    text_free(given);
}

/// Fields: a source, and the driver's answers. Lines stay, and the clbin can be read again.
void fuzz_opencl(struct input input)
{
    if (may_name_other_files(input))
        return;
    put_file("a.h", "", 0);
    const char *source = next_field(&input);
    struct code code = code_of(source, strlen(source));
    code.device = make_up_opencl(&input);
    struct text binary = {0};
    struct text names = {0};
    const anydsl_status_t status = opencl_compile(&code, "", &binary, &code.format);
    HOLDS(status == (compiler.log[0] ? ANYDSL_COMPILE_FAILED : ANYDSL_OK));
    check_lines_stay(&code);
    code = code_of(binary.data, binary.size);
    HOLDS(status != ANYDSL_OK || opencl_list_kernels(&code, &names) == ANYDSL_OK);
    text_free(&binary);
    text_free(&names);
}

/// The stages come from the first file, the second and the first again.
static void fuse(const struct dialect *dialect, void *device, const struct launch *launch,
                 const struct code files[2])
{
    struct writer writer = {.dialect = dialect,
                            .platform = platform_get(ANYDSL_OPENCL),
                            .device = device,
                            .info = &(struct device_info){.name = ""}};
    anydsl_status_t status = ANYDSL_OK;
    for (int i = 0; i < 3 && status == ANYDSL_OK; i++)
        status = writer_add_stage(&writer, launch, &files[i % 2]);
    if (status == ANYDSL_OK && writer_write(&writer) == ANYDSL_OK)
        HOLDS(strlen(writer.text.data) == writer.text.size &&
              strstr(writer.text.data, FUSED_KERNEL_NAME "("));
    writer_free(&writer);
}

/// Fields: two sources, and the driver's answers, whose names are one kernel's.
void fuzz_wrappers(struct input input)
{
    if (may_name_other_files(input))
        return;
    struct code files[2];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *source = next_field(&input);
        files[i] = code_of(source, strlen(source));
    }
    struct opencl_device *device = make_up_opencl(&input);
    const struct launch launch = {.kernel = &(struct opencl_kernel){0},
                                  .name = compiler.names,
                                  .block = {1, 1, 1},
                                  .count = PARAMETERS,
                                  .arguments = (struct argument[PARAMETERS]){{0}}};
    fuse(&opencl_dialect, device, &launch, files);
    fuse(&cuda_dialect, NULL, &launch, files);
    text_free(&compiler.source);
}

/// Takes the place of every program that the library would start. Keeps the LLVM IR that it gets.
anydsl_status_t __wrap_process_run(const struct command_line *line, struct text *output)
{
    (void)output;
    const char *input = "";
    const char *previous = "";
    const char *last = "";
    for (const char *word = NULL; next_name(&line->words, &word);) {
        previous = last;
        last = word;
    }
    // Clang's line ends in its input and its output; that of a C compiler in a library.
    if (strncmp(last, "-o", 2) == 0)
        input = previous;
    if (input[0])
        HOLDS(file_read(input, MAX_FILE_BYTES, &compiler.source) == ANYDSL_OK);
    return fail(ANYDSL_COMPILE_FAILED, "%s:%s", input, compiler.log);
}

/// Fields: a source, flags and the log. It is compiled as C, as NVVM IR and as AMD's IR.
void fuzz_compilers(struct input input)
{
    static const struct {
        uint32_t platform;
        const char *extension, *target;
    } builds[] = {{ANYDSL_HOST, "c", "x86_64"},
                  {ANYDSL_CUDA, "nvvm", "sm_80"},
                  {ANYDSL_HSA, "amdgpu", "gfx906"}};
    // It is never started, but must exist.
    put_file("clang", "", 0);
    HOLDS(chmod("clang", S_IRWXU) == 0 && setenv("ANYDSL_CLANG", "./clang", 1) == 0);
    const char *source = next_field(&input);
    struct code code = code_of(source, strlen(source));
    code.flags = next_field(&input);
    compiler.log = next_field(&input);
    for (size_t i = 0; i < COUNT_OF(builds); i++) {
        const struct platform *platform = platform_get(builds[i].platform);
        if (!platform)
            continue;
        code.format = source_format(platform, builds[i].extension);
        const struct format *format = NULL;
        struct text binary = {0};
        const anydsl_status_t status = platform->compile(&code, builds[i].target, &binary, &format);
        HOLDS(status == ANYDSL_COMPILE_FAILED || status == ANYDSL_NOT_FOUND);
        if (compiler.source.data) {
            // NVVM IR may get a function at its end.
            const char *added = strstr(compiler.source.data + code.size, "\ndefine linkonce");
            compiler.source.size -= added ? strlen(added) : 0;
            HOLDS(compiler.source.size == code.size);
            check_lines_stay(&code);
        }
        text_free(&binary);
    }
}
