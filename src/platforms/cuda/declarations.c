#include "platforms/cuda/declarations.h"

#include "base/numbers.h"
#include "formats/signatures.h"
#include "platforms/cuda/image.h"
#include "platforms/cuda/nvrtc.h"
#include "platforms/cuda/parameter_names.h"

/// The number for a parameter. An `anydsl_type_t` is in its lowest bits.
enum {
    IS_POINTER = 1 << 4,
    IS_CONST = 1 << 5,
    LANES_SHIFT = 8,
    SIZE_SHIFT = 16,
    ELEMENT_SIZE_SHIFT = 32,
};

// Each name has a prefix, since the source's macros are still defined.
static const char templates[] =
    "\n\n#undef float\n#undef double\n"
    "struct __half; struct __half2; struct __nv_bfloat16; struct __nv_bfloat162;\n"
    "namespace anydsl_absent {} using namespace anydsl_absent;\n"
    "#define ANYDSL_IS(...) { static const unsigned long long anydsl_n = __VA_ARGS__; };\n"
    "template <class _T, class = void> struct anydsl_size ANYDSL_IS(0)\n"
    "template <class _T> struct anydsl_size<_T, decltype(void(sizeof(_T)))> ANYDSL_IS(sizeof(_T))\n"
    "template <> struct anydsl_size<void> ANYDSL_IS(0)\n"
    "#define ANYDSL_ELEMENT(_T, type, lanes) ANYDSL_IS((type) | lanes << ANYDSL_LANES_SHIFT | \\\n"
    "    anydsl_size<_T>::anydsl_n << ANYDSL_ELEMENT_SIZE_SHIFT)\n"
    "template <class _T> struct anydsl_element\n"
    "    ANYDSL_ELEMENT(_T, __is_class(_T) || __is_union(_T) ? ANYDSL_RECORD : 0, 1)\n"
    "#define ANYDSL_NUMBER(_T, type, lanes) \\\n"
    "    template <> struct anydsl_element<_T> ANYDSL_ELEMENT(_T, type, lanes)\n"
    "template <class _T, unsigned long _N> struct anydsl_element<_T[_N]> : anydsl_element<_T> {};\n"
    "template <class _T> struct anydsl_parameter ANYDSL_IS(anydsl_element<_T>::anydsl_n |\n"
    "    sizeof(_T) << ANYDSL_SIZE_SHIFT)\n"
    "#define ANYDSL_POINTER(qualified, bits) template <class _T> struct "
    "anydsl_parameter<qualified> \\\n"
    "    ANYDSL_IS(anydsl_element<_T>::anydsl_n | 8 << ANYDSL_SIZE_SHIFT | ANYDSL_IS_POINTER | "
    "bits)\n"
    "ANYDSL_POINTER(_T *, 0) ANYDSL_POINTER(const _T *, ANYDSL_IS_CONST)\n"
    "ANYDSL_POINTER(volatile _T *, 0) ANYDSL_POINTER(const volatile _T *, ANYDSL_IS_CONST)\n"
    "template <class _T> struct anydsl_parameter<_T &> ANYDSL_IS(8 << ANYDSL_SIZE_SHIFT)\n"
    "template <unsigned long long...> struct anydsl_list {};\n"
    "template <class> struct anydsl_kernel { typedef anydsl_list<> anydsl_t; };\n"
    "template <class... _A> struct anydsl_kernel<void(_A...)>\n"
    "{ typedef anydsl_list<anydsl_parameter<_A>::anydsl_n...> anydsl_t; };\n"
    "template <class> __global__ void anydsl_answer() {}\n";

