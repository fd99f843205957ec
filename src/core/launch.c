#include "core/launch.h"

#include "core/build.h"
#include "core/stream.h"

#include <inttypes.h>
#include <string.h>

#define MAX_ARGUMENT_BYTES MIB
enum { MAX_ARGUMENTS = 4096, MAX_ALIGNMENT = 4096, NATURAL_ALIGNMENT = 16 };

static const char axis_names[] = "xyz";

static anydsl_status_t check_axis(const struct device_info *limits, const struct kernel *kernel,
                                  const anydsl_launch_t *launch, int axis)
{
    const uint32_t grid = launch->grid[axis];
    const uint32_t block = launch->block[axis];
    const uint32_t required = kernel->info.required_block[axis];
    const char name = axis_names[axis];
    if (block == 0 || grid % block != 0)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "grid size %u is not a multiple of block size %u in %c", grid, block, name);
    if (block > limits->max_block[axis])
        return fail(ANYDSL_INVALID_ARGUMENT, "block size %u in %c exceeds the device's limit of %u",
                    block, name, limits->max_block[axis]);
    if (grid / block > limits->max_blocks[axis])
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "a grid of %u blocks in %c exceeds the device's limit of %u", grid / block,
                    name, limits->max_blocks[axis]);
    if (required != 0 && block != required)
        return fail(ANYDSL_INVALID_ARGUMENT, "block size %u in %c is not the %u that it requires",
                    block, name, required);
    return ANYDSL_OK;
}

static anydsl_status_t check_shape(const struct device_info *limits, const struct kernel *kernel,
                                   const anydsl_launch_t *launch)
{
    for (int axis = 0; axis < 3; axis++)
        TRY(check_axis(limits, kernel, launch, axis));
    const uint32_t *grid = launch->grid;
    const uint32_t *block = launch->block;
    uint64_t items = 0;
    if (__builtin_mul_overflow((uint64_t)grid[0] * grid[1], grid[2], &items))
        return fail(ANYDSL_INVALID_ARGUMENT, "a grid of %u x %u x %u has too many items to count",
                    grid[0], grid[1], grid[2]);
    uint64_t plane = (uint64_t)block[0] * block[1];
    if (plane > UINT32_MAX || plane * block[2] > kernel->info.max_block_items)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "a block of %u x %u x %u exceeds the limit of %u items", block[0], block[1],
                    block[2], kernel->info.max_block_items);
    if (launch->shared_bytes == 0 && kernel->argument_count != kernel->info.parameter_count)
        return fail(ANYDSL_INVALID_ARGUMENT, "it takes shared memory, but shared_bytes is 0");
    uint64_t shared = (uint64_t)launch->shared_bytes + kernel->info.static_shared_bytes;
    if (launch->shared_bytes > 0 && shared > limits->max_shared_bytes)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "%" PRIu64 " bytes of shared memory exceed the device's limit of %u", shared,
                    limits->max_shared_bytes);
    return ANYDSL_OK;
}

static uint32_t padded_size(const anydsl_args_t *args, uint32_t i)
{
    return args->alloc_sizes ? args->alloc_sizes[i] : args->sizes[i];
}

static uint32_t alignment_of(const anydsl_args_t *args, uint32_t i)
{
    return args->aligns && args->aligns[i] != 0 ? args->aligns[i] : NATURAL_ALIGNMENT;
}

static anydsl_status_t check_argument(const anydsl_args_t *args, uint32_t i)
{
    const uint32_t size = args->sizes[i];
    const uint32_t alignment = alignment_of(args, i);
    if (args->kinds[i] > ANYDSL_ARG_STRUCT)
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u has the unknown kind %u", i,
                    args->kinds[i]);
    if (!args->data[i] && size > 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "the address of argument %u is NULL", i);
    if (size > padded_size(args, i))
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u has size %u, above its alloc size of %u",
                    i, size, padded_size(args, i));
    if (args->kinds[i] == ANYDSL_ARG_POINTER &&
        (size != sizeof(void *) || padded_size(args, i) != size))
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u is a pointer, so its size must be %zu", i,
                    sizeof(void *));
    if (!is_power_of_two(alignment) || alignment > MAX_ALIGNMENT)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the alignment %u of argument %u is not a power of two up to %d", alignment, i,
                    MAX_ALIGNMENT);
    return ANYDSL_OK;
}

static anydsl_status_t check_against(const struct parameter *parameter, const anydsl_args_t *args,
                                     uint32_t i)
{
    if (parameter->kind == PARAMETER_POINTER) {
        if (args->kinds[i] == ANYDSL_ARG_VALUE)
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "argument %u is a value of size %u, but the kernel takes a pointer", i,
                        args->sizes[i]);
        return ANYDSL_OK;
    }
    if (parameter->kind == PARAMETER_VALUE && args->kinds[i] == ANYDSL_ARG_POINTER)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "argument %u is a pointer, but the kernel takes a value", i);
    if (parameter->size != 0 && parameter->size != padded_size(args, i))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "argument %u has size %u, but the kernel takes %u bytes", i,
                    padded_size(args, i), parameter->size);
    return ANYDSL_OK;
}

