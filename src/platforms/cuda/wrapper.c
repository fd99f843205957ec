#include "platforms/cuda/wrapper.h"

#include "platforms/wrapper/stages.h"

#include <string.h>

static const char prelude[] =
    "template <int N, class F> struct anydsl_parameter;\n"
    "template <class A, class... R> struct anydsl_parameter<0, void(A, R...)>\n"
    "{ typedef A type; };\n"
    "template <int N, class A, class... R> struct anydsl_parameter<N, void(A, R...)>\n"
    "    : anydsl_parameter<N - 1, void(R...)> {};\n"
    "struct anydsl_none;\n";

/// A kernel without `extern "C"` is launched as "_Z", its name's length, its name and its types.
static char *function_name(const char *kernel)
{
    char *name = NULL;
    size_t length = strncmp(kernel, "_Z", 2) == 0 ? strtoul(kernel + 2, &name, 10) : 0;
    return length > 0 ? strndup(name, length) : strdup(kernel);
}

const struct dialect cuda_dialect = {
    .shared_memory = (const char *const[]){"__shared__", NULL},
    .barriers = (const char *const[]){"__syncthreads*", "__syncwarp", "__barrier_sync*", "__shfl*",
                                      "__ballot*", "__any_sync", "__all_sync", "__match_*",
                                      "__reduce_*", "__activemask", "this_thread_block",
                                      "this_grid", "this_cluster", "coalesced_threads",
                                      "__cluster_dims__", "__any", "__all", "__nvvm_*", NULL},
    .side_effects =
        (const char *const[]){"printf", "vprintf", "malloc", "__nv_aligned_device_malloc", "new",
                              "tex1D*", "tex2D*", "tex3D*", "texCubemap*", "surf1D*", "surf2D*",
                              "surf3D*", "surfCubemap*", NULL},
    .headers = (const char *const[]){"cuda_fp16.h", "cuda_bf16.h", "cuda_fp8.h", "cuComplex.h",
                                     "math_constants.h", NULL},
    .reserved_macros =
        (const char *const[]){"__CUDA_NO_*", "CUDA_NO_*", "__CUDA_FP*", "__CUDA_BF*", "CUDART_*",
                              "NV_*", "CU_COMPLEX_H_", "__MATH_CONSTANTS_H__", "__ldg", NULL},
    .function_name = function_name,
};

static struct piece *last_of_part(struct piece *piece)
{
    while (piece[1].part == piece->part)
        piece++;
    return piece;
}

static void drop(struct piece *first, const struct piece *last)
{
    for (; first <= last && first->token.kind != C_TOKEN_END; first++)
        first->replacement = "";
}

/// The toolkit's headers cannot be in a namespace. They go before it, along with the conditions
/// and macros that surround them.
static void hoist_includes(struct outline *outline, struct text *text)
{
    static const char *const hoisted[] = {"if*",   "el*",     "endif", "define",
                                          "undef", "include", NULL};
    bool any = false;
    for (size_t i = 0; i < outline->count; i++)
        any |= stage_is_include(&outline->pieces[i]);
    if (!any)
        return;
    stage_save_macros(outline, text);
    for (struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++) {
        if (!piece->part->is_directive || !piece->token.starts_line ||
            !piece_is_among(piece + 1, hoisted))
            continue;
        const struct piece *last = last_of_part(piece);
        text_append(text, piece->token.start, (size_t)(last->token.end - piece->token.start));
        text_append_string(text, "\n");
        if (stage_is_include(piece))
            drop(piece, last);
    }
    stage_restore_macros(outline, text);
}

/// `__ldg` loads through a cache that misses an earlier stage's stores. `__restrict__` does that
/// only in a kernel, and stays since it decides which products are shared, and so not contracted.
static void edit(struct outline *outline)
{
    stage_replace(outline, (const char *[]){"__global__", NULL}, "__device__ __noinline__");
    stage_replace(outline, (const char *[]){"__ldg", NULL}, "__ldca");
    stage_replace(outline, (const char *[]){"__grid_constant__", NULL}, "");
    for (struct piece *piece = outline->pieces; piece->token.kind != C_TOKEN_END; piece++) {
        if (c_token_is(piece->token, "extern") && c_token_is(piece[1].token, "\"C\""))
            piece[1].replacement = "\"C++\"";
        if (piece_is_among(piece, (const char *[]){"__launch_bounds__", "__maxnreg__", NULL}) &&
            !piece->declares && c_token_is(piece[1].token, "("))
            drop(piece, piece_close(piece + 1));
    }
}

struct wrapper {
    const struct fused_stage *stages;
    uint32_t count;
    struct stage_files files;
    struct text *text;
};

