#include "platforms/hsa/code_object.h"

#include "base/numbers.h"
#include "formats/msgpack.h"
#include "platforms/hsa/elf_file.h"

#include <stdlib.h>
#include <string.h>

// Bounds on what metadata may ask of us; compilers stay far below them.
#define MAX_KERNARG_BYTES MIB
enum { MAX_ALIGNMENT = 4096, MAX_ELEMENTS = 1 << 20 };

static const struct {
    const char *name;
    enum kernarg_kind kind;
    uint32_t size; // 0 for any.
} kinds[] = {
    {"by_value", KERNARG_VALUE, 0},
    {"global_buffer", KERNARG_VALUE, 0},
    {"dynamic_shared_pointer", KERNARG_SHARED_POINTER, 4},
    {"hidden_printf_buffer", KERNARG_PRINTF_BUFFER, 8},
    {"hidden_block_count_x", KERNARG_BLOCK_COUNT_X, 4},
    {"hidden_block_count_y", KERNARG_BLOCK_COUNT_Y, 4},
    {"hidden_block_count_z", KERNARG_BLOCK_COUNT_Z, 4},
    {"hidden_group_size_x", KERNARG_GROUP_SIZE_X, 2},
    {"hidden_group_size_y", KERNARG_GROUP_SIZE_Y, 2},
    {"hidden_group_size_z", KERNARG_GROUP_SIZE_Z, 2},
    {"hidden_grid_dims", KERNARG_GRID_DIMENSIONS, 2},
    {"hidden_dynamic_lds_size", KERNARG_DYNAMIC_LDS_SIZE, 4},
    {"hidden_private_base", KERNARG_PRIVATE_BASE, 4},
    {"hidden_shared_base", KERNARG_SHARED_BASE, 4},
    {"hidden_queue_ptr", KERNARG_QUEUE, 8},
};

struct parser {
    struct msgpack reader;
    bool out_of_memory;
};

/// Makes the reader fail, as damaged data would, unless `condition` holds.
static void require(struct parser *parser, bool condition)
{
    if (!condition)
        parser->reader = (struct msgpack){parser->reader.end, parser->reader.end, true};
}

static void *allocate(struct parser *parser, size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    parser->out_of_memory |= !memory;
    require(parser, memory != NULL);
    return memory;
}

// `*out` is already set if a key comes twice, which is refused.
static void read_string(struct parser *parser, char **out)
{
    struct msgpack_string string = msgpack_string(&parser->reader);
    require(parser, !*out && !memchr(string.data, '\0', string.size));
    if (!parser->reader.failed && (*out = allocate(parser, string.size, 1)))
        memcpy(*out, string.data, string.size);
}

/// Allocates the elements of the array that comes next. `existing` is as `*out` above.
static void *start_array(struct parser *parser, void *existing, size_t size, uint32_t *count)
{
    uint32_t length = msgpack_array(&parser->reader);
    require(parser, !existing && length <= MAX_ELEMENTS);
    if (parser->reader.failed)
        return existing;
    void *elements = allocate(parser, length, size);
    *count = elements ? length : 0;
    return elements;
}

static bool is_alignment(uint32_t value)
{
    return is_power_of_two(value) && value <= MAX_ALIGNMENT;
}

static void classify(struct parser *parser, struct msgpack_string name, struct kernarg *argument)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (msgpack_equals(name, kinds[i].name)) {
            require(parser, kinds[i].size == 0 || kinds[i].size == argument->size);
            argument->kind = kinds[i].kind;
            return;
        }
    }
    // Offsets and remainders are 0 as grids are whole. Compilers list the buffers of hostcalls and
    // of the heap even for kernels that never use them.
    name.size = (uint32_t)min_u64(name.size, strlen("hidden_"));
    argument->kind = msgpack_equals(name, "hidden_") ? KERNARG_ZERO : KERNARG_UNSUPPORTED;
}

