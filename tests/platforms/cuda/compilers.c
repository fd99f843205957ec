// The real compilers and our readers of their output, with no driver.
#include "support/scratch.h"

#include "base/file.h"
#include "base/numbers.h"
#include "platforms/cuda/compile.h"
#include "platforms/cuda/cubin.h"
#include "platforms/cuda/image.h"
#include "platforms/llvm/clang.h"

#include <glob.h>
#include <locale.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define PTX (&cuda_formats[CUDA_FORMAT_PTX])
#define CUBIN (&cuda_formats[CUDA_FORMAT_CUBIN])
#define LIBDEVICE_KERNEL "kernels/libdevice.nvvm"

extern const struct platform cuda_platform;

static struct text output;
static struct code result;
static const char *flags = "";

static anydsl_status_t compile_text(const char *path, const char *text, const char *target,
                                    const struct format *format)
{
    bool is_ir = strcmp(path_extension(path), "nvvm") == 0;
    const struct code source = {.format = &cuda_formats[is_ir ? CUDA_FORMAT_NVVM : CUDA_FORMAT_CU],
                                .path = path,
                                .directory = "kernels",
                                .flags = flags,
                                .data = text,
                                .size = strlen(text)};
    text_free(&output);
    anydsl_status_t status = cuda_compile(&source, target, &output, &format);
    result =
        (struct code){.format = format, .path = path, .data = output.data, .size = output.size};
    return status;
}

static anydsl_status_t compile(const char *path, const char *target, const struct format *format)
{
    char *text = read_whole_file(path, NULL);
    anydsl_status_t status = compile_text(path, text, target, format);
    free(text);
    return status;
}

#define assert_holds(text, words)                                                                  \
    ck_assert_msg(strstr(text, words), "no '%s' in %.900s", words, text)
#define assert_compiles(call) ck_assert_msg((call) == ANYDSL_OK, "%.1500s", error_message())
#define assert_refused(call, status, words)                                                        \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        assert_holds(error_message(), words);                                                      \
    } while (0)

/// Each kernel and the sizes of its parameters, as in "add(8 4 ) ".
static char *signatures(const struct code *image)
{
    struct text names = {0};
    struct text all = {0};
    struct name_index *index = NULL;
    cuda_list_kernels(image, &names);
    assert_ok(cuda_image_index(image, &index));
    for (const char *name = names.data; name < names.data + names.size; name += strlen(name) + 1) {
        struct text list = {0};
        bool known = cuda_image_parameters(image, index, name, &list);
        text_printf(&all, "%s(%s", name, known ? "" : "?");
        for (size_t i = 0; known && i < list.size / sizeof(anydsl_parameter_t); i++)
            text_printf(&all, "%u ", ((const anydsl_parameter_t *)list.data)[i].size);
        text_append_string(&all, ") ");
        text_free(&list);
    }
    name_index_free(index);
    text_free(&names);
    text_append_string(&all, "");
    return all.data;
}

static void assert_signature(const struct code *image, const char *expected)
{
    char *all = signatures(image);
    assert_holds(all, expected);
    free(all);
}

static bool has_clang(void)
{
    char clang[PATH_MAX];
    return clang_find(clang) == ANYDSL_OK;
}

static bool hide_clang(void)
{
    setenv("PATH", "/nonexistent", 1);
    return !has_clang();
}

/// PTX from the compiler goes through ptxas on its way to a cubin.
static void compile_all_programs(const char *pattern)
{
    glob_t files;
    ck_assert_int_eq(glob(pattern, 0, NULL, &files), 0);
    ck_assert_uint_ge(files.gl_pathc, 9);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i];
        if (strstr(path, "kernel_simd_cuda.cu")) {
            assert_refused(compile(path, "sm_80", CUBIN), ANYDSL_COMPILE_FAILED,
                           "kernel_simd_cuda.cu(42): error");
            continue;
        }
        assert_compiles(compile(path, "sm_80", CUBIN));
        assert_compiles(cubin_check(&result));
        assert_signature(&result, " ) ");
    }
    globfree(&files);
}

START_TEST(nvrtc_compiles_every_program)
{
    compile_all_programs("../../clients/programs/*/*.cu");
}
END_TEST

START_TEST(clang_compiles_every_program)
{
    if (!has_clang())
        SKIP("clang 19 is not installed");
    compile_all_programs("../../clients/programs/*/*.nvvm");
}
END_TEST

START_TEST(libnvvm_compiles_every_program)
{
    if (!hide_clang())
        SKIP("ROCm's clang cannot be hidden");
    compile_all_programs("../../clients/programs/*/*.nvvm");
    assert_compiles(compile(LIBDEVICE_KERNEL, "sm_75", NULL));
    assert_holds(result.data, "NVIDIA NVVM Compiler");
    assert_holds(result.data, ".target sm_75");
    assert_refused(compile_text("bad.nvvm", "\n\nnonsense\n", "sm_80", NULL), ANYDSL_COMPILE_FAILED,
                   "bad.nvvm (3, ");
}
END_TEST

