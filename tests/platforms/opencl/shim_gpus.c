// Habits of the GPU vendors' drivers, taken from their sources and from users' reports.
//
//   nvidia  a GPU that allocates at a buffer's first use, limits the size of a `__constant` buffer,
//           counts a byte of local memory for any kernel, caches programs without regard to their
//           headers, and calls back too late to be of use
//   amd     runs blocks beyond the limit that it states, of kernels that require them
//   suspended  AMD's on a machine that has slept: a marker with no kernel before it in its batch is
//           timed by a clock that stood still meanwhile
//   mesa    rusticl: compiles for no named target, crashes on inline assembly, copies rows as one
//           where both pitches equal their number, and gives a `bool` in SPIR-V four bytes. Use it
//           with `spirv`, whose OpenCL C may then name that type BOOL.
#include "platforms/opencl/shim_poses.h"

#include "base/numbers.h"
#include "formats/spirv.h"

#include <CL/cl_ext.h>
#include <stdatomic.h>
#include <string.h>

// ---- NVIDIA -------------------------------------------------------------------------------------

#define CONSTANT_BYTES (64 * KIB)
enum { MAX_RESIDENT = 16 };

static cl_mem resident[MAX_RESIDENT];
static atomic_uint polls;

static cl_int get_gpu_info(cl_device_id device, cl_device_info name, size_t room, void *result,
                           size_t *size)
{
    static const cl_device_type type = CL_DEVICE_TYPE_GPU;
    return name == CL_DEVICE_TYPE ? answer(&type, sizeof type, room, result, size)
                                  : REAL(clGetDeviceInfo)(device, name, room, result, size);
}

static cl_int get_platform_name(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *result, size_t *size)
{
    static const char own[] = "NVIDIA CUDA";
    return name == CL_PLATFORM_NAME ? answer(own, sizeof own, room, result, size)
                                    : REAL(clGetPlatformInfo)(platform, name, room, result, size);
}

static size_t size_of(cl_mem buffer)
{
    size_t size = 0;
    if (buffer)
        REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

static bool make_resident(cl_mem buffer)
{
    size_t total = size_of(buffer);
    cl_mem *vacancy = NULL;
    for (cl_mem *place = resident; place < resident + MAX_RESIDENT; place++) {
        if (*place == buffer)
            return true;
        total += size_of(*place);
        vacancy = *place ? vacancy : place;
    }
    if (!vacancy || total > SHIM_GPU_BYTES)
        return false;
    *vacancy = buffer;
    return true;
}

static cl_int release_buffer(cl_mem buffer)
{
    for (cl_mem *place = resident; place < resident + MAX_RESIDENT; place++)
        *place = *place == buffer ? NULL : *place;
    return REAL(clReleaseMemObject)(buffer);
}

static cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem *buffers,
                      cl_mem_migration_flags flags, cl_uint waits, const cl_event *after,
                      cl_event *event)
{
    if (!make_resident(buffers[0]))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return REAL(clEnqueueMigrateMemObjects)(queue, count, buffers, flags, waits, after, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, const void *data, cl_uint waits, const cl_event *after,
                           cl_event *event)
{
    if (!make_resident(buffer))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, data, waits, after,
                                      event);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_kernel_arg_address_qualifier space = 0;
    REAL(clGetKernelArgInfo)
    (kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT && size_of(*(const cl_mem *)value) > CONSTANT_BYTES)
        return CL_OUT_OF_RESOURCES;
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

static cl_int get_kernel_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                              size_t room, void *result, size_t *size)
{
    cl_int error = REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, result, size);
    if (error == CL_SUCCESS && name == CL_KERNEL_LOCAL_MEM_SIZE)
        ++*(cl_ulong *)result;
    return error;
}