static void read_argument(struct parser *parser, struct kernarg *argument)
{
    struct msgpack *reader = &parser->reader;
    struct msgpack_string kind = {"", 0};
    argument->pointee_alignment = 1;
    for (uint32_t left = msgpack_map(reader); left > 0 && !reader->failed; left--) {
        struct msgpack_string key = msgpack_string(reader);
        if (msgpack_equals(key, ".offset"))
            argument->offset = msgpack_u32(reader);
        else if (msgpack_equals(key, ".size"))
            argument->size = msgpack_u32(reader);
        else if (msgpack_equals(key, ".pointee_align"))
            argument->pointee_alignment = msgpack_u32(reader);
        else if (msgpack_equals(key, ".value_kind"))
            kind = msgpack_string(reader);
        else if (msgpack_equals(key, ".name"))
            read_string(parser, &argument->name);
        else if (msgpack_equals(key, ".type_name"))
            read_string(parser, &argument->type_name);
        else if (msgpack_equals(key, ".is_const"))
            argument->is_const = msgpack_bool(reader);
        else
            msgpack_skip(reader);
    }
    require(parser, kind.size > 0 && is_alignment(argument->pointee_alignment));
    classify(parser, kind, argument);
    argument->is_pointer =
        msgpack_equals(kind, "global_buffer") && argument->size == sizeof(void *);
}

static void read_arguments(struct parser *parser, struct code_kernel *kernel)
{
    kernel->arguments =
        start_array(parser, kernel->arguments, sizeof *kernel->arguments, &kernel->argument_count);
    for (uint32_t i = 0; i < kernel->argument_count && !parser->reader.failed; i++)
        read_argument(parser, &kernel->arguments[i]);
}

static void read_required_block(struct parser *parser, uint32_t block[3])
{
    require(parser, msgpack_array(&parser->reader) == 3);
    bool is_possible = true;
    for (int axis = 0; axis < 3; axis++) {
        block[axis] = msgpack_u32(&parser->reader);
        is_possible = is_possible && block[axis] > 0 && block[axis] <= UINT16_MAX;
    }
    // AnyDSL writes -1 where a size is known only at run time.
    if (!is_possible)
        block[0] = block[1] = block[2] = 0;
}

static void check_kernel(struct parser *parser, const struct code_kernel *kernel)
{
    require(parser, kernel->name && kernel->symbol && kernel->kernarg_size <= MAX_KERNARG_BYTES &&
                        is_alignment(kernel->kernarg_alignment));
    uint64_t end = 0;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        require(parser, kernel->arguments[i].offset >= end);
        end = (uint64_t)kernel->arguments[i].offset + kernel->arguments[i].size;
    }
    require(parser, end <= kernel->kernarg_size);
}

static void read_kernel(struct parser *parser, struct code_kernel *kernel)
{
    struct msgpack *reader = &parser->reader;
    for (uint32_t left = msgpack_map(reader); left > 0 && !reader->failed; left--) {
        struct msgpack_string key = msgpack_string(reader);
        if (msgpack_equals(key, ".name"))
            read_string(parser, &kernel->name);
        else if (msgpack_equals(key, ".symbol"))
            read_string(parser, &kernel->symbol);
        else if (msgpack_equals(key, ".args"))
            read_arguments(parser, kernel);
        else if (msgpack_equals(key, ".kernarg_segment_size"))
            kernel->kernarg_size = msgpack_u32(reader);
        else if (msgpack_equals(key, ".kernarg_segment_align"))
            kernel->kernarg_alignment = msgpack_u32(reader);
        else if (msgpack_equals(key, ".max_flat_workgroup_size"))
            kernel->max_block_items = msgpack_u32(reader);
        else if (msgpack_equals(key, ".reqd_workgroup_size"))
            read_required_block(parser, kernel->required_block);
        else if (msgpack_equals(key, ".vgpr_count"))
            kernel->vector_registers = msgpack_u32(reader);
        else if (msgpack_equals(key, ".wavefront_size"))
            kernel->wavefront_size = msgpack_u32(reader);
        else if (msgpack_equals(key, ".uses_dynamic_stack"))
            kernel->uses_dynamic_stack = msgpack_bool(reader);
        else
            msgpack_skip(reader);
    }
    check_kernel(parser, kernel);
}