START_TEST(ptx_and_cubin_tell_the_same_parameters)
{
    const char *targets[] = {"sm_75", "sm_90a", "sm_120"};
    for (int cubin = 0; cubin <= 1; cubin++) {
        assert_compiles(
            compile("../../conformance/kernels/kernels.cu", targets[_i], cubin ? NULL : PTX));
        ck_assert_ptr_eq(result.format, cubin ? CUBIN : PTX);
        if (cubin)
            assert_compiles(cubin_check(&result));
        assert_signature(&result, "echo(1 8 2 24 4 8 ) ");
        assert_signature(&result, "reverse(8 ) ");
    }
}
END_TEST

START_TEST(a_gpu_newer_than_the_compiler_gets_ptx)
{
    assert_compiles(compile_text("k.cu", "__global__ void k() {}", "sm_990", NULL));
    ck_assert_ptr_eq(result.format, PTX);
    if (!has_clang())
        SKIP("clang 19 is not installed");
    assert_compiles(compile(LIBDEVICE_KERNEL, "sm_120", NULL));
    assert_holds(result.data, ".version 7.8\n.target sm_90\n");
    assert_compiles(compile(LIBDEVICE_KERNEL, "sm_88", NULL));
    assert_holds(result.data, ".target sm_87\n");
}
END_TEST

START_TEST(clang_fuses_multiply_and_add)
{
    if (!has_clang())
        SKIP("clang 19 is not installed");
    assert_compiles(compile("../../clients/programs/saxpy/saxpy_nvvm.nvvm", "sm_80", NULL));
    assert_holds(result.data, "fma.rn.f32");
}
END_TEST

START_TEST(ir_keeps_exact_arithmetic_and_its_strings)
{
    static const char ir[] = "target datalayout = "
                             "\"e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-"
                             "f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64\"\n"
                             "target triple = \"nvptx64-nvidia-cuda\"\n"
                             "@text = addrspace(1) constant [12 x i8] c\" ptx_device \"\n"
                             "define ptx_kernel void @k(ptr addrspace(1) %data) {\n"
                             "  %x = load float, ptr addrspace(1) %data\n"
                             "  %root = call ptx_device float @__nv_sqrtf(float %x)\n"
                             "  %ratio = fdiv float %x, %root\n"
                             "  store float %ratio, ptr addrspace(1) %data\n"
                             "  ret void\n"
                             "}\n"
                             "declare ptx_device float @__nv_sqrtf(float)\n"
                             "!nvvmir.version = !{!0}\n!nvvm.annotations = !{!1}\n"
                             "!0 = !{i64 1, i64 5}\n!1 = !{ptr @k, !\"kernel\", i64 1}\n";
    if (_i == 0 ? !has_clang() : !hide_clang())
        SKIP("clang 19 is not installed, or cannot be hidden");
    assert_compiles(compile_text("k.nvvm", ir, "sm_80", PTX));
    assert_holds(output.data, "sqrt.rn.f32");
    assert_holds(output.data, "div.rn.f32");
    assert_holds(output.data, "32, 112, 116, 120, 95"); // " ptx_"
}
END_TEST

START_TEST(neighbours_come_first_only_for_quoted_includes)
{
    enter_scratch_folder();
    ck_assert(mkdir("kernels", S_IRWXU) == 0 && mkdir("far", S_IRWXU) == 0);
    write_text_file("kernels/a.h", "#define A 1\n");
    write_text_file("far/a.h", "#define A 2\n");
    write_text_file("kernels/b.h", "#define B 10\n");
    write_text_file("far/b.h", "#define B 20\n");
    write_text_file("kernels/c.h", "#define C 4700\n");
    flags = "-Ifar";
    assert_compiles(compile_text("kernels/k.cu",
                                 "#include \"a.h\"\n#include <b.h>\n#include <c.h>\n"
                                 "__global__ void k(int *out) { *out = A + B + C; }\n",
                                 "sm_80", PTX));
    assert_holds(output.data, "4721;");
}
END_TEST

