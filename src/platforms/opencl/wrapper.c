// One OpenCL C kernel that calls others. Their files follow each other in one program, where
// macros rename what two of them declare.
//
// A stage must compile as it does alone, so it is told nothing of the others: each argument is a
// parameter of its own, even where two are one buffer, and each call is not to be inlined.
#include "platforms/opencl/wrapper.h"

#include "platforms/opencl/legalize_source.h"
#include "platforms/opencl/signature.h"
#include "platforms/wrapper/renaming.h"

#include <string.h>

const struct dialect opencl_dialect = {
    .shared_memory = (const char *const[]){"__local", "local", NULL},
    .barriers = (const char *const[]){"barrier", "work_group_*", "sub_group_*", "intel_sub_group_*",
                                      "async_work_group_*", "get_sub_group_*", NULL},
    .side_effects = (const char *const[]){"printf", "enqueue_kernel", NULL},
    .headers = (const char *const[]){NULL},
    .reserved_macros = (const char *const[]){NULL},
    .function_name = strdup,
};

// Keeps the compiler from moving an access across. On a CPU, PoCL compiles `mem_fence` to nothing
// and miscompiles some loops beside a `barrier`. Other targets may crash on inline assembly.
static const char keep_order[] =
    "#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || defined(__arm__) || "
    "defined(__riscv) || defined(__powerpc__)\n"
    "    __asm__ volatile(\"\" ::: \"memory\");\n"
    "#else\n"
    "    mem_fence(CLK_GLOBAL_MEM_FENCE);\n"
    "#endif\n";

// There, `restrict` in a kernel allows loads that miss an earlier stage's stores. Taking it out
// would change which products are shared, and so not contracted.
static const char forbid_restrict[] =
    "#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__)\n"
    "#error on an NVIDIA GPU, a kernel with restrict is not fused\n"
    "#endif\n";

/// Of one argument.
struct type {
    char name[OPENCL_MAX_TYPE_NAME];
    cl_kernel_arg_address_qualifier space;
    bool is_the_files; // Else the language's.
    const struct fused_stage *stage;
    const struct type *earlier; // Of the latest argument that is the same buffer, or NULL.
    const void *pointer;        // NULL for a value.
};

struct wrapper {
    const struct opencl_device *device;
    const struct fused_stage *stages;
    uint32_t count;
    struct stage_files files;
    struct type *types;          // Of all arguments, which are the wrapper's parameters.
    uint32_t *first_parameters;  // For each stage.
    cl_program *source_programs; // For each file, or NULL until the types need it.
    struct text *text;
};

static struct type *types_of(const struct wrapper *wrapper, uint32_t stage)
{
    return &wrapper->types[wrapper->first_parameters[stage]];
}

static anydsl_status_t ask_for_types(cl_program program, const struct launch *launch,
                                     struct type *types)
{
    cl_int error = CL_SUCCESS;
    cl_kernel handle = CL(clCreateKernel, program, launch->name, &error);
    TRY(opencl_check("clCreateKernel", error));
    for (cl_uint i = 0; i < launch->count && error == CL_SUCCESS; i++) {
        error = CL(clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                   sizeof types->space, &types[i].space, NULL);
        if (error == CL_SUCCESS)
            error = CL(clGetKernelArgInfo, handle, i, CL_KERNEL_ARG_TYPE_NAME,
                       sizeof types->name - 1, types[i].name, NULL);
    }
    CL(clReleaseKernel, handle);
    return opencl_check("clGetKernelArgInfo", error);
}

/// Some drivers know the types only of a program that was built from source, as no module is.
static anydsl_status_t ask_source_for_types(const struct wrapper *wrapper, uint32_t index,
                                            struct type *types)
{
    const struct fused_stage *stage = &wrapper->stages[index];
    cl_program *kept = &wrapper->source_programs[wrapper->files.file_of[index]];
    if (!*kept) {
        struct text source = {0};
        opencl_legalize_source(stage->source->data, &source);
        cl_program program = NULL;
        anydsl_status_t status = source.failed ? fail_memory()
                                               : opencl_build_source(wrapper->device, stage->source,
                                                                     source.data, &program);
        text_free(&source);
        TRY(status);
        *kept = program;
    }
    return ask_for_types(*kept, stage->launch, types);
}