static void write_templates(struct text *text)
{
    static const struct {
        const char *name, *vector;
        anydsl_type_t type;
        int lanes;
    } numbers[] = {
        {"bool", NULL, ANYDSL_TYPE_BOOL, 1},
        {"char", NULL, ANYDSL_TYPE_INT8, 1},
        {"signed char", "char", ANYDSL_TYPE_INT8, 1},
        {"unsigned char", "uchar", ANYDSL_TYPE_UINT8, 1},
        {"short", "short", ANYDSL_TYPE_INT16, 1},
        {"unsigned short", "ushort", ANYDSL_TYPE_UINT16, 1},
        {"int", "int", ANYDSL_TYPE_INT32, 1},
        {"unsigned", "uint", ANYDSL_TYPE_UINT32, 1},
        {"long", "long", ANYDSL_TYPE_INT64, 1},
        {"unsigned long", "ulong", ANYDSL_TYPE_UINT64, 1},
        {"long long", "longlong", ANYDSL_TYPE_INT64, 1},
        {"unsigned long long", "ulonglong", ANYDSL_TYPE_UINT64, 1},
        {"float", "float", ANYDSL_TYPE_FLOAT32, 1},
        {"double", "double", ANYDSL_TYPE_FLOAT64, 1},
        {"__half", NULL, ANYDSL_TYPE_FLOAT16, 1},
        {"__half2", NULL, ANYDSL_TYPE_FLOAT16, 2},
        {"__nv_bfloat16", NULL, ANYDSL_TYPE_BFLOAT16, 1},
        {"__nv_bfloat162", NULL, ANYDSL_TYPE_BFLOAT16, 2},
    };
    text_printf(
        text,
        "\n\nenum { ANYDSL_RECORD = %d, ANYDSL_IS_POINTER = %d, ANYDSL_IS_CONST = %d, "
        "ANYDSL_LANES_SHIFT = %d, ANYDSL_SIZE_SHIFT = %d, ANYDSL_ELEMENT_SIZE_SHIFT = %d };%s",
        ANYDSL_TYPE_RECORD, IS_POINTER, IS_CONST, LANES_SHIFT, SIZE_SHIFT, ELEMENT_SIZE_SHIFT,
        templates);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const int type = (int)numbers[i].type;
        text_printf(text, "ANYDSL_NUMBER(%s, %d, %d)\n", numbers[i].name, type, numbers[i].lanes);
        for (int lanes = 1; numbers[i].vector && lanes <= 4; lanes++)
            text_printf(text, "#undef %s%d\nANYDSL_NUMBER(%s%d, %d, %d)\n", numbers[i].vector,
                        lanes, numbers[i].vector, lanes, type, lanes);
    }
}

/// A lambda's type has no name, and a library's may be private.
static bool is_asked_for(const struct source_name *kernel)
{
    return !strchr(kernel->parameters, '{') && !source_name_is_foreign(kernel) &&
           (*kernel->parameters || !text_starts_with(kernel->symbol, "_Z"));
}

static void write_question(const struct source_name *kernel, struct text *source,
                           struct text *expressions)
{
    const char *name = kernel->symbol;
    if (*kernel->parameters) {
        text_printf(expressions, "anydsl_answer<anydsl_kernel<void%s>::anydsl_t>%c",
                    kernel->parameters, '\0');
        return;
    }
    // Of an extern "C" kernel in a namespace, this finds the stand-in, which has no parameters.
    text_printf(source, "#undef %s\nnamespace anydsl_absent { enum { %s }; }\n", name, name);
    text_printf(expressions, "anydsl_answer<anydsl_kernel<decltype(::%s)>::anydsl_t>%c", name,
                '\0');
}

static anydsl_parameter_t decode(uint64_t number)
{
    anydsl_parameter_t parameter = {.size = (uint16_t)(number >> SIZE_SHIFT),
                                    .type = (anydsl_type_t)(number % IS_POINTER),
                                    .lanes = (uint8_t)(number >> LANES_SHIFT),
                                    .element_size = (uint32_t)(number >> ELEMENT_SIZE_SHIFT),
                                    .is_const = number & IS_CONST};
    // CUDA programs also pass pointers for 64-bit integers, and for structs that hold one.
    if (number & IS_POINTER)
        parameter.kind = ANYDSL_PARAMETER_POINTER;
    else if (parameter.size != sizeof(void *) || parameter.type == ANYDSL_TYPE_FLOAT64)
        parameter.kind = ANYDSL_PARAMETER_VALUE;
    return parameter;
}

