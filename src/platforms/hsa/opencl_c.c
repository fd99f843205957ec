#include "platforms/hsa/opencl_c.h"

#include "platforms/llvm/clang.h"
#include "platforms/llvm/ir.h"
#include "platforms/llvm/opencl_c.h"

// ROCm's own divides its argument by 2 pi twice.
#define PRELUDE "#ifndef native_tan\n#define native_tan tan\n#endif\n"

#define BLOCK_LIMIT(items) "\"amdgpu-flat-work-group-size\"=\"1," #items "\""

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
    const struct opencl_c_route route = {clang, &options, PRELUDE};
    anydsl_status_t status = opencl_c_translate(&route, source, ir, signatures);
    if (status == ANYDSL_OK && ir_find(ir->data, "@printf("))
        status = lower_printf(clang, source, &options, ir);
    command_line_free(&options);
    TRY(status);
    // Clang limits a block to 256 work items in OpenCL C, and to 1,024 elsewhere, as other GPUs do.
    ir_replace(ir, BLOCK_LIMIT(256), BLOCK_LIMIT(1024));
    return text_status(ir);
}