START_TEST(targets_and_flags_are_checked)
{
    const char *source = "extern \"C\" __global__ void NAME() {}";
    const char *targets[] = {"", "gfx906", "sm_", "sm_8", "sm_80x", "sm_-80", "sm_99999999999"};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        assert_refused(compile_text("k.cu", source, targets[i], NULL), ANYDSL_INVALID_ARGUMENT,
                       "not a CUDA target");
    flags = "-DNAME=chosen";
    assert_compiles(compile_text("k.cu", source, "sm_80", NULL));
    assert_signature(&result, "chosen() ");
    flags = "--nonsense";
    assert_refused(compile_text("k.cu", source, "sm_80", NULL), ANYDSL_COMPILE_FAILED, "nonsense");
    assert_refused(compile(LIBDEVICE_KERNEL, "sm_80", NULL), ANYDSL_COMPILE_FAILED, "nonsense");
}
END_TEST

START_TEST(errors_in_ir_name_the_users_file_and_line)
{
    if (!has_clang())
        SKIP("clang 19 is not installed");
    assert_refused(compile_text("my dir/bad.nvvm", "\n\nnonsense\n", "sm_80", NULL),
                   ANYDSL_COMPILE_FAILED, "my dir/bad.nvvm:3:");
}
END_TEST

START_TEST(missing_tools_say_what_to_install)
{
    setenv("ANYDSL_NVRTC", "/nonexistent/libnvrtc.so", 1);
    assert_refused(compile_text("k.cu", " ", "sm_80", NULL), ANYDSL_NOT_FOUND, "CUDA toolkit");
    setenv("ANYDSL_CUDA_LIBDEVICE_PATH", "/nonexistent/libdevice.bc", 1);
    assert_refused(compile(LIBDEVICE_KERNEL, "sm_80", NULL), ANYDSL_NOT_FOUND, "/libdevice.bc");
    assert_compiles(compile("../../clients/programs/saxpy/saxpy_nvvm.nvvm", "sm_80", NULL));
    setenv("ANYDSL_CLANG", "/nonexistent/clang", 1);
    assert_refused(compile(LIBDEVICE_KERNEL, "sm_80", NULL), ANYDSL_NOT_FOUND, "install clang 19");
}
END_TEST

