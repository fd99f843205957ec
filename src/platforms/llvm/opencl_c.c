#include "platforms/llvm/opencl_c.h"

#include "base/environment.h"
#include "formats/opencl_c.h"
#include "platforms/llvm/clang.h"
#include "platforms/llvm/ir.h"
#include "platforms/llvm/parameters.h"

// Drivers define __OPENCL_VERSION__, and give an `inline` function a definition. Multiplications
// and additions are fused across statements too, as on the other routes.
#define OPTIONS                                                                                    \
    "-O3 -Xclang -disable-llvm-passes -S -emit-llvm -nostdlibinc -cl-kernel-arg-info "             \
    "-D__OPENCL_VERSION__=120 -fgnu89-inline -ffp-contract=fast"

static const char *math_option(void)
{
    return environment_flag("ANYDSL_FAST_MATH", false) ? "-cl-fast-relaxed-math"
                                                       : "-cl-fp32-correctly-rounded-divide-sqrt";
}

void opencl_c_identify(struct text *identity)
{
    text_printf(identity, OPTIONS " %s\n", math_option());
}

static anydsl_status_t run_clang(const struct opencl_c_route *route, const struct code *source,
                                 const struct text *text, struct text *ir)
{
    TRY(text_status(text));
    TRY(text_status(&route->options->words));
    struct command_line options = {0};
    FOR_EACH_STRING (word, &route->options->words)
        command_line_add(&options, "%s", word);
    command_line_add_words(&options, OPTIONS);
    command_line_add_words(&options, math_option());
    command_line_add(&options, "-I%s", source->directory);
    struct code copy = *source;
    copy.data = text->data;
    copy.size = text->size;
    const anydsl_status_t status = clang_run(route->clang, "cl", &copy, &options, ir);
    command_line_free(&options);
    return status;
}

/// IR does not tell the size of a record that a parameter points to. So the source is compiled
/// again, with a probe for each.
static anydsl_status_t describe(const struct opencl_c_route *route, const struct code *source,
                                struct text *text, const char *ir, struct text *signatures)
{
    struct code quiet = *source;
    quiet.inputs = NULL;
    quiet.log = NULL;
    struct probes probes = {0};
    anydsl_status_t status = parameters_describe(ir, &probes, signatures);
    if (status == ANYDSL_OK && probes.questions.size > 0) {
        text_append_string(text, "\n\n#pragma clang diagnostic ignored \"-Weverything\"\n");
        text_append_string(text, probes.questions.data);
        text_free(signatures);
        status = run_clang(route, &quiet, text, &probes.answers);
        if (status == ANYDSL_OK)
            status = parameters_describe(ir, &probes, signatures);
    }
    probes_free(&probes);
    return status;
}

/// What no kernel calls is then dropped, with all that it would need.
static void hide_functions(struct text *ir)
{
    struct text result = {0};
    const char *copied = ir->data;
    struct ir_kernel kernel = {0};
    bool has_kernel = ir_next_kernel(ir->data, &kernel);
    for (const char *at = ir->data; (at = strstr(at, "\ndefine "));) {
        at += strlen("\ndefine ");
        if (has_kernel && kernel.end == strchr(at, '\n')) {
            has_kernel = ir_next_kernel(ir->data, &kernel);
        } else if (text_starts_with(at, "dso_local ") || text_starts_with(at, "protected ")) {
            text_append(&result, copied, (size_t)(at - copied));
            text_append_string(&result, "internal");
            copied = strchr(at, ' ');
        }
    }
    text_append_string(&result, copied);
    text_free(ir);
    *ir = result;
}

anydsl_status_t opencl_c_translate(const struct opencl_c_route *route, const struct code *source,
                                   struct text *ir, struct text *signatures)
{
    struct text text = {0};
    text_append_string(&text, route->prelude);
    opencl_legalize_source(source->data, &text);
    anydsl_status_t status = run_clang(route, source, &text, ir);
    if (status == ANYDSL_OK && !strstr(text_string(ir), "\ntarget triple"))
        status = fail(ANYDSL_COMPILE_FAILED, "with these flags, clang makes no LLVM IR");
    if (status == ANYDSL_OK && ir_find(ir->data, "@__enqueue_kernel"))
        status = fail(ANYDSL_COMPILE_FAILED, "only OpenCL devices have enqueue_kernel");
    if (status == ANYDSL_OK)
        status = describe(route, source, &text, ir->data, signatures);
    text_free(&text);
    TRY(status);
    hide_functions(ir);
    return text_status(ir);
}