static anydsl_status_t find_types(const struct wrapper *wrapper, uint32_t index)
{
    const struct fused_stage *stage = &wrapper->stages[index];
    const struct opencl_kernel *kernel = stage->launch->kernel;
    struct type *types = types_of(wrapper, index);
    if (ask_for_types(kernel->program, stage->launch, types) != ANYDSL_OK)
        TRY(ask_source_for_types(wrapper, index, types));
    const struct outline *outline = &wrapper->files.outlines[wrapper->files.file_of[index]];
    for (uint32_t i = 0; i < stage->launch->count; i++) {
        TRY(opencl_restore_space(stage->source, types[i].name));
        char name[OPENCL_MAX_TYPE_NAME];
        text_copy(name, sizeof name, types[i].name);
        name[strcspn(name, "*")] = '\0';
        const char *space = strrchr(name, ' ');
        const struct word *word = outline_find(outline, space ? space + 1 : name);
        types[i].is_the_files = word && word->is_declared;
        types[i].stage = stage;
        if (stage->launch->arguments[i].kind == ANYDSL_ARG_POINTER)
            memcpy(&types[i].pointer, stage->launch->values[i], sizeof types[i].pointer);
        for (const struct type *other = wrapper->types; other < &types[i]; other++)
            if (other->pointer && other->pointer == types[i].pointer)
                types[i].earlier = other;
    }
    return ANYDSL_OK;
}

static bool needs_any(const struct outline *outline, const char *const *words)
{
    for (const struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++)
        if (piece->part->is_needed && piece_is_among(piece, words))
            return true;
    return false;
}

/// Drivers take long over each kernel. A loop's pragma goes with its function.
static void drop_unneeded(struct outline *outline)
{
    static const char *const loop_pragmas[] = {"unroll", "nounroll", NULL};
    for (struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++) {
        if (piece->part->is_needed || piece->part->is_directive)
            continue;
        piece->replacement = "";
        if (piece[1].token.starts_line && c_token_is(piece[1].token, "#") &&
            c_token_is(piece[2].token, "pragma") && piece_is_among(piece + 3, loop_pragmas))
            for (struct piece *next = piece + 1; next->part == piece[1].part; next++)
                next->replacement = "";
    }
}

/// Gives the types of value parameters names that outlast the renaming.
static void write_typedefs(const struct wrapper *wrapper, uint32_t file)
{
    for (uint32_t index = 0; index < wrapper->count; index++) {
        const struct fused_stage *stage = &wrapper->stages[index];
        if (wrapper->files.file_of[index] != file)
            continue;
        for (uint32_t i = 0; i < stage->launch->count; i++) {
            const struct type *type = &types_of(wrapper, index)[i];
            if (type->is_the_files && type->space == CL_KERNEL_ARG_ADDRESS_PRIVATE)
                text_printf(wrapper->text, "typedef %s anydsl_type_%u;\n", type->name,
                            wrapper->first_parameters[index] + i);
        }
    }
}

static anydsl_status_t write_file(const struct wrapper *wrapper, uint32_t file)
{
    struct outline *outline = &wrapper->files.outlines[file];
    struct text *text = wrapper->text;
    TRY(renaming_check(&wrapper->files, file));
    if (needs_any(outline, (const char *[]){"restrict", "__restrict", "__restrict__", NULL}))
        text_append_string(text, forbid_restrict);
    stage_save_macros(outline, text);
    for (const struct word *word = outline->words; word; word = word->hh.next)
        if (word_is_renamed(word))
            text_printf(text, "#pragma push_macro(\"%s\")\n#undef %s\n#define %s anydsl_%u_%s\n",
                        word->name, word->name, word->name, file, word->name);
    drop_unneeded(outline);
    outline_write(outline, text);
    write_typedefs(wrapper, file);
    for (const struct word *word = outline->words; word; word = word->hh.next)
        if (word_is_renamed(word))
            text_printf(text, "#undef %s\n#pragma pop_macro(\"%s\")\n", word->name, word->name);
    stage_restore_macros(outline, text);
    return ANYDSL_OK;
}