START_TEST(an_old_clang_is_refused_without_being_run)
{
    enter_scratch_folder();
    const char *folders[] = {"bin", "lib", "lib/clang", "lib/clang/14.0.6"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        ck_assert_int_eq(mkdir(folders[i], S_IRWXU), 0);
    write_text_file("bin/clang", "");
    ck_assert_int_eq(chmod("bin/clang", S_IRWXU), 0);
    setenv("ANYDSL_CLANG", "bin/clang", 1);
    assert_refused(compile_text("k.nvvm", " ", "sm_80", NULL), ANYDSL_NOT_FOUND, "is clang 14");
}
END_TEST

START_TEST(libdevice_is_named_by_file_or_folder)
{
    char *ir = read_whole_file(LIBDEVICE_KERNEL, NULL);
    const char *words = has_clang() ? "libdevice" : "libnvvm";
    const char *folder = enter_scratch_folder();
    write_text_file("libdevice.10.bc", "not bitcode");
    setenv("ANYDSL_CUDA_LIBDEVICE_PATH", _i ? folder : "libdevice.10.bc", 1);
    assert_refused(compile_text("k.nvvm", ir, "sm_80", NULL), ANYDSL_COMPILE_FAILED, words);
    free(ir);
}
END_TEST

static bool is_loaded(const char *library)
{
    char *maps = read_whole_file("/proc/self/maps", NULL);
    bool found = strstr(maps, library) != NULL;
    free(maps);
    return found;
}

START_TEST(identity_names_the_tools_and_loads_none)
{
    struct text identity = {0};
    cuda_platform.identify_compiler(&cuda_formats[CUDA_FORMAT_CU], "sm_80", &identity);
    cuda_platform.identify_compiler(&cuda_formats[CUDA_FORMAT_NVVM], "sm_80", &identity);
    assert_holds(identity.data, "libnvrtc");
    assert_holds(identity.data, "libdevice");
    assert_holds(identity.data, has_clang() ? "clang" : "libnvvm");
    ck_assert(!is_loaded("libnvrtc") && !is_loaded("libnvvm"));
    text_free(&identity);
    assert_compiles(compile_text("k.cu", "__global__ void k() {}", "sm_80", NULL));
    ck_assert(is_loaded("libnvrtc") && !is_loaded("libcuda.so"));
}
END_TEST

START_TEST(compilers_leave_signal_handlers_and_the_locale_alone)
{
    struct sigaction before[NSIG] = {0};
    for (int signal = 1; signal < SIGRTMIN; signal++)
        sigaction(signal, NULL, &before[signal]);
    hide_clang();
    assert_compiles(compile("kernels/features.cu", "sm_80", NULL));
    assert_compiles(compile(LIBDEVICE_KERNEL, "sm_80", NULL));
    for (int signal = 1; signal < SIGRTMIN; signal++) {
        struct sigaction after = {0};
        sigaction(signal, NULL, &after);
        ck_assert_msg(after.sa_handler == before[signal].sa_handler, "signal %d", signal);
    }
    ck_assert_str_eq(setlocale(LC_ALL, NULL), "C");
}
END_TEST

static struct code exact_copy(const struct code *image, size_t size)
{
    char *data = calloc(size + 1, 1);
    ck_assert_ptr_nonnull(data);
    return (struct code){.format = image->format,
                         .path = "copy",
                         .data = memcpy(data, image->data, size),
                         .size = size};
}

START_TEST(hand_written_ptx_is_read_whole_and_in_pieces)
{
    struct code ptx = {.format = PTX};
    ptx.data = read_whole_file("kernels/plain.ptx", &ptx.size);
    char *all = signatures(&ptx);
    ck_assert_str_eq(all, "add(8 4 ) spin(8 ) nothing() ");
    for (size_t size = 0; size < ptx.size; size++) {
        struct code piece = exact_copy(&ptx, size);
        free(signatures(&piece));
        free((char *)piece.data);
    }
    free(all);
    free((char *)ptx.data);
}
END_TEST

START_TEST(damaged_cubins_are_refused_or_read_within_bounds)
{
    enum { STRIDE = 7, MUTANTS = 3000 };
    assert_compiles(compile("../../conformance/kernels/kernels.cu", "sm_80", CUBIN));
    size_t accepted = 0;
    // Its signatures follow the cubin, which is whole without them.
    const char *end = memmem(result.data, result.size, "\n// kernel ", strlen("\n// kernel "));
    ck_assert_ptr_nonnull(end);
    for (size_t size = 0; size < (size_t)(end - result.data); size += STRIDE) {
        struct code piece = exact_copy(&result, size);
        accepted += cubin_check(&piece) != ANYDSL_INVALID_ARTIFACT;
        free((char *)piece.data);
    }
    ck_assert_uint_eq(accepted, 0);

    ck_assert_uint_gt(result.size, 0);
    unsigned seed = 1;
    for (int i = 0; i < MUTANTS; i++) {
        struct code mutant = exact_copy(&result, result.size);
        for (int j = 0; j < STRIDE; j++)
            ((char *)mutant.data)[(size_t)rand_r(&seed) % mutant.size] = (char)rand_r(&seed);
        if (cubin_check(&mutant) == ANYDSL_OK) {
            cuda_has_variables(NULL, &mutant);
            accepted++;
            free(signatures(&mutant));
        }
        free((char *)mutant.data);
    }
    ck_assert(accepted > 0 && accepted < MUTANTS);
}
END_TEST

START_TEST(memory_that_a_cubin_only_reserves_is_not_missing)
{
    const char *source =
        "__device__ int table[1 << 22];\n"
        "extern \"C\" __global__ void k(int *p) {\n"
        "  __shared__ int s[12000]; s[*p] = table[*p]++; __syncthreads(); *p = s[1];\n"
        "}";
    assert_compiles(compile_text("k.cu", source, _i ? "sm_120" : "sm_80", NULL));
    assert_compiles(cubin_check(&result));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("CUDA compilers");
    TCase *programs = add_case(suite, "programs");
    tcase_add_test(programs, nvrtc_compiles_every_program);
    tcase_add_test(programs, clang_compiles_every_program);
    tcase_add_test(programs, libnvvm_compiles_every_program);

    TCase *tools = add_case(suite, "tools");
    tcase_add_test(tools, a_gpu_newer_than_the_compiler_gets_ptx);
    tcase_add_test(tools, clang_fuses_multiply_and_add);
    tcase_add_loop_test(tools, ir_keeps_exact_arithmetic_and_its_strings, 0, 2);
    tcase_add_test(tools, neighbours_come_first_only_for_quoted_includes);
    tcase_add_test(tools, targets_and_flags_are_checked);
    tcase_add_test(tools, errors_in_ir_name_the_users_file_and_line);
    tcase_add_test(tools, missing_tools_say_what_to_install);
    tcase_add_test(tools, an_old_clang_is_refused_without_being_run);
    tcase_add_loop_test(tools, libdevice_is_named_by_file_or_folder, 0, 2);
    tcase_add_test(tools, identity_names_the_tools_and_loads_none);
    tcase_add_test(tools, compilers_leave_signal_handlers_and_the_locale_alone);

    TCase *images = add_case(suite, "images");
    tcase_add_loop_test(images, ptx_and_cubin_tell_the_same_parameters, 0, 3);
    tcase_add_test(images, hand_written_ptx_is_read_whole_and_in_pieces);
    tcase_add_test(images, damaged_cubins_are_refused_or_read_within_bounds);
    tcase_add_loop_test(images, memory_that_a_cubin_only_reserves_is_not_missing, 0, 2);
    return suite;
}