static bool is_stage(const struct wrapper *wrapper, uint32_t file, const struct word *word)
{
    bool found = false;
    for (uint32_t i = 0; i < wrapper->count && !found; i++) {
        char *name = function_name(wrapper->stages[i].launch->name);
        wrapper->text->failed |= !name;
        found = name && wrapper->files.file_of[i] == file && strcmp(name, word->name) == 0;
        free(name);
    }
    return found;
}

/// In a namespace, a file's own `sqrt` would hide the toolkit's, where it should overload them.
static void keep_overloads(const struct wrapper *wrapper, uint32_t file)
{
    for (const struct word *word = wrapper->files.outlines[file].words; word; word = word->hh.next)
        if (word->is_declared && !word->is_macro && c_token_is(word->declarations[1].token, "(") &&
            !is_stage(wrapper, file, word))
            text_printf(wrapper->text,
                        "__device__ void %s(anydsl_none *, anydsl_none &);\n"
                        "namespace anydsl_file_%u { using ::%s; }\n",
                        word->name, file, word->name);
}

/// From a namespace, `::sqrt` would miss the file's own overloads.
static anydsl_status_t check_global_names(const struct outline *outline)
{
    for (size_t i = 3; i < outline->count; i++) {
        const struct piece *piece = &outline->pieces[i];
        const struct piece *scope = piece - 3;
        if (piece->word && piece->word->is_declared &&
            strncmp(piece[-2].token.start, "::", 2) == 0 && !c_token_is(scope->token, ">") &&
            !(scope->word && scope->word->is_declared))
            return fail(ANYDSL_UNSUPPORTED, "'%s' has '::%s', and would be put in a namespace",
                        outline->source->path, piece->word->name);
    }
    return ANYDSL_OK;
}

/// Several files get a namespace each.
static anydsl_status_t write_file(const struct wrapper *wrapper, uint32_t file)
{
    struct outline *outline = &wrapper->files.outlines[file];
    struct text *text = wrapper->text;
    const bool in_namespace = wrapper->files.count > 1;
    if (in_namespace) {
        TRY(check_global_names(outline));
        hoist_includes(outline, text);
        keep_overloads(wrapper, file);
        text_printf(text, "namespace anydsl_file_%u {\n", file);
    }
    edit(outline);
    stage_save_macros(outline, text);
    outline_write(outline, text);
    stage_restore_macros(outline, text);
    text_append_string(text, in_namespace ? "}\n" : "");
    return ANYDSL_OK;
}

static void name_stage(const struct wrapper *wrapper, uint32_t index)
{
    struct text *text = wrapper->text;
    char *name = function_name(wrapper->stages[index].launch->name);
    text->failed |= !name;
    text_printf(text, "#define anydsl_stage_%u ", index);
    if (wrapper->files.count > 1)
        text_printf(text, "anydsl_file_%u", wrapper->files.file_of[index]);
    text_printf(text, "::%s\n", name ? name : "");
    free(name);
}

static void write_kernel(const struct wrapper *wrapper)
{
    const struct fused_stage *stages = wrapper->stages;
    struct text *text = wrapper->text;
    text_append_string(text, "#line 1 \"wrapper\"\n");
    for (uint32_t index = 0; index < wrapper->count; index++)
        name_stage(wrapper, index);
    // The bound makes the compiler leave enough registers for this block, which all stages fit.
    const uint32_t *block = stages->launch->block;
    text_printf(text, "extern \"C\" __global__ void __launch_bounds__(%u) " WRAPPER_NAME "(",
                block[0] * block[1] * block[2]);
    for (uint32_t index = 0, number = 0; index < wrapper->count; index++)
        for (uint32_t i = 0; i < stages[index].launch->count; i++, number++)
            text_printf(text,
                        "%s\n    anydsl_parameter<%u, decltype(anydsl_stage_%u)>::type anydsl_%u",
                        number > 0 ? "," : "", i, index, number);
    text_append_string(text, ")\n{\n");
    for (uint32_t index = 0, number = 0; index < wrapper->count; index++) {
        text_printf(text, "    anydsl_stage_%u(", index);
        for (uint32_t i = 0; i < stages[index].launch->count; i++)
            text_printf(text, "%sanydsl_%u", i > 0 ? ", " : "", number++);
        text_append_string(text, ");\n");
    }
    text_append_string(text, "}\n");
}

anydsl_status_t cuda_write_wrapper(void *device, const struct fused_stage *stages, uint32_t count,
                                   struct text *text)
{
    (void)device;
    struct wrapper wrapper = {.stages = stages, .count = count, .text = text};
    anydsl_status_t status = stage_files_read(&cuda_dialect, stages, count, &wrapper.files);
    text_append_string(text, prelude);
    for (uint32_t file = 0; file < wrapper.files.count && status == ANYDSL_OK; file++)
        status = write_file(&wrapper, file);
    if (status == ANYDSL_OK)
        write_kernel(&wrapper);
    stage_files_free(&wrapper.files);
    return status;
}
