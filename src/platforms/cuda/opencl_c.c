#include "platforms/cuda/opencl_c.h"

#include "base/environment.h"
#include "base/file.h"
#include "base/numbers.h"
#include "os/file.h"
#include "platforms/cuda/nvvm.h"
#include "platforms/cuda/opencl_c_builtins.h"
#include "platforms/llvm/clang.h"
#include "platforms/llvm/ir.h"
#include "platforms/llvm/opencl_c.h"

#define LIBCLC "nvptx64--nvidiacl.bc"
#define OPTIONS                                                                                    \
    "--target=nvptx64--nvidiacl --cuda-feature=+ptx78 -Xclang "                                    \
    "-cl-ext=+cl_khr_fp16,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics"
#define BODY "anydsl_body_"
#define SHARED "anydsl_shared"

// LLVM lays variadic arguments out as the driver's vprintf takes them.
static const char printf_definition[] =
    "\ndeclare i32 @vprintf(ptr, ptr)\n"
    "define internal i32 @anydsl_printf(ptr addrspace(1) %format, ...) {\n"
    "%list = alloca ptr\n"
    "call void @llvm.va_start.p0(ptr %list)\n"
    "%values = load ptr, ptr %list\n"
    "%generic = addrspacecast ptr addrspace(1) %format to ptr\n"
    "%count = call i32 @vprintf(ptr %generic, ptr %values)\n"
    "%result = ashr i32 %count, 31\n"
    "ret i32 %result\n}\n";

static anydsl_status_t find_libclc(char path[PATH_MAX])
{
    static const char *const folders[] = {"/usr/lib/clc", "/usr/lib64/clc", "/usr/share/clc",
                                          "/usr/local/share/clc"};
    const char *chosen = environment_string("ANYDSL_CUDA_LIBCLC_PATH");
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (path_format(path, "%s/" LIBCLC, chosen ? chosen : folders[i]) &&
            os_file_access(path, FILE_READABLE) == 0)
            return ANYDSL_OK;
    return fail(ANYDSL_NOT_FOUND,
                "OpenCL C needs libclc on CUDA: install it (on Debian and Ubuntu: libclc-19), or "
                "name the folder of " LIBCLC " in ANYDSL_CUDA_LIBCLC_PATH");
}

void cuda_opencl_c_identify(struct text *identity)
{
    char path[PATH_MAX];
    nvvm_identify(identity);
    opencl_c_identify(identity);
    text_append_string(identity, OPTIONS "\n");
    if (find_libclc(path) == ANYDSL_OK)
        program_identify(path, identity);
}

// ---- Entry points -------------------------------------------------------------------------------

/// Writes the kernel that the driver launches, which has no `local` parameters and calls the body.
static void add_entry(const struct ir_kernel *kernel, struct text *entries)
{
    struct text own = {0};
    struct text passed = {0};
    struct text locals = {0};
    int local_count = 0;
    const char *at = kernel->name + kernel->length + 1;
    for (int i = 0; *at && *at != ')'; i++) {
        const char *type = at;
        const int length = ir_take_parameter(&at);
        text_printf(&passed, "%s%.*s%%p%d", i ? ", " : "", length, type, i);
        if (text_starts_with(type, "ptr addrspace(3)"))
            text_printf(&locals,
                        "%%at%d = mul i32 %%part, %d\n"
                        "%%p%d = getelementptr i8, ptr addrspace(3) @" SHARED ", i32 %%at%d\n",
                        i, local_count++, i, i);
        else
            text_printf(&own, "%s%.*s%%p%d", own.size ? ", " : "", length, type, i);
    }
    text_printf(entries, "define ptx_kernel void @%.*s(%s) convergent {\n", kernel->length,
                kernel->name, text_string(&own));
    if (local_count > 0)
        text_printf(entries,
                    "%%all = call i32 asm \"mov.u32 $0, %%dynamic_smem_size;\", \"=r\"() "
                    "nounwind willreturn memory(none)\n%%part = udiv i32 %%all, %d\n%s",
                    local_count, text_string(&locals));
    text_printf(entries, "call void @" BODY "%.*s(%s) alwaysinline\nret void\n}\n", kernel->length,
                kernel->name, text_string(&passed));
    entries->failed |= own.failed || passed.failed || locals.failed;
    text_free(&own);
    text_free(&passed);
    text_free(&locals);
}

/// ptxas then uses no more registers than a block of the required size can have.
static void add_block_limit(const struct name_index *nodes, const struct ir_kernel *kernel,
                            uint32_t node, struct text *entries)
{
    uint32_t block[3];
    ir_required_block(nodes, kernel, block);
    if (block[0] != 0)
        text_printf(entries,
                    "!nvvm.annotations = !{!%u}\n!%u = !{ptr @%.*s, !\"maxntidx\", i32 %u}\n", node,
                    node, kernel->length, kernel->name, block[0] * block[1] * block[2]);
}

