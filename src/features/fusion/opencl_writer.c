#include "features/fusion/opencl_writer.h"

#include "features/fusion/renaming.h"

#include <string.h>

// Keeps the compiler from moving an access across. On a CPU, PoCL compiles `mem_fence` to nothing
// and miscompiles some loops beside a `barrier`. Other targets may crash on inline assembly.
static const char fence[] =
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

static bool needs_any(const struct outline *file, const char *const *words)
{
    for (const struct token *token = file->tokens; token < file->end; token++)
        if (token->part->is_needed && token_is_among(token, words))
            return true;
    return false;
}

// ---- Parameters ---------------------------------------------------------------------------------

/// Fills in the types of the stages of one file. `types` has all of the fused kernel's parameters.
static anydsl_status_t find_types(const struct writer *writer, uint32_t file,
                                  struct parameter_type *types)
{
    const struct launch *launches[MAX_STAGES];
    struct parameter_type *results[MAX_STAGES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < writer->stage_count; i++) {
        if (writer->stages[i].file == file) {
            launches[count] = writer->stages[i].launch;
            results[count++] = &types[writer->stages[i].first_parameter];
        }
    }
    return writer->platform->parameter_types(writer->device, writer->files[file]->source, launches,
                                             count, results);
}

/// Whether the stage's file declares the type, or what it points to.
static bool is_declared(const struct writer_stage *stage, const struct parameter_type *type)
{
    const char *end = type->name + strcspn(type->name, "*");
    const char *start = end;
    while (start > type->name && start[-1] != ' ')
        start--;
    const struct word *word = outline_find(stage->function.outline, start, (size_t)(end - start));
    return word && word->is_declared;
}

/// NULL for a value.
static const void *buffer_of(const struct writer_stage *stage, uint32_t argument)
{
    const void *buffer = NULL;
    if (stage->launch->arguments[argument].kind == ANYDSL_ARG_POINTER)
        memcpy(&buffer, stage->launch->values[argument], sizeof buffer);
    return buffer;
}

/// Compares an argument with the latest one before it that is the same buffer. If their types may
/// differ, the compiler could take them for different memory, and this sets `*needs_fence`.
static anydsl_status_t compare_types(const struct writer *writer,
                                     const struct parameter_type *types,
                                     const struct writer_stage *stage, uint32_t argument,
                                     bool *needs_fence)
{
    const void *buffer = buffer_of(stage, argument);
    const struct parameter_type *type = &types[stage->first_parameter + argument];
    const struct writer_stage *other = stage;
    for (uint32_t number = stage->first_parameter + argument; buffer && number-- > 0;) {
        while (other > writer->stages && other->first_parameter > number)
            other--;
        if (buffer_of(other, number - other->first_parameter) != buffer)
            continue;
        *needs_fence |= strcmp(types[number].name, type->name) != 0 ||
                        (other->file != stage->file && is_declared(stage, type));
        if (types[number].space == type->space)
            break;
        return fail(ANYDSL_UNSUPPORTED,
                    "argument %u of kernel '%s' is a buffer that is used both as __global and as "
                    "__constant",
                    argument, stage->launch->name);
    }
    return ANYDSL_OK;
}

/// As in `(float *)`, `(float *const)`, `<float *>`, `<float &>` and `void *`.
static bool is_in_pointer_cast(const struct token *token)
{
    if (token_is(token, "void"))
        return token_is(token + 1, "*");
    const bool in_code = token->is_nested || token->part->is_macro; // Else in a prototype.
    if (!in_code || !token_is_symbol(token, "*&"))
        return false;
    do
        token++;
    while (token_is_among(token, WORDS("const", "volatile", "restrict", "__restrict*")));
    return token_is_symbol(token, ")>");
}

/// A name for a pointer type hides the casts to it.
static bool names_pointer_type(const struct token *token)
{
    if (!token_is_among(token, WORDS("typedef", "using")))
        return false;
    while (token->c.kind != C_TOKEN_END && !token_is_symbol(token, ";{*"))
        token++;
    return token_is(token, "*");
}

/// Whether the needed code may see a buffer as another type than its parameter has.
static bool casts_pointers(const struct writer *writer)
{
    for (uint32_t i = 0; i < writer->file_count; i++)
        for (const struct token *token = writer->files[i]->tokens; token < writer->files[i]->end;
             token++)
            if (token->part->is_needed && (is_in_pointer_cast(token) || names_pointer_type(token)))
                return true;
    return false;
}

/// Also says which stages have a fence before them.
static anydsl_status_t check_parameters(const struct writer *writer,
                                        const struct parameter_type *types, const char **fences)
{
    const bool has_casts = casts_pointers(writer);
    for (uint32_t index = 0; index < writer->stage_count; index++) {
        bool needs_fence = has_casts;
        for (uint32_t i = 0; i < writer->stages[index].launch->count; i++)
            TRY(compare_types(writer, types, &writer->stages[index], i, &needs_fence));
        fences[index] = index > 0 && needs_fence ? fence : NULL;
    }
    uint32_t constants = 0;
    for (uint32_t i = 0; i < writer->parameter_count; i++)
        constants += types[i].space == SPACE_CONSTANT;
    if (constants > writer->info->max_constant_arguments)
        return fail(ANYDSL_UNSUPPORTED, "this device takes at most %u __constant arguments",
                    writer->info->max_constant_arguments);
    return ANYDSL_OK;
}

