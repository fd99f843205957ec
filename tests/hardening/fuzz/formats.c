// Stored formats, SPIR-V and PTX.
#include "base/hash.h"
#include "formats/cache.h"
#include "hardening/fuzz/library.h"
#include "jit/image.h"
#include "platforms/cuda/ptx.h"
#include "platforms/opencl/binary.h"
#include "platforms/opencl/legalize_spirv.h"
#include "platforms/opencl/spirv_parameter.h"

#include <endian.h>
#include <stdio.h>
#include <sys/stat.h>

/// Ends the input in the checksum of the rest, which no mutation would find.
static void seal(struct input input)
{
    uint64_t checksum = 0;
    if (input.size < sizeof checksum)
        return;
    checksum = htole64(XXH3_64bits(input.data, input.size - sizeof checksum));
    memcpy(input.data + input.size - sizeof checksum, &checksum, sizeof checksum);
}

/// Also makes the binary as long as what is left, so that a mutation may change the size.
static void seal_container(struct input input)
{
    enum { STRINGS_SIZE_AT = 16, BINARY_SIZE_AT = 24, FRAME_BYTES = 40 };
    uint64_t size = 0;
    if (input.size >= FRAME_BYTES) {
        memcpy(&size, input.data + STRINGS_SIZE_AT, sizeof size);
        size = htole64(input.size - FRAME_BYTES - le64toh(size));
        memcpy(input.data + BINARY_SIZE_AT, &size, sizeof size);
    }
    seal(input);
}

/// What can be read is written back to the same bytes.
static void read_container(struct input input)
{
    struct text file = {0};
    text_append(&file, input.data, input.size);
    const bool recognized = container_recognize(&file);
    struct container container;
    const anydsl_status_t status = container_read(&file, &container);
    HOLDS(status == ANYDSL_OK ? recognized : status == ANYDSL_INVALID_ARTIFACT);
    if (status == ANYDSL_OK) {
        HOLDS(container.size > 0 && container.data[container.size] == '\0');
        HOLDS(count_of_byte(container.kernel_names, container.kernel_names_size, '\0') ==
              container.kernel_count);
        struct text again = {0};
        HOLDS(container_write(&container, &again) == ANYDSL_OK);
        HOLDS(again.size == input.size && memcmp(again.data, input.data, input.size) == 0);
        text_free(&again);
    }
    text_free(&file);
}

void fuzz_artifact(struct input input)
{
    read_container(input);
    seal_container(input);
    read_container(input);
}

#define KEY "0123456789abcdef0123456789abcdef"

/// A hit is an entry of this key, and is the same after it has been stored again.
void fuzz_cache_entry(struct input input)
{
    const struct cache_key key = {KEY};
    HOLDS(cache_directory_set(".") == ANYDSL_OK);
    seal_container(input);
    put_file(KEY ".anydsl", input.data, input.size);
    HOLDS(chmod(KEY ".anydsl", S_IRUSR | S_IWUSR) == 0);
    struct text file = {0};
    struct text stored = {0};
    struct container entry;
    struct container again;
    if (cache_find(&key, &file, &entry)) {
        HOLDS(strncmp(entry.diagnostic_id - strlen(KEY), KEY, strlen(KEY)) == 0);
        cache_remove(&key);
        cache_store(&key, entry.diagnostic_id, cache_entry_log(&entry), entry.format, entry.target,
                    &(struct text){.data = (char *)entry.data, .size = entry.size});
        HOLDS(cache_find(&key, &stored, &again));
        HOLDS(again.size == entry.size && memcmp(again.data, entry.data, entry.size) == 0);
        HOLDS(strcmp(again.format, entry.format) == 0 && strcmp(again.target, entry.target) == 0);
    }
    anydsl_cache_stats_t left;
    HOLDS(cache_trim(0, &left) == ANYDSL_OK && left.entries == 0 && left.bytes == 0);
    text_free(&file);
    text_free(&stored);
}

/// Joining the parts gives the start of the image.
void fuzz_jit_image(struct input input)
{
    struct image_part parts[IMAGE_PARTS];
    if (image_split(&(struct text){.data = input.data, .size = input.size}, parts) != ANYDSL_OK)
        return;
    struct text again = {0};
    for (size_t i = 0; i < IMAGE_PARTS; i++)
        image_append(&again, &(struct text){.data = (char *)parts[i].data, .size = parts[i].size});
    HOLDS(again.size <= input.size && memcmp(again.data, input.data, again.size) == 0);
    text_free(&again);
}

