#include "platforms/hsa/opencl_c.h"

#include "platforms/llvm/clang.h"
#include "platforms/llvm/ir.h"
#include "platforms/llvm/opencl_c.h"

/// Clang limits a block to 256 work items in OpenCL C, and to 1,024 elsewhere, as other GPUs do.
static void raise_block_limit(const char *ir, struct text *result)
{
    static const char limit[] = "\"amdgpu-flat-work-group-size\"=\"1,256\"";
    for (const char *at; (at = strstr(ir, limit)); ir = at + strlen(limit)) {
        text_append(result, ir, (size_t)(at - ir));
        text_append_string(result, "\"amdgpu-flat-work-group-size\"=\"1,1024\"");
    }
    text_append_string(result, ir);
}

/// The optimizer turns printf into calls of a library, so it must run before that is linked.
static anydsl_status_t lower_printf(const char *clang, const struct code *source,
                                    struct command_line *options, struct text *ir)
{
    const struct code code = {
        .path = source->path, .flags = "", .data = ir->data, .size = ir->size, .log = source->log};
    struct text lowered = {0};
    command_line_add_words(options, "-O1 -S -emit-llvm");
    const anydsl_status_t status = clang_compile(clang, &code, options, &lowered);
    text_free(ir);
    *ir = lowered;
    return status;
}

anydsl_status_t rocr_opencl_c_translate(const char *clang, const struct code *source,
                                        const char *target, long code_object_version,
                                        struct text *ir, struct text *signatures)
{
    struct command_line options = {0};
    // ROCr does not find variables that are hidden, as they are by default.
    command_line_add_words(&options, "--target=amdgcn-amd-amdhsa -nogpulib -fvisibility=protected");
    command_line_add(&options, "-mcpu=%s", target);
    command_line_add(&options, "-mcode-object-version=%ld", code_object_version);
    const struct opencl_c_route route = {clang, &options, ""};
    struct text plain = {0};
    anydsl_status_t status = opencl_c_translate(&route, source, &plain, signatures);
    if (status == ANYDSL_OK && ir_find(plain.data, "@printf("))
        status = lower_printf(clang, source, &options, &plain);
    if (status == ANYDSL_OK)
        raise_block_limit(plain.data, ir);
    text_free(&plain);
    command_line_free(&options);
    TRY(status);
    return text_status(ir);
}