// ---- The text -----------------------------------------------------------------------------------

/// Drivers take long over each kernel. A loop's pragma goes with its function.
static void drop_unneeded(struct outline *file)
{
    for (struct token *token = file->tokens; token < file->end; token++) {
        if (token->part->is_needed || token->part->is_directive)
            continue;
        token->replacement = "";
        if (token_starts_directive(token + 1) && token_is(token + 2, "pragma") &&
            token_is_among(token + 3, WORDS("unroll", "nounroll")))
            for (struct token *next = token + 1; next->part == token[1].part; next++)
                next->replacement = "";
    }
}

/// Comes while the names of the stage's file are still renamed, so that its typedefs outlast that.
static void define_types(struct writer *writer, const struct writer_stage *stage,
                         const struct parameter_type *types)
{
    for (uint32_t i = 0; i < stage->launch->count; i++) {
        const uint32_t number = stage->first_parameter + i;
        const struct parameter_type *type = &types[number];
        if (type->space != SPACE_PRIVATE)
            text_printf(&writer->text, "#define anydsl_type_%u %s void *\n", number,
                        type->space == SPACE_CONSTANT ? "__constant" : "__global");
        else if (is_declared(stage, type))
            text_printf(&writer->text, "typedef %s anydsl_type_%u;\n", type->name, number);
        else // A typedef would cost the platform a second build, to find the type's size.
            text_printf(&writer->text, "#define anydsl_type_%u %s\n", number, type->name);
    }
}

static anydsl_status_t write_file(struct writer *writer, uint32_t index,
                                  const struct parameter_type *types)
{
    struct outline *file = writer->files[index];
    TRY(renaming_check(writer, index));
    if (needs_any(file, WORDS("restrict", "__restrict", "__restrict__")))
        text_append_string(&writer->text, forbid_restrict);
    writer_for_macros(writer, file, writer_push_macro);
    for (const struct word *word = file->words; word; word = word->hh.next) {
        if (renaming_applies(writer, index, word)) {
            writer_push_macro(writer, word->name);
            text_printf(&writer->text, "#undef %s\n#define %s anydsl_%u_%s\n", word->name,
                        word->name, index, word->name);
        }
    }
    drop_unneeded(file);
    outline_write(file, &writer->text);
    for (uint32_t i = 0; i < writer->stage_count; i++)
        if (writer->stages[i].file == index)
            define_types(writer, &writer->stages[i], types);
    for (const struct word *word = file->words; word; word = word->hh.next)
        if (renaming_applies(writer, index, word))
            writer_pop_macro(writer, word->name);
    writer_for_macros(writer, file, writer_pop_macro);
    return ANYDSL_OK;
}

static void define_stage(struct writer *writer, uint32_t index)
{
    const struct writer_stage *stage = &writer->stages[index];
    text_printf(&writer->text, "__attribute__((noinline)) void anydsl_stage_%u", index);
    writer_list(writer, stage->first_parameter, stage->launch->count, true);
    text_append_string(&writer->text, "\n{ ");
    if (renaming_applies(writer, stage->file, stage->function.word))
        text_printf(&writer->text, "anydsl_%u_", stage->file);
    text_append_string(&writer->text, stage->launch->name);
    writer_list(writer, stage->first_parameter, stage->launch->count, false);
    text_append_string(&writer->text, "; }\n");
}

/// Stating the size makes the compiler leave enough registers for this block, which all stages fit.
/// But a stage that asks for the size would get a constant that it does not have alone.
static void write_block_size(struct writer *writer)
{
    for (uint32_t i = 0; i < writer->file_count; i++)
        if (needs_any(writer->files[i], WORDS("get_local_size", "get_enqueued_local_size")) &&
            !needs_any(writer->files[i], WORDS("reqd_work_group_size")))
            return;
    const uint32_t *block = writer->stages[0].launch->block;
    text_printf(&writer->text, "__attribute__((reqd_work_group_size(%u, %u, %u)))\n", block[0],
                block[1], block[2]);
}

static anydsl_status_t write_with_types(struct writer *writer, struct parameter_type *types)
{
    const char *fences[MAX_STAGES];
    for (uint32_t i = 0; i < writer->file_count; i++)
        TRY(find_types(writer, i, types));
    TRY(check_parameters(writer, types, fences));
    for (uint32_t i = 0; i < writer->file_count; i++)
        TRY(write_file(writer, i, types));
    text_append_string(&writer->text, "#line 1 \"fused kernel\"\n");
    for (uint32_t i = 0; i < writer->stage_count; i++)
        define_stage(writer, i);
    write_block_size(writer);
    text_append_string(&writer->text, "__kernel void ");
    writer_kernel(writer, fences);
    return ANYDSL_OK;
}

static anydsl_status_t write_source(struct writer *writer)
{
    struct parameter_type *types = calloc(writer->parameter_count + 1, sizeof *types);
    const anydsl_status_t status = types ? write_with_types(writer, types) : fail_memory();
    free(types);
    return status;
}

const struct dialect opencl_dialect = {
    .shared_memory = WORDS("__local", "local"),
    .barriers = WORDS("barrier", "work_group_*", "sub_group_*", "intel_sub_group_*",
                      "async_work_group_*", "get_sub_group_*"),
    .side_effects = WORDS("printf", "enqueue_kernel"),
    .headers = WORDS(NULL),
    .reserved_macros = WORDS(NULL),
    .write = write_source,
};