/// Also gives the storage that a copy of the arguments needs.
static anydsl_status_t check_arguments(const struct kernel *kernel, const anydsl_args_t *args,
                                       size_t *storage)
{
    const bool checked = kernel->info.knows_parameters;
    if (checked && args->count != kernel->argument_count)
        return fail(ANYDSL_INVALID_ARGUMENT, "it takes %u arguments, but was given %u",
                    kernel->argument_count, args->count);
    if (args->count > MAX_ARGUMENTS)
        return fail(ANYDSL_INVALID_ARGUMENT, "%u arguments exceed the limit of %d", args->count,
                    MAX_ARGUMENTS);
    if (args->count > 0 && (!args->data || !args->sizes || !args->kinds))
        return fail(ANYDSL_INVALID_ARGUMENT, "the array of arguments, sizes or kinds is NULL");

    uint64_t bytes = 0;
    const struct parameter *parameter = kernel->info.parameters;
    for (uint32_t i = 0; i < args->count; i++) {
        TRY(check_argument(args, i));
        if (checked) {
            while (parameter->kind == PARAMETER_SHARED)
                parameter++;
            TRY(check_against(parameter++, args, i));
        }
        bytes += (uint64_t)padded_size(args, i) + alignment_of(args, i) - 1;
    }
    if (bytes > MAX_ARGUMENT_BYTES)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "arguments with a size of %" PRIu64 " bytes exceed the limit of %" PRIu64,
                    bytes, MAX_ARGUMENT_BYTES);
    *storage = bytes + args->count * (sizeof(void *) + sizeof(struct argument));
    return ANYDSL_OK;
}

/// Copies the arguments to behind the command, and finds the memory that pointers refer to.
static anydsl_status_t copy_arguments(struct stream *stream, const anydsl_args_t *args,
                                      struct command *command)
{
    struct launch *launch = &command->launch;
    launch->count = args->count;
    launch->values = (void **)(command + 1);
    launch->arguments = (struct argument *)(launch->values + args->count);
    char *next = (char *)(launch->arguments + args->count);
    for (uint32_t i = 0; i < args->count; i++) {
        struct argument *argument = &launch->arguments[i];
        *argument = (struct argument){.size = padded_size(args, i),
                                      .alignment = (uint16_t)alignment_of(args, i),
                                      .kind = args->kinds[i]};
        next += -(uintptr_t)next & (argument->alignment - 1U);
        launch->values[i] = next;
        if (argument->kind == ANYDSL_ARG_POINTER) {
            void *pointer = NULL;
            memcpy(&pointer, args->data[i], sizeof pointer);
            memcpy(next, &pointer, sizeof pointer);
            anydsl_status_t status =
                pointer ? location_find_argument(&stream->memory_cache, stream->device, pointer,
                                                 &argument->memory)
                        : ANYDSL_OK;
            if (status != ANYDSL_OK)
                return fail(status, "argument %u: %s", i, error_message());
        } else {
            const uint32_t size = args->sizes[i];
            if (size > 0)
                memcpy(next, args->data[i], size);
            if (size < argument->size)
                memset(next + size, 0, argument->size - size);
            command->outlives_issue |= argument->kind == ANYDSL_ARG_STRUCT;
        }
        next += argument->size;
    }
    return ANYDSL_OK;
}

static anydsl_status_t submit(struct stream *stream, int32_t id, const struct kernel *kernel,
                              const anydsl_launch_t *launch)
{
    size_t storage = 0;
    TRY(check_shape(stream->device->info, kernel, launch));
    TRY(check_arguments(kernel, &launch->args, &storage));
    struct command *command = NULL;
    TRY(stream_begin(stream, id, COMMAND_LAUNCH, storage, &command));
    command->launch.kernel = kernel->info.kernel;
    command->kernel = kernel;
    command->launch.name = kernel->name;
    memcpy(command->launch.grid, launch->grid, sizeof launch->grid);
    memcpy(command->launch.block, launch->block, sizeof launch->block);
    command->launch.shared_bytes = launch->shared_bytes;
    anydsl_status_t status = copy_arguments(stream, &launch->args, command);
    if (status == ANYDSL_OK)
        return stream_commit(stream, command);
    stream_abandon(stream, command);
    return status;
}

anydsl_status_t launch_enqueue(int32_t id, const anydsl_launch_t *launch)
{
    struct stream *stream = NULL;
    TRY(stream_get(id, &stream));
    if (!launch)
        return fail(ANYDSL_INVALID_ARGUMENT, "the launch is NULL");
    if (!launch->file || !launch->name)
        return fail(ANYDSL_INVALID_ARGUMENT, "the %s is NULL",
                    launch->file ? "kernel name" : "file");
    if (launch->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the launch's `next` must be NULL");
    if (launch->grid[0] == 0 || launch->grid[1] == 0 || launch->grid[2] == 0)
        return ANYDSL_OK;

    const struct kernel *kernel = NULL;
    TRY(kernel_find(stream->device, launch->file, launch->name, &kernel));
    anydsl_status_t status = submit(stream, id, kernel, launch);
    if (status != ANYDSL_OK)
        error_set("kernel '%s' of '%s': %s", launch->name, launch->file, error_message());
    return status == ANYDSL_OK ? status : build_tag_failure(status, kernel->diagnostic_id);
}