/// The kernels and the driver's part account for every byte.
void fuzz_clbin(struct input input)
{
    enum { FRAME_BYTES = 16, VERSION = 3, NUMBER = sizeof(uint32_t) };
    seal(input);
    const struct code code = code_of(input.data, input.size);
    struct opencl_program program = {0};
    struct opencl_bytes rest;
    const anydsl_status_t status = opencl_read_binary(&code, &program, &rest);
    HOLDS(status == ANYDSL_OK || status == ANYDSL_INVALID_ARTIFACT);
    size_t size = FRAME_BYTES;
    for (const struct opencl_kernel *kernel = program.kernels; kernel; kernel = kernel->next) {
        size += strlen(kernel->name) + 1 + NUMBER;
        for (uint32_t i = 0; status == ANYDSL_OK && i < kernel->parameter_count; i++) {
            const anydsl_parameter_t *parameter = &kernel->parameters[i];
            HOLDS(parameter->kind <= ANYDSL_PARAMETER_SHARED &&
                  parameter->type <= ANYDSL_TYPE_RECORD);
            size += (size_t)2 * NUMBER;
            if (input.data[VERSION] == '2')
                size += (size_t)4 * NUMBER + strlen(parameter->name) + 1;
        }
    }
    HOLDS(status != ANYDSL_OK || size + rest.size == input.size);
    opencl_free_program(&program);
}

/// Gives a checksum of the kernels' parameters.
static uint64_t read_spirv(const struct spirv_module *module)
{
    uint64_t sum = 0;
    struct spirv_run rest = module->instructions;
    for (struct spirv_instruction entry; spirv_take(&rest, &entry);) {
        if (entry.opcode != OP_ENTRY_POINT || entry.operand_count <= 2)
            continue;
        const char *name = entry.operands + 2 * sizeof(uint32_t);
        if (!memchr(name, '\0', (entry.operand_count - 2) * sizeof(uint32_t)))
            continue;
        const uint32_t count = spirv_kernel_type(module, name).operand_count;
        for (uint32_t i = 0; SPIRV_FIRST_PARAMETER + i < count; i++) {
            const anydsl_parameter_t parameter = opencl_spirv_parameter(module, name, i);
            const uint32_t facts[] = {parameter.kind,
                                      parameter.size,
                                      parameter.type,
                                      parameter.lanes,
                                      parameter.element_size,
                                      parameter.is_const,
                                      parameter.name ? (uint32_t)strlen(parameter.name) : 0};
            sum = XXH3_64bits_withSeed(facts, sizeof facts, sum);
        }
    }
    return sum;
}

/// Legalizing gives a module again. Unless it widens a bool, which takes new ids, it only removes
/// whole block sizes, leaves none to remove, and changes no parameter.
void fuzz_spirv(struct input input)
{
    enum { INSTRUCTION_BYTES = 24 };
    struct spirv_module module;
    struct spirv_module legal = {0};
    struct text once = {0};
    struct text twice = {0};
    const anydsl_status_t status = spirv_open(input.data, input.size, &module);
    HOLDS(status == ANYDSL_OK || status == ANYDSL_INVALID_ARTIFACT);
    if (status == ANYDSL_OK) {
        HOLDS(spirv_has_stored_bool(&module, &(bool){false}) == ANYDSL_OK);
        const uint64_t parameters = read_spirv(&module);
        opencl_legalize_spirv(&module, &once);
        HOLDS(spirv_open(once.data, once.size, &legal) == ANYDSL_OK);
        opencl_legalize_spirv(&legal, &twice);
        if (legal.header[SPIRV_ID_BOUND] == module.header[SPIRV_ID_BOUND]) {
            HOLDS(once.size <= input.size && (input.size - once.size) % INSTRUCTION_BYTES == 0);
            HOLDS(twice.size == once.size && read_spirv(&legal) == parameters);
        }
    }
    spirv_close(&module);
    spirv_close(&legal);
    text_free(&once);
    text_free(&twice);
}

#ifdef HAVE_CUDA
/// The index has a declaration for each kernel that is listed.
void fuzz_ptx(struct input input)
{
    struct text names = {0};
    struct name_index *index = NULL;
    ptx_kernels(input.data, &names);
    HOLDS(ptx_index(input.data, &index) == ANYDSL_OK);
    for (const char *name = NULL; next_name(&names, &name);) {
        struct text parameters = {0};
        const char *declaration = name_index_find(index, name, strlen(name));
        HOLDS(declaration && strncmp(declaration, ".entry", strlen(".entry")) == 0 &&
              strstr(declaration, name));
        ptx_parameters(declaration, &parameters);
        HOLDS(parameters.size % sizeof(anydsl_parameter_t) == 0);
        text_free(&parameters);
    }
    name_index_free(index);
    text_free(&names);
}
#endif