static void read_kernels(struct parser *parser, struct code_object *object)
{
    object->kernels =
        start_array(parser, object->kernels, sizeof *object->kernels, &object->kernel_count);
    for (uint32_t i = 0; i < object->kernel_count && !parser->reader.failed; i++)
        read_kernel(parser, &object->kernels[i]);
}

static void read_formats(struct parser *parser, struct code_object *object)
{
    object->formats = (char **)start_array(parser, (void *)object->formats, sizeof *object->formats,
                                           &object->format_count);
    for (uint32_t i = 0; i < object->format_count && !parser->reader.failed; i++)
        read_string(parser, &object->formats[i]);
}

static void read_metadata(struct parser *parser, struct code_object *object)
{
    struct msgpack *reader = &parser->reader;
    for (uint32_t left = msgpack_map(reader); left > 0 && !reader->failed; left--) {
        struct msgpack_string key = msgpack_string(reader);
        if (msgpack_equals(key, "amdhsa.kernels"))
            read_kernels(parser, object);
        else if (msgpack_equals(key, "amdhsa.target"))
            read_string(parser, &object->target);
        else if (msgpack_equals(key, "amdhsa.printf"))
            read_formats(parser, object);
        else
            msgpack_skip(reader);
    }
    // The triple comes first: "amdgcn-amd-amdhsa--gfx90a".
    const char *processor = object->target ? strstr(object->target, "-gfx") : NULL;
    require(parser, processor != NULL);
    if (processor)
        memmove(object->target, processor + 1, strlen(processor));
}

static void index_kernels(struct parser *parser, struct code_object *object)
{
    for (uint32_t i = 0; i < object->kernel_count && !parser->reader.failed; i++) {
        const struct code_kernel *kernel = &object->kernels[i];
        parser->out_of_memory = name_index_add(&object->by_name, kernel->name, strlen(kernel->name),
                                               kernel) != ANYDSL_OK;
        require(parser, !parser->out_of_memory);
    }
}

anydsl_status_t code_object_read(const char *path, const void *data, size_t size,
                                 struct code_object *object)
{
    struct elf_file file;
    if (elf_file_read(data, size, &file) != ANYDSL_OK)
        return fail(ANYDSL_INVALID_ARTIFACT, "'%s' %s", path, error_message());

    *object = (struct code_object){.version = file.version};
    struct parser parser = {.reader = {file.metadata, file.metadata + file.metadata_size, false}};
    read_metadata(&parser, object);
    index_kernels(&parser, object);
    if (!parser.reader.failed)
        return ANYDSL_OK;
    code_object_free(object);
    return parser.out_of_memory ? fail_memory()
                                : fail(ANYDSL_INVALID_ARTIFACT, "'%s' has damaged metadata", path);
}

static void free_kernel(struct code_kernel *kernel)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        free(kernel->arguments[i].name);
        free(kernel->arguments[i].type_name);
    }
    free(kernel->name);
    free(kernel->symbol);
    free(kernel->arguments);
}

void code_object_free(struct code_object *object)
{
    for (uint32_t i = 0; i < object->kernel_count; i++)
        free_kernel(&object->kernels[i]);
    for (uint32_t i = 0; i < object->format_count; i++)
        free(object->formats[i]);
    free((void *)object->formats);
    name_index_free(object->by_name);
    free(object->kernels);
    free(object->target);
    *object = (struct code_object){0};
}

const struct code_kernel *code_object_find(const struct code_object *object, const char *name)
{
    return name_index_find(object->by_name, name, strlen(name));
}
