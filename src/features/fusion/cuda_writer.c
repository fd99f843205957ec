#include "features/fusion/cuda_writer.h"

#include "features/fusion/writer.h"

#include <string.h>

// `anydsl_parameter<N, F>::type` is the type of parameter N of the function type F.
static const char prelude[] =
    "template <int N, class F> struct anydsl_parameter;\n"
    "template <class A, class... R> struct anydsl_parameter<0, void(A, R...)>\n"
    "{ typedef A type; };\n"
    "template <int N, class A, class... R> struct anydsl_parameter<N, void(A, R...)>\n"
    "    : anydsl_parameter<N - 1, void(R...)> {};\n"
    "struct anydsl_none;\n";

static void drop(struct token *first, const struct token *last)
{
    for (; first <= last && first->c.kind != C_TOKEN_END; first++)
        first->replacement = "";
}

/// The toolkit's headers cannot be in a namespace. They go before it, along with the conditions
/// and macros that surround them.
static void hoist_includes(struct writer *writer, struct outline *file)
{
    bool any = false;
    for (const struct token *token = file->tokens; token < file->end; token++)
        any |= writer_keeps_include(token);
    if (!any)
        return;
    writer_for_macros(writer, file, writer_push_macro);
    for (struct token *token = file->tokens; token < file->end; token++) {
        if (!token_starts_directive(token) ||
            !token_is_among(token + 1, WORDS("if*", "el*", "endif", "define", "undef", "include")))
            continue;
        const struct token *last = token;
        while (last[1].part == token->part)
            last++;
        text_printf(&writer->text, "%.*s\n", (int)(last->c.end - token->c.start), token->c.start);
        if (writer_keeps_include(token))
            drop(token, last);
    }
    writer_for_macros(writer, file, writer_pop_macro);
}

/// Turns the file's kernels into device functions. `__ldg` loads through a cache that misses an
/// earlier stage's stores. `__restrict__` does that only in a kernel, and stays since it decides
/// which products are shared, and so not contracted.
static void edit(struct outline *file)
{
    for (struct token *token = file->tokens; token < file->end; token++) {
        // A directive that tests or defines one of these words keeps it.
        const bool is_code =
            !token->part->is_directive || (token->part->is_macro && !token->declares);
        if (is_code && !token->replacement) {
            if (token_is(token, "__global__"))
                token->replacement = "__device__ __noinline__";
            else if (token_is(token, "__ldg"))
                token->replacement = "__ldca";
            else if (token_is(token, "__grid_constant__"))
                token->replacement = "";
        }
        if (token_is(token, "extern") && token_is(token + 1, "\"C\""))
            token[1].replacement = "\"C++\"";
        if (token_is_among(token, WORDS("__launch_bounds__", "__maxnreg__")) && !token->declares &&
            token_is(token + 1, "("))
            drop(token, token_close(token + 1));
    }
}

static bool is_stage(const struct writer *writer, const struct word *word)
{
    for (uint32_t i = 0; i < writer->stage_count; i++)
        if (writer->stages[i].function.word == word)
            return true;
    return false;
}

/// In a namespace, a file's own `sqrt` would hide the toolkit's, where it should overload them.
static void keep_overloads(struct writer *writer, uint32_t file)
{
    for (const struct word *word = writer->files[file]->words; word; word = word->hh.next)
        if (word->is_declared && !word->is_macro && token_is(word->declarations + 1, "(") &&
            !is_stage(writer, word))
            text_printf(&writer->text,
                        "__device__ void %s(anydsl_none *, anydsl_none &);\n"
                        "namespace anydsl_file_%u { using ::%s; }\n",
                        word->name, file, word->name);
}

/// From a namespace, `::sqrt` would miss the file's own overloads.
static anydsl_status_t check_global_names(const struct outline *file)
{
    for (const struct token *scope = file->tokens; file->end - scope > 3; scope++) {
        const struct word *name = scope[3].word;
        if (name && name->is_declared && strncmp(scope[1].c.start, "::", 2) == 0 &&
            !token_is(scope, ">") && !(scope->word && scope->word->is_declared))
            return fail(ANYDSL_UNSUPPORTED, "'%s' has '::%s', and would be put in a namespace",
                        file->source->path, name->name);
    }
    return ANYDSL_OK;
}

static anydsl_status_t write_file(struct writer *writer, uint32_t index)
{
    struct outline *file = writer->files[index];
    const bool in_namespace = writer->file_count > 1;
    if (in_namespace) {
        TRY(check_global_names(file));
        hoist_includes(writer, file);
        keep_overloads(writer, index);
        text_printf(&writer->text, "namespace anydsl_file_%u {\n", index);
    }
    edit(file);
    writer_for_macros(writer, file, writer_push_macro);
    outline_write(file, &writer->text);
    writer_for_macros(writer, file, writer_pop_macro);
    text_append_string(&writer->text, in_namespace ? "}\n" : "");
    return ANYDSL_OK;
}

static void define_stage(struct writer *writer, uint32_t index)
{
    const struct writer_stage *stage = &writer->stages[index];
    struct text *text = &writer->text;
    text_printf(text, "#define anydsl_stage_%u ", index);
    if (writer->file_count > 1)
        text_printf(text, "anydsl_file_%u", stage->file);
    text_printf(text, "::%.*s\n", stage->function.name_length, stage->function.name);
    for (uint32_t i = 0; i < stage->launch->count; i++)
        text_printf(
            text, "#define anydsl_type_%u anydsl_parameter<%u, decltype(anydsl_stage_%u)>::type\n",
            stage->first_parameter + i, i, index);
}

static anydsl_status_t write_source(struct writer *writer)
{
    text_append_string(&writer->text, prelude);
    for (uint32_t i = 0; i < writer->file_count; i++)
        TRY(write_file(writer, i));
    text_append_string(&writer->text, "#line 1 \"fused kernel\"\n");
    for (uint32_t i = 0; i < writer->stage_count; i++)
        define_stage(writer, i);
    // The bound makes the compiler leave enough registers for this block, which all stages fit.
    const uint32_t *block = writer->stages[0].launch->block;
    text_printf(&writer->text, "extern \"C\" __global__ void __launch_bounds__(%u) ",
                block[0] * block[1] * block[2]);
    writer_kernel(writer, NULL);
    return ANYDSL_OK;
}

const struct dialect cuda_dialect = {
    .shared_memory = WORDS("__shared__"),
    .barriers = WORDS("__syncthreads*", "__syncwarp", "__barrier_sync*", "__shfl*", "__ballot*",
                      "__any_sync", "__all_sync", "__match_*", "__reduce_*", "__activemask",
                      "this_thread_block", "this_grid", "this_cluster", "coalesced_threads",
                      "__cluster_dims__", "__any", "__all", "__nvvm_*"),
    .side_effects =
        WORDS("printf", "vprintf", "malloc", "__nv_aligned_device_malloc", "new", "tex1D*",
              "tex2D*", "tex3D*", "texCubemap*", "surf1D*", "surf2D*", "surf3D*", "surfCubemap*"),
    .headers = WORDS("cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuComplex.h", "math_constants.h"),
    .reserved_macros = WORDS("__CUDA_NO_*", "CUDA_NO_*", "__CUDA_FP*", "__CUDA_BF*", "CUDART_*",
                             "NV_*", "CU_COMPLEX_H_", "__MATH_CONSTANTS_H__", "__ldg"),
    .mangles_names = true,
    .write = write_source,
};