/// The parameters from `first` up to `end`, in brackets. Without `with_types`, as arguments.
static void write_list(const struct wrapper *wrapper, uint32_t first, uint32_t end, bool with_types)
{
    struct text *text = wrapper->text;
    text_append_string(text, first == end && with_types ? "(void" : "(");
    for (uint32_t number = first; number < end; number++) {
        const struct type *type = &wrapper->types[number];
        text_append_string(text, number > first ? ", " : "");
        if (with_types && type->space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
            text_printf(text, "%s void *",
                        type->space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "__constant" : "__global");
        else if (with_types && type->is_the_files)
            text_printf(text, "anydsl_type_%u ", number);
        else if (with_types)
            text_printf(text, "%s ", type->name);
        text_printf(text, "anydsl_%u", number);
    }
    text_append_string(text, ")");
}

static anydsl_status_t check_parameters(const struct wrapper *wrapper)
{
    uint32_t constants = 0;
    for (uint32_t index = 0; index < wrapper->count; index++) {
        const struct launch *launch = wrapper->stages[index].launch;
        for (uint32_t i = 0; i < launch->count; i++) {
            const struct type *type = &types_of(wrapper, index)[i];
            constants += type->space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
            if (type->earlier && type->earlier->space != type->space)
                return fail(ANYDSL_UNSUPPORTED,
                            "argument %u of kernel '%s' is a buffer that is used both as __global "
                            "and as __constant",
                            i, launch->name);
        }
    }
    if (constants > wrapper->device->max_constant_arguments)
        return fail(ANYDSL_UNSUPPORTED, "this device takes at most %u __constant arguments",
                    wrapper->device->max_constant_arguments);
    return ANYDSL_OK;
}

/// Whether the stage may see a buffer as another type than the stage before it did, which the
/// compiler could take for other memory.
static bool changes_a_type(const struct wrapper *wrapper, uint32_t index)
{
    for (uint32_t i = 0; i < wrapper->stages[index].launch->count; i++) {
        const struct type *type = &types_of(wrapper, index)[i];
        const struct type *earlier = type->earlier;
        if (earlier && (strcmp(earlier->name, type->name) != 0 ||
                        (type->is_the_files && earlier->stage->source != type->stage->source)))
            return true;
    }
    return false;
}

static void write_stage(const struct wrapper *wrapper, uint32_t index)
{
    const uint32_t *first = &wrapper->first_parameters[index];
    const uint32_t file = wrapper->files.file_of[index];
    const char *name = wrapper->stages[index].launch->name;
    struct text *text = wrapper->text;
    text_printf(text, "__attribute__((noinline)) void anydsl_stage_%u", index);
    write_list(wrapper, first[0], first[1], true);
    if (word_is_renamed(outline_find(&wrapper->files.outlines[file], name)))
        text_printf(text, "\n{ anydsl_%u_%s", file, name);
    else
        text_printf(text, "\n{ %s", name);
    write_list(wrapper, first[0], first[1], false);
    text_append_string(text, "; }\n");
}

/// The size makes the compiler leave enough registers for this block, which all stages fit. But a
/// stage that asks for the size would get a constant that it does not have alone.
static bool states_block_size(const struct stage_files *files)
{
    static const char *const queries[] = {"get_local_size", "get_enqueued_local_size", NULL};
    for (uint32_t file = 0; file < files->count; file++)
        if (needs_any(&files->outlines[file], queries) &&
            !needs_any(&files->outlines[file], (const char *[]){"reqd_work_group_size", NULL}))
            return false;
    return true;
}

static void write_kernel(const struct wrapper *wrapper)
{
    struct text *text = wrapper->text;
    const uint32_t *first = wrapper->first_parameters;
    const uint32_t *block = wrapper->stages->launch->block;
    if (states_block_size(&wrapper->files))
        text_printf(text, "__attribute__((reqd_work_group_size(%u, %u, %u)))\n", block[0], block[1],
                    block[2]);
    text_append_string(text, "__kernel void " WRAPPER_NAME);
    write_list(wrapper, 0, first[wrapper->count], true);
    text_append_string(text, "\n{\n");
    const bool casts_pointers = stage_files_cast_pointers(&wrapper->files);
    for (uint32_t index = 0; index < wrapper->count; index++) {
        if (index > 0 && (casts_pointers || changes_a_type(wrapper, index)))
            text_append_string(text, keep_order);
        text_printf(text, "    anydsl_stage_%u", index);
        write_list(wrapper, first[index], first[index + 1], false);
        text_append_string(text, ";\n");
    }
    text_append_string(text, "}\n");
}

static anydsl_status_t write_wrapper(struct wrapper *wrapper)
{
    TRY(stage_files_read(&opencl_dialect, wrapper->stages, wrapper->count, &wrapper->files));
    for (uint32_t stage = 0; stage < wrapper->count; stage++) {
        wrapper->first_parameters[stage + 1] =
            wrapper->first_parameters[stage] + wrapper->stages[stage].launch->count;
        TRY(find_types(wrapper, stage));
    }
    TRY(check_parameters(wrapper));
    for (uint32_t file = 0; file < wrapper->files.count; file++)
        TRY(write_file(wrapper, file));
    text_append_string(wrapper->text, "#line 1 \"wrapper\"\n");
    for (uint32_t stage = 0; stage < wrapper->count; stage++)
        write_stage(wrapper, stage);
    write_kernel(wrapper);
    return ANYDSL_OK;
}

anydsl_status_t opencl_write_wrapper(void *device, const struct fused_stage *stages, uint32_t count,
                                     struct text *text)
{
    size_t arguments = 1;
    for (uint32_t stage = 0; stage < count; stage++)
        arguments += stages[stage].launch->count;
    struct wrapper wrapper = {.device = device,
                              .stages = stages,
                              .count = count,
                              .types = calloc(arguments, sizeof(struct type)),
                              .first_parameters = calloc(count + 1, sizeof(uint32_t)),
                              .source_programs = calloc(count + 1, sizeof(cl_program)),
                              .text = text};
    anydsl_status_t status = wrapper.types && wrapper.first_parameters && wrapper.source_programs
                                 ? write_wrapper(&wrapper)
                                 : fail_memory();
    for (uint32_t file = 0; file < wrapper.files.count; file++)
        if (wrapper.source_programs[file])
            CL(clReleaseProgram, wrapper.source_programs[file]);
    free(wrapper.source_programs);
    stage_files_free(&wrapper.files);
    free(wrapper.first_parameters);
    free(wrapper.types);
    return status;
}
