#include "core/work/launch_check.h"

#include "base/numbers.h"

#include <inttypes.h>

#define MAX_ARGUMENT_BYTES MIB
enum { MAX_ALIGNMENT = 4096 };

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

static anydsl_status_t check_shared(const struct device_info *limits, const struct kernel *kernel,
                                    const anydsl_launch_t *launch)
{
    const uint32_t pointers = kernel->info.parameter_count - kernel->argument_count;
    if (launch->shared_bytes == 0 && pointers > 0)
        return fail(ANYDSL_INVALID_ARGUMENT, "it takes shared memory, but shared_bytes is 0");
    // Each shared pointer gets `shared_bytes` of its own.
    const uint64_t shared =
        max_u64(pointers, 1) * launch->shared_bytes + kernel->info.static_shared_bytes;
    if (shared > limits->max_shared_bytes)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "%" PRIu64 " bytes of shared memory exceed the device's limit of %u", shared,
                    limits->max_shared_bytes);
    return ANYDSL_OK;
}

anydsl_status_t launch_check_shape(const struct device_info *limits, const struct kernel *kernel,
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
    const uint64_t blocks = items / (plane * block[2]);
    if (limits->max_grid_blocks != 0 && blocks > limits->max_grid_blocks)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "a grid of %" PRIu64 " blocks exceeds the device's limit of %" PRIu64, blocks,
                    limits->max_grid_blocks);
    return check_shared(limits, kernel, launch);
}

static uint32_t padded_size(const anydsl_args_t *args, uint32_t i)
{
    return args->alloc_sizes ? args->alloc_sizes[i] : args->sizes[i];
}

/// These two take apart what `ANYDSL_TYPED` makes.
static uint8_t kind_of(const anydsl_args_t *args, uint32_t i)
{
    return args->kinds[i] % ANYDSL_TYPED(0, 1);
}

static anydsl_type_t type_of(const anydsl_args_t *args, uint32_t i)
{
    return args->kinds[i] / ANYDSL_TYPED(0, 1);
}

static bool is_pointer(const anydsl_args_t *args, uint32_t i)
{
    return kind_of(args, i) == ANYDSL_ARG_POINTER || kind_of(args, i) == ANYDSL_ARG_CONST_POINTER;
}

static bool points_to_records(const anydsl_args_t *args, uint32_t i)
{
    return is_pointer(args, i) && type_of(args, i) == ANYDSL_TYPE_RECORD;
}

static uint32_t alignment_of(const anydsl_args_t *args, uint32_t i)
{
    const uint32_t size = args->sizes[i];
    const uint32_t given = args->aligns ? args->aligns[i] : size;
    // Callers also pass their sizes for both arrays. A size is a multiple of its type's alignment.
    if (given == 0 || given == size || points_to_records(args, i))
        return (uint32_t)max_u64(NATURAL_ALIGNMENT, min_u64(size & -size, MAX_ALIGNMENT));
    return given;
}

static anydsl_status_t check_argument(const anydsl_args_t *args, uint32_t i)
{
    const uint32_t size = args->sizes[i];
    const uint32_t alignment = alignment_of(args, i);
    if (kind_of(args, i) > ANYDSL_ARG_CONST_POINTER || type_of(args, i) > ANYDSL_TYPE_RECORD)
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u has the unknown kind %u", i,
                    args->kinds[i]);
    if (size > padded_size(args, i))
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u has size %u, above its alloc size of %u",
                    i, size, padded_size(args, i));
    if (is_pointer(args, i) && (size != sizeof(void *) || padded_size(args, i) != size))
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u is a pointer, so its size must be %zu", i,
                    sizeof(void *));
    if (!is_power_of_two(alignment) || alignment > MAX_ALIGNMENT)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "the alignment %u of argument %u is not a power of two up to %d", alignment, i,
                    MAX_ALIGNMENT);
    return ANYDSL_OK;
}