/// Each kernel becomes a plain function, which other kernels may call too, and gets an entry point.
static anydsl_status_t add_entries(struct text *ir)
{
    struct text entries = {0};
    struct name_index *nodes = NULL;
    const anydsl_status_t status = ir_index_metadata(ir->data, &nodes);
    uint32_t node = (uint32_t)ir->size; // No node has so high a number.
    text_printf(&entries, "\n@" SHARED " = external addrspace(3) global [0 x i8], align %d\n",
                CUDA_LOCAL_ALIGNMENT);
    for (struct ir_kernel kernel = {0}; ir_next_kernel(ir->data, &kernel);) {
        add_entry(&kernel, &entries);
        add_block_limit(nodes, &kernel, node++, &entries);
    }
    name_index_free(nodes);
    ir_replace(ir, " ptx_kernel ", " spir_kernel "); // Versions of clang differ.
    ir_replace(ir, "define dso_local spir_kernel ", "define internal spir_kernel ");
    ir_replace(ir, " spir_kernel void @", " void @" BODY);
    text_append_string(ir, text_string(&entries));
    ir->failed |= entries.failed;
    text_free(&entries);
    TRY(status);
    return text_status(ir);
}

// ---- What is missing ----------------------------------------------------------------------------

static anydsl_status_t define_printf(struct text *ir)
{
    for (const char *at = ir->data; (at = ir_find(at, "@printf(")); at++)
        if (memchr(at, '<', strcspn(at, "\n")))
            return fail(ANYDSL_COMPILE_FAILED, "on CUDA, printf takes no vectors: print each lane");
    ir_replace(ir, "...) @printf(", "...) @anydsl_printf(");
    text_append_string(ir, printf_definition);
    return text_status(ir);
}

/// libclc's table for the sine of a large double is an array of bytes. It is read in aligned
/// vectors of 16, the last of which ends beyond it. A GPU faults on either.
static void mend_sine_table(struct text *ir)
{
    static const char head[] = "[158 x i8] c\"";
    static const char tail[] = "\", align 1\n";
    const char *table = strstr(ir->data, "\n@PIBITS_TBL = ");
    const char *start = table ? strstr(table, head) : NULL;
    const char *end = start ? strstr(start, tail) : NULL;
    if (!end || end > strchr(table + 1, '\n'))
        return;
    const char *bytes = start + strlen(head);
    struct text mended = {0};
    text_append(&mended, ir->data, (size_t)(start - ir->data));
    text_printf(&mended, "[160 x i8] c\"%.*s\\00\\00\", align 16\n", (int)(end - bytes), bytes);
    text_append_string(&mended, end + strlen(tail));
    text_free(ir);
    *ir = mended;
}

/// The driver would refuse PTX that needs anything but `vprintf` from elsewhere.
static anydsl_status_t check_definitions(const char *ptx)
{
    for (const char *at = ptx; (at = strstr(at, "\n.extern ")); at++) {
        const char *end = at + 1 + strcspn(at + 1, "[;\n");
        const char *name = end;
        while (name[-1] != ' ')
            name--;
        if (text_starts_with(name, "vprintf\n") || text_starts_with(name, SHARED "["))
            continue;
        char *plain = NULL;
        const long length = text_starts_with(name, "_Z") ? strtol(name + 2, &plain, 10) : 0;
        if (length > 0 && length <= end - plain)
            return fail(ANYDSL_COMPILE_FAILED,
                        "'%.*s' is not available on CUDA for these types: libclc has no %.*s",
                        (int)length, plain, (int)(end - name), name);
        return fail(ANYDSL_COMPILE_FAILED, "'%.*s' is used, but not defined", (int)(end - name),
                    name);
    }
    return ANYDSL_OK;
}

// ---- Compiling ----------------------------------------------------------------------------------

static anydsl_status_t compile_ir(const struct code *source, struct text *ir, int architecture,
                                  struct text *ptx)
{
    TRY(define_printf(ir));
    mend_sine_table(ir);
    // A `constant` pointer is given global memory, which PTX cannot read as constant memory.
    ir_replace(ir, "addrspace(4)", "addrspace(1)");
    TRY(text_status(ir));
    TRY(add_entries(ir));
    // The IR says which operations may be fused, as the source's pragmas and flags ask.
    const struct code code = {.path = "kernel.ll",
                              .flags = "-w -mllvm -nvptx-fma-level=0",
                              .data = ir->data,
                              .size = ir->size,
                              .log = source->log};
    TRY(nvvm_compile(&code, architecture, ptx));
    return check_definitions(text_string(ptx));
}

anydsl_status_t cuda_opencl_c_compile(const struct code *source, int architecture, struct text *ptx,
                                      struct text *signatures)
{
    char clang[PATH_MAX];
    char libclc[PATH_MAX];
    TRY(clang_find(clang));
    TRY(find_libclc(libclc));
    struct command_line options = {0};
    command_line_add_words(&options, OPTIONS);
    clang_add_library(&options, libclc);
    struct text ir = {0};
    struct text prelude = {0};
    cuda_append_builtins(&prelude);
    const struct opencl_c_route route = {clang, &options, prelude.data};
    anydsl_status_t status =
        prelude.failed ? fail_memory() : opencl_c_translate(&route, source, &ir, signatures);
    if (status == ANYDSL_OK)
        status = compile_ir(source, &ir, architecture, ptx);
    else if (status == ANYDSL_UNSUPPORTED)
        status = fail(ANYDSL_NOT_FOUND, "'%s' is older than '%s': name a newer one in ANYDSL_CLANG",
                      clang, libclc);
    text_free(&prelude);
    text_free(&ir);
    command_line_free(&options);
    return status;
}