/// The latest program, which is not built again.
static struct {
    char *source;
    cl_program program;
    bool is_built;
} cached;

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *error)
{
    *error = CL_SUCCESS;
    cached.is_built = cached.source && strcmp(cached.source, texts[0]) == 0;
    if (!cached.is_built) {
        free(cached.source);
        cached.source = strdup(texts[0]);
        cached.program = REAL(clCreateProgramWithSource)(context, count, texts, lengths, error);
    }
    REAL(clRetainProgram)(cached.program);
    return cached.program;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                            void *user)
{
    if (program == cached.program && cached.is_built)
        return CL_SUCCESS;
    // The specification lets any driver refuse other options than those that made a binary.
    size_t source_size = 0;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, NULL, &source_size);
    if (source_size <= 1 && options)
        return CL_INVALID_BUILD_OPTIONS;
    return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

unsigned shim_polls(void)
{
    return polls;
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void *result,
                             size_t *size)
{
    polls++;
    return REAL(clGetEventInfo)(event, name, room, result, size);
}

static cl_int ignore_callback(cl_event event, cl_int state,
                              void(CL_CALLBACK *function)(cl_event, cl_int, void *), void *user)
{
    (void)event, (void)state, (void)function, (void)user;
    return CL_SUCCESS;
}

// ---- AMD ----------------------------------------------------------------------------------------

enum { MAX_LONE_MARKERS = 1024 };

static cl_int get_two_limits(cl_device_id device, cl_device_info name, size_t room, void *result,
                             size_t *size)
{
    static const cl_uint vendor = 0x1002;
    if (name == CL_DEVICE_VENDOR_ID)
        return answer(&vendor, sizeof vendor, room, result, size);
    const size_t items = name == CL_DEVICE_MAX_WORK_GROUP_SIZE ? SHIM_USUAL_ITEMS : SHIM_MOST_ITEMS;
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE || name == CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD)
        return answer(&items, sizeof items, room, result, size);
    return REAL(clGetDeviceInfo)(device, name, room, result, size);
}

static bool batch_has_kernel;
static cl_event lone_markers[MAX_LONE_MARKERS];
static size_t lone_count;

static cl_int run_in_batch(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                           const size_t *offset, const size_t *grid, const size_t *block,
                           cl_uint waits, const cl_event *after, cl_event *event)
{
    batch_has_kernel = true;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, grid, block, waits, after,
                                        event);
}

/// A fill is a kernel of the driver's.
static cl_int fill_in_batch(cl_command_queue queue, cl_mem buffer, const void *pattern,
                            size_t pattern_size, size_t offset, size_t size, cl_uint waits,
                            const cl_event *after, cl_event *event)
{
    batch_has_kernel = true;
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, waits,
                                     after, event);
}

static cl_int finish_batch(cl_command_queue queue)
{
    batch_has_kernel = false;
    return REAL(clFinish)(queue);
}

static cl_int end_batch(cl_command_queue queue)
{
    batch_has_kernel = false;
    return REAL(clFlush)(queue);
}

static cl_int mark_in_batch(cl_command_queue queue, cl_uint waits, const cl_event *after,
                            cl_event *event)
{
    cl_int error = REAL(clEnqueueMarkerWithWaitList)(queue, waits, after, event);
    // Retained, so that no other event gets its address.
    if (error == CL_SUCCESS && event && !batch_has_kernel && lone_count < MAX_LONE_MARKERS)
        REAL(clRetainEvent)(lone_markers[lone_count++] = *event);
    return error;
}

static cl_int get_time_of_two_clocks(cl_event event, cl_profiling_info name, size_t room,
                                     void *result, size_t *size)
{
    cl_ulong ns = 0;
    cl_int error = REAL(clGetEventProfilingInfo)(event, name, sizeof ns, &ns, NULL);
    bool is_lone = false;
    for (size_t i = 0; i < lone_count; i++)
        is_lone |= lone_markers[i] == event;
    ns += is_lone ? 0 : SHIM_SUSPENDED_NS;
    return error == CL_SUCCESS ? answer(&ns, sizeof ns, room, result, size) : error;
}

// ---- Mesa ---------------------------------------------------------------------------------------