static anydsl_status_t check_against(const struct kernel_info *info,
                                     const anydsl_parameter_t *parameter, const anydsl_args_t *args,
                                     uint32_t i)
{
    if (parameter->kind == ANYDSL_PARAMETER_POINTER) {
        const bool fits = parameter->size != 0 && parameter->size == padded_size(args, i);
        if ((kind_of(args, i) == ANYDSL_ARG_VALUE || info->pointers_are_values) && !fits)
            return fail(ANYDSL_INVALID_ARGUMENT,
                        "argument %u is a value of size %u, but the kernel takes a pointer", i,
                        args->sizes[i]);
        return ANYDSL_OK;
    }
    if (parameter->kind == ANYDSL_PARAMETER_VALUE && is_pointer(args, i))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "argument %u is a pointer, but the kernel takes a value", i);
    if (parameter->size != 0 && parameter->size != padded_size(args, i))
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "argument %u has size %u, but the kernel takes %u bytes", i,
                    padded_size(args, i), parameter->size);
    return ANYDSL_OK;
}

/// A record may stand for several numbers, as for the lanes of a vector.
static anydsl_status_t check_records(const anydsl_parameter_t *parameter, uint32_t size, uint32_t i)
{
    const uint32_t taken = parameter->element_size;
    if (size == 0 || taken == 0 || size == taken ||
        (parameter->type != ANYDSL_TYPE_RECORD && size % taken == 0))
        return ANYDSL_OK;
    return fail(ANYDSL_INVALID_ARGUMENT,
                "argument %u points to records of %u bytes, but the kernel takes elements of %u", i,
                size, taken);
}

/// The argument is entry `i` of `args`, and has `number` in messages.
static anydsl_status_t check_type(const anydsl_parameter_t *parameter, const anydsl_args_t *args,
                                  uint32_t i, uint32_t number)
{
    // Types that agree have the same number.
    static const struct {
        const char *name;
        anydsl_type_t number;
    } types[] = {
        [ANYDSL_TYPE_BOOL] = {"bool", ANYDSL_TYPE_INT8},
        [ANYDSL_TYPE_INT8] = {"int8", ANYDSL_TYPE_INT8},
        [ANYDSL_TYPE_UINT8] = {"uint8", ANYDSL_TYPE_INT8},
        [ANYDSL_TYPE_INT16] = {"int16", ANYDSL_TYPE_INT16},
        [ANYDSL_TYPE_UINT16] = {"uint16", ANYDSL_TYPE_INT16},
        [ANYDSL_TYPE_INT32] = {"int32", ANYDSL_TYPE_INT32},
        [ANYDSL_TYPE_UINT32] = {"uint32", ANYDSL_TYPE_INT32},
        [ANYDSL_TYPE_INT64] = {"int64", ANYDSL_TYPE_INT64},
        [ANYDSL_TYPE_UINT64] = {"uint64", ANYDSL_TYPE_INT64},
        [ANYDSL_TYPE_FLOAT16] = {"float16", ANYDSL_TYPE_FLOAT16},
        [ANYDSL_TYPE_BFLOAT16] = {"bfloat16", ANYDSL_TYPE_BFLOAT16},
        [ANYDSL_TYPE_FLOAT32] = {"float32", ANYDSL_TYPE_FLOAT32},
        [ANYDSL_TYPE_FLOAT64] = {"float64", ANYDSL_TYPE_FLOAT64},
        [ANYDSL_TYPE_RECORD] = {"record", ANYDSL_TYPE_UNKNOWN},
    };
    if (points_to_records(args, i) && parameter->kind == ANYDSL_PARAMETER_POINTER)
        return check_records(parameter, args->aligns ? args->aligns[i] : 0, number);
    const anydsl_type_t given = types[type_of(args, i)].number;
    const anydsl_type_t taken = types[parameter->type].number;
    const bool points = is_pointer(args, i);
    if (given == taken || given == ANYDSL_TYPE_UNKNOWN || taken == ANYDSL_TYPE_UNKNOWN ||
        points != (parameter->kind == ANYDSL_PARAMETER_POINTER) ||
        (points && (given == ANYDSL_TYPE_INT8 || taken == ANYDSL_TYPE_INT8)))
        return ANYDSL_OK;
    const char *star = points ? " *" : "";
    const char *name = parameter->name ? parameter->name : "";
    return fail(ANYDSL_INVALID_ARGUMENT, "argument %u has type %s%s, but the kernel takes %s%s%s%s",
                number, types[type_of(args, i)].name, star, types[parameter->type].name, star,
                *name && !points ? " " : "", name);
}