/// `answer` is a symbol, in which each number is "Ly", its digits and "E".
static anydsl_status_t add_signature(const struct code *source, const struct source_name *kernel,
                                     const char *answer, const struct text *in_image,
                                     struct text *lines)
{
    struct text list = {0};
    for (const char *at = answer; (at = strstr(at, "Ly"));) {
        const anydsl_parameter_t parameter = decode(strtoull(at += 2, NULL, 10));
        text_append(&list, &parameter, sizeof parameter);
    }
    anydsl_parameter_t *parameters = (anydsl_parameter_t *)list.data;
    const size_t count = list.size / sizeof *parameters;
    bool agrees = count > 0 && (!in_image || in_image->size == list.size);
    for (size_t i = 0; agrees && in_image && i < count; i++)
        agrees = parameters[i].size == ((const anydsl_parameter_t *)in_image->data)[i].size;
    struct text names = {0};
    if (agrees) {
        parameter_names_find(source->data, kernel->name, count, &names);
        size_t named = 0;
        FOR_EACH_STRING (name, &names)
            parameters[named++].name = name;
        signatures_add_kernel(lines, kernel->symbol, (const uint32_t[3]){0}, false);
        for (size_t i = 0; i < count; i++)
            signatures_add_parameter(lines, &parameters[i]);
    }
    const bool failed = list.failed || names.failed || (in_image && in_image->failed);
    text_free(&list);
    text_free(&names);
    return failed ? fail_memory() : ANYDSL_OK;
}

static anydsl_status_t read_answers(const struct code *source, const struct code *image,
                                    const struct source_names *kernels, const char *answer,
                                    struct text *lines)
{
    struct name_index *index = NULL;
    anydsl_status_t status = cuda_image_index(image, &index);
    for (const struct source_name *at = kernels->first; at && status == ANYDSL_OK; at = at->next) {
        if (!is_asked_for(at))
            continue;
        struct text in_image = {0};
        const bool known = cuda_image_parameters(image, index, at->symbol, &in_image);
        status = add_signature(source, at, answer, known ? &in_image : NULL, lines);
        text_free(&in_image);
        answer += strlen(answer) + 1;
    }
    name_index_free(index);
    return status;
}

/// Compiles `context` and the questions with the flags of `job`, which then has the answers.
static anydsl_status_t ask(cuda_compiler *compiler, const char *context,
                           const struct source_names *kernels, struct cuda_job *job)
{
    struct text text = {0};
    struct text expressions = {0};
    text_append_string(&text, context);
    write_templates(&text);
    for (const struct source_name *kernel = kernels->first; kernel; kernel = kernel->next)
        if (is_asked_for(kernel))
            write_question(kernel, &text, &expressions);
    const struct code *original = job->source;
    struct code source = *original;
    source.data = text.data;
    source.size = text.size;
    cuda_job_clear(job);
    job->source = &source;
    job->kernels = &expressions;
    const anydsl_status_t status =
        text.failed || expressions.failed ? fail_memory() : compiler(job);
    job->source = original;
    job->kernels = NULL;
    text_free(&expressions);
    text_free(&text);
    return status;
}

static anydsl_status_t find_answers(cuda_compiler *compiler, const struct source_names *kernels,
                                    struct cuda_job *job)
{
    static const char halves[] =
        "struct __half { short x; }; struct __half2 { int x; };\n"
        "struct __nv_bfloat16 { short x; }; struct __nv_bfloat162 { int x; };";
    bool any = false;
    bool all_are_mangled = true;
    for (const struct source_name *kernel = kernels->first; kernel; kernel = kernel->next) {
        any |= is_asked_for(kernel);
        all_are_mangled &= !is_asked_for(kernel) || *kernel->parameters;
    }
    if (!any)
        return ANYDSL_OK;
    // Symbols that name only CUDA's own types need no source, whose headers may take seconds.
    if (all_are_mangled) {
        const struct cuda_flags *flags = job->flags;
        const struct cuda_flags none = {0};
        job->flags = &none;
        const anydsl_status_t status = ask(nvrtc_compile, halves, kernels, job);
        job->flags = flags;
        if (!job->not_understood)
            return status;
    }
    return ask(compiler, job->source->data, kernels, job);
}

anydsl_status_t declarations_find(cuda_compiler *compiler, const struct cuda_job *done,
                                  const struct code *image, struct text *lines)
{
    struct source_names kernels = {0};
    struct cuda_job job = {.source = done->source,
                           .flags = done->flags,
                           .only_names = true,
                           .architecture = done->architecture,
                           .suffix = done->suffix,
                           .cubin = done->cubin};
    anydsl_status_t status = cuda_image_kernels(image, &kernels);
    if (status == ANYDSL_OK)
        status = find_answers(compiler, &kernels, &job);
    if (status == ANYDSL_OK && job.symbols.data)
        status = read_answers(done->source, image, &kernels, job.symbols.data, lines);
    else if (job.not_understood)
        status = ANYDSL_OK; // The types stay unknown.
    cuda_job_clear(&job);
    source_names_free(&kernels);
    return status;
}