static cl_int get_mesa_name(cl_platform_id platform, cl_platform_info name, size_t room,
                            void *result, size_t *size)
{
    static const char own[] = "rusticl";
    return name == CL_PLATFORM_NAME ? answer(own, sizeof own, room, result, size)
                                    : REAL(clGetPlatformInfo)(platform, name, room, result, size);
}

static cl_program create_without_target(cl_context context, cl_uint count, const char **texts,
                                        const size_t *lengths, cl_int *error)
{
    if (count != 1 || lengths)
        abort();
    const char *parts[] = {"#undef __x86_64__\n#undef __aarch64__\n#undef __SPIR__\n"
                           "#define __asm__ _Pragma(\"clang __debug crash\") __asm__\n",
                           texts[0]};
    return REAL(clCreateProgramWithSource)(context, COUNT_OF(parts), parts, NULL, error);
}

static cl_program create_with_wide_bools(cl_context context, const void *data, size_t size,
                                         cl_int *error)
{
    const char *parts[] = {"#define BOOL uchar\n", expected_spirv.equivalent};
    uint32_t bool_type = 0;
    const size_t header = (size_t)SPIRV_HEADER_WORDS * SPIRV_WORD;
    struct spirv_run rest = {(const char *)data + header, size - header};
    for (struct spirv_instruction instruction; spirv_take(&rest, &instruction);) {
        if (instruction.opcode == OP_TYPE_BOOL)
            bool_type = spirv_operand(instruction, 0);
        if (instruction.opcode == OP_PARAMETER && spirv_operand(instruction, 0) == bool_type)
            parts[0] = "#define BOOL uint\n";
    }
    return REAL(clCreateProgramWithSource)(context, COUNT_OF(parts), parts, NULL, error);
}

static cl_int join_rows(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                        const size_t *to_origin, const size_t *extent, size_t from_pitch,
                        size_t from_slice, size_t to_pitch, size_t to_slice, cl_uint waits,
                        const cl_event *after, cl_event *event)
{
    if (from_pitch == extent[1] && to_pitch == extent[1])
        from_pitch = to_pitch = extent[0];
    return REAL(clEnqueueCopyBufferRect)(queue, from, to, from_origin, to_origin, extent,
                                         from_pitch, from_slice, to_pitch, to_slice, waits, after,
                                         event);
}

const struct replacement gpu_replacements[] = {
    {"nvidia", "clGetDeviceInfo", (void *)get_gpu_info},
    {"nvidia", "clGetPlatformInfo", (void *)get_platform_name},
    {"nvidia", "clReleaseMemObject", (void *)release_buffer},
    {"nvidia", "clEnqueueMigrateMemObjects", (void *)migrate},
    {"nvidia", "clEnqueueWriteBuffer", (void *)write_buffer},
    {"nvidia", "clSetKernelArg", (void *)set_argument},
    {"nvidia", "clGetKernelWorkGroupInfo", (void *)get_kernel_info},
    {"nvidia", "clCreateProgramWithSource", (void *)create_program},
    {"nvidia", "clBuildProgram", (void *)build_program},
    {"nvidia", "clGetEventInfo", (void *)get_event_info},
    {"nvidia", "clSetEventCallback", (void *)ignore_callback},
    {"amd", "clGetDeviceInfo", (void *)get_two_limits},
    {"suspended", "clEnqueueNDRangeKernel", (void *)run_in_batch},
    {"suspended", "clEnqueueFillBuffer", (void *)fill_in_batch},
    {"suspended", "clFinish", (void *)finish_batch},
    {"suspended", "clFlush", (void *)end_batch},
    {"suspended", "clEnqueueMarkerWithWaitList", (void *)mark_in_batch},
    {"suspended", "clGetEventProfilingInfo", (void *)get_time_of_two_clocks},
    {"mesa", "clGetPlatformInfo", (void *)get_mesa_name},
    {"mesa", "clCreateProgramWithSource", (void *)create_without_target},
    {"mesa", "clCreateProgramWithIL", (void *)create_with_wide_bools},
    {"mesa", "clEnqueueCopyBufferRect", (void *)join_rows},
    {0},
};