static anydsl_status_t check_arguments(const struct kernel *kernel, const anydsl_args_t *args)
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
    const anydsl_parameter_t *parameter = kernel->info.parameters;
    for (uint32_t i = 0; i < args->count; i++) {
        TRY(check_argument(args, i));
        if (checked) {
            while (parameter->kind == ANYDSL_PARAMETER_SHARED)
                parameter++;
            TRY(check_type(parameter, args, i, i));
            TRY(check_against(&kernel->info, parameter++, args, i));
        }
        bytes += (uint64_t)padded_size(args, i) + alignment_of(args, i) - 1;
    }
    if (bytes > MAX_ARGUMENT_BYTES)
        return fail(ANYDSL_INVALID_ARGUMENT,
                    "arguments with a size of %" PRIu64 " bytes exceed the limit of %" PRIu64,
                    bytes, MAX_ARGUMENT_BYTES);
    return ANYDSL_OK;
}

anydsl_status_t launch_lay_out(const struct kernel *kernel, const anydsl_launch_t *launch,
                               struct layout **result)
{
    const anydsl_args_t *args = &launch->args;
    TRY(check_arguments(kernel, args));
    struct layout *layout = layout_create(args->count);
    if (!layout)
        return fail_memory();
    for (uint32_t i = 0; i < args->count; i++) {
        const struct argument argument = {.size = padded_size(args, i),
                                          .alignment = (uint16_t)alignment_of(args, i),
                                          .kind = is_pointer(args, i) ? ANYDSL_ARG_POINTER
                                                                      : kind_of(args, i),
                                          .is_const = kind_of(args, i) == ANYDSL_ARG_CONST_POINTER};
        layout_add(layout, argument, args->kinds[i], args->sizes[i],
                   args->aligns ? args->aligns[i] : 0);
    }
    layout_set_shape(layout, launch);
    *result = layout;
    return ANYDSL_OK;
}

anydsl_status_t launch_check_update(const struct kernel *kernel, const struct layout *layout,
                                    uint32_t index, const anydsl_args_t *update)
{
    const struct given_argument given = layout_given(layout, index);
    const anydsl_args_t old = {.kinds = &given.kind};
    if (kind_of(update, 0) > ANYDSL_ARG_CONST_POINTER || type_of(update, 0) > ANYDSL_TYPE_RECORD)
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u has the unknown kind %u", index,
                    update->kinds[0]);
    if (is_pointer(update, 0) != is_pointer(&old, 0))
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u was recorded as a %s", index,
                    is_pointer(&old, 0) ? "pointer, not a value" : "value, not a pointer");
    if (update->sizes[0] != given.size && update->sizes[0] != given.padded_size)
        return fail(ANYDSL_INVALID_ARGUMENT, "argument %u was recorded with size %u, not %u", index,
                    given.size, update->sizes[0]);
    anydsl_parameter_t parameter = {.kind = is_pointer(&old, 0) ? ANYDSL_PARAMETER_POINTER
                                                                : ANYDSL_PARAMETER_VALUE,
                                    .type = type_of(&old, 0)};
    for (uint32_t i = 0, argument = 0; i < kernel->info.parameter_count; i++) {
        const anydsl_parameter_t *declared = &kernel->info.parameters[i];
        if (declared->kind != ANYDSL_PARAMETER_SHARED && argument++ == index &&
            declared->type != ANYDSL_TYPE_UNKNOWN)
            parameter = *declared;
    }
    return check_type(&parameter, update, 0, index);
}
