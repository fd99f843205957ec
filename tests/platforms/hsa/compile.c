// Compiling for targets that are not there, and reading the results, whole or damaged.
#include "platforms/hsa/compile.h"
#include "base/numbers.h"
#include "formats/signatures.h"
#include "platforms/hsa/module.h"
#include "platforms/llvm/ir.h"
#include "support/scratch.h"

#include <elf.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>

extern const struct platform hsa_platform;

#define LIBRARY_USER SOURCE_DIR "/platforms/hsa/libraries.amdgpu"
#define KERNELS SOURCE_DIR "/platforms/hsa/kernels.amdgpu"

static const char *const targets[] = {"gfx906", "gfx90a", "gfx1030"};

#define assert_status(call, status, words)                                                         \
    do {                                                                                           \
        ck_assert_msg((call) == (status), "%s: %s", #call, error_message());                       \
        ck_assert_msg(strstr(error_message(), words), "'%s' is not in: %s", words,                 \
                      error_message());                                                            \
    } while (0)
#define assert_works(call) assert_status(call, ANYDSL_OK, "")

static anydsl_status_t compile_text(const char *path, const char *text, const char *target,
                                    const char *flags, struct text *binary)
{
    struct code source = {.format = &rocr_formats[ROCR_FORMAT_AMDGPU],
                          .path = path,
                          .directory = ".",
                          .flags = flags,
                          .data = text,
                          .size = strlen(text)};
    const struct format *format = NULL;
    TRY(hsa_platform.compile(&source, target, binary, &format));
    ck_assert_str_eq(format->extension, "hsaco");
    return ANYDSL_OK;
}

static anydsl_status_t compile(const char *path, const char *target, const char *flags,
                               struct code_object *object)
{
    char *text = read_whole_file(path, NULL);
    struct text binary = {0};
    anydsl_status_t status = compile_text(path, text, target, flags, &binary);
    if (status == ANYDSL_OK)
        status = code_object_read(path, binary.data, binary.size, object);
    text_free(&binary);
    free(text);
    return status;
}

// Into the simulator, since ROCr's own loader needs a GPU.
static void assert_loads(const struct code_object *object, const char *path,
                         const struct text *binary)
{
    uint32_t count = 0;
    static void *device;
    static void *modules[16];
    static size_t module_count;
    if (!device) {
        assert_works(hsa_platform.probe(&count));
        assert_works(hsa_platform.open(1, &device));
    }
    struct code code = {.format = rocr_formats,
                        .path = path,
                        .directory = ".",
                        .flags = "",
                        .data = binary->data,
                        .size = binary->size};
    assert_works(hsa_platform.load(device, &code, &modules[module_count]));
    for (uint32_t i = 0; i < object->kernel_count; i++) {
        struct kernel_info info = {0};
        assert_works(hsa_platform.lookup(modules[module_count], object->kernels[i].name, &info));
        ck_assert_uint_gt(info.parameter_count, 0);
    }
    module_count++;
}

START_TEST(all_compiler_output_compiles_and_loads)
{
    char agents[32];
    snprintf(agents, sizeof agents, "cpu,%s", targets[_i]);
    setenv("SIM_HSA_AGENTS", agents, 1);
    glob_t files;
    ck_assert_int_eq(glob(SOURCE_DIR "/clients/programs/*/*.amdgpu", 0, NULL, &files), 0);
    ck_assert_uint_eq(files.gl_pathc, 9);
    for (char **path = files.gl_pathv; *path; path++) {
        char *text = read_whole_file(*path, NULL);
        struct text binary = {0};
        struct code_object object;
        assert_works(compile_text(*path, text, targets[_i], "", &binary));
        assert_works(code_object_read(*path, binary.data, binary.size, &object));
        ck_assert_str_eq(object.target, targets[_i]);
        ck_assert(object.version == 4 && object.kernel_count > 0);
        assert_loads(&object, *path, &binary);
        code_object_free(&object);
        text_free(&binary);
        free(text);
    }
    globfree(&files);
}
END_TEST

// The linker refuses undefined symbols, so a code object shows that the libraries were linked.
START_TEST(device_libraries_are_linked)
{
    struct code_object object;
    anydsl_status_t status = compile(LIBRARY_USER, targets[_i], "", &object);
    if (status == ANYDSL_NOT_FOUND && strstr(error_message(), "libraries are missing"))
        SKIP("ROCm's device libraries are not installed");
    assert_works(status);
    ck_assert_ptr_nonnull(code_object_find(&object, "wave"));
    code_object_free(&object);
}
END_TEST

START_TEST(missing_libraries_are_named_only_where_they_are_needed)
{
    struct code_object object;
    setenv("ANYDSL_HSA_BITCODE_PATH", enter_scratch_folder(), 1);
    assert_status(compile(LIBRARY_USER, "gfx906", "", &object), ANYDSL_NOT_FOUND, "no ocml.bc");
    write_text_file("ocml.bc", "");
    assert_status(compile(LIBRARY_USER, "gfx1100", "", &object), ANYDSL_NOT_FOUND,
                  "oclc_isa_version_1100.bc");
    assert_works(compile(KERNELS, "gfx1100", "", &object));
    code_object_free(&object);
}
END_TEST

START_TEST(flags_and_the_module_choose_the_version_and_features)
{
    struct code_object object;
    assert_works(compile(KERNELS, "gfx90a:xnack-", "-O1 -mcode-object-version=5", &object));
    ck_assert_uint_eq(object.version, 5);
    ck_assert_str_eq(object.target, "gfx90a:xnack-");
    code_object_free(&object);

    enter_scratch_folder();
    write_text_file("five.amdgpu", "!llvm.module.flags = !{!0}\n"
                                   "!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 500}\n");
    assert_works(compile("five.amdgpu", "gfx906", "", &object));
    ck_assert(object.version == 5 && object.kernel_count == 0);
    code_object_free(&object);
}
END_TEST

static size_t count_in_assembly(const char *ir, const char *target, const char *flags,
                                const char *instruction)
{
    struct text assembly = {0};
    assert_works(compile_text("a.amdgpu", ir, target, flags, &assembly));
    size_t count = 0;
    for (const char *at = assembly.data; (at = strstr(at, instruction)); at++)
        count++;
    text_free(&assembly);
    return count;
}

START_TEST(multiplications_and_additions_are_fused_unless_the_flags_forbid_it)
{
    const char ir[] = "define float @a(float %a, float %b, float %c) {\r\n"
                      "  %p = fmul float %a, %b\r\n  %r = fadd float %p, %c\r\n  ret float %r }\r\n"
                      "define double @b(double %a, double %b, double %c) {\n"
                      "  %p=fmul nsz double %a, %b %r =\tfsub double %c, %p ret double %r }\n";
    ck_assert_uint_eq(count_in_assembly(ir, targets[_i], "-S", "v_fma"), 2);
    ck_assert_uint_eq(count_in_assembly(ir, targets[_i], "-S -ffp-contract=off", "v_fma"), 0);
}
END_TEST

// The instruction alone may be off by one in the last place. Multiply-adds correct it.
START_TEST(square_roots_are_exact)
{
    const char ir[] = "define float @root(float %x) {\n"
                      "  %r = call float @llvm.sqrt.f32(float %x)\n  ret float %r }\n";
    ck_assert_uint_ge(count_in_assembly(ir, targets[_i], "-S", "v_fma"), 2);
}
END_TEST

START_TEST(only_arithmetic_is_marked_for_contraction)
{
#define UNTOUCHED                                                                                  \
    "; %a = fadd float\n@s = constant [8 x i8] c\"= fmul ;\"\n"                                    \
    "fadd:\n%fmul = atomicrmw fadd ptr %p, float 1.0 seq_cst\n%q = fdiv float %fmul, %fadd\n"
    const char ir[] = UNTOUCHED "%r = fsub fast <2 x half> %a, %b";
    struct text result = {0};
    ir_allow_contraction(ir, strlen(ir), &result);
    ck_assert_str_eq(result.data, UNTOUCHED "%r = fsub contract fast <2 x half> %a, %b");
    text_free(&result);
}
END_TEST

START_TEST(mistakes_are_explained)
{
    struct text binary = {0};
    assert_status(compile_text("a.amdgpu", "\n\nnonsense\n", "gfx906", "", &binary),
                  ANYDSL_COMPILE_FAILED, "a.amdgpu:3");
    assert_status(compile_text("a.amdgpu", ";", "sm_90", "", &binary), ANYDSL_INVALID_ARGUMENT,
                  "sm_90");
    assert_status(compile_text("a.amdgpu", ";", "gfx1", "", &binary), ANYDSL_COMPILE_FAILED,
                  "gfx1");
    assert_status(compile_text("a.amdgpu", ";", "gfx906", "--bogus", &binary),
                  ANYDSL_COMPILE_FAILED, "--bogus");
    assert_status(compile_text("a.amdgpu",
                               "declare void @absent()\n"
                               "define amdgpu_kernel void @k() { call void @absent() ret void }",
                               "gfx906", "", &binary),
                  ANYDSL_COMPILE_FAILED, "absent");
    ck_assert_uint_eq(binary.size, 0);
}
END_TEST

START_TEST(missing_linker_says_what_to_install)
{
    enter_scratch_folder();
    write_text_file("clang", "#!/bin/sh\n"
                             "echo 'clang: error: unable to execute command:"
                             " Executable \"ld.lld\" doesn'\\''t exist!'\n"
                             "exit 1\n");
    ck_assert_int_eq(chmod("clang", S_IRWXU), 0);
    setenv("ANYDSL_CLANG", "./clang", 1);
    struct code_object object;
    assert_status(compile(KERNELS, "gfx906", "", &object), ANYDSL_NOT_FOUND, "lld-19");
}
END_TEST

START_TEST(identity_follows_the_target_and_the_libraries)
{
    const struct format *format = &rocr_formats[ROCR_FORMAT_AMDGPU];
    struct text identities[3] = {0};
    setenv("ANYDSL_HSA_BITCODE_PATH", enter_scratch_folder(), 1);
    write_text_file("ocml.bc", "old");
    hsa_platform.identify_compiler(format, "gfx906", &identities[0]);
    hsa_platform.identify_compiler(format, "gfx90a", &identities[1]);
    write_text_file("ocml.bc", "newer");
    hsa_platform.identify_compiler(format, "gfx90a", &identities[2]);
    ck_assert_str_ne(identities[0].data, identities[1].data);
    ck_assert_str_ne(identities[1].data, identities[2].data);
    for (size_t i = 0; i < COUNT_OF(identities); i++)
        text_free(&identities[i]);
}
END_TEST

// A copy of exactly that size lets AddressSanitizer see a read past the end.
static anydsl_status_t read_copy(const char *data, size_t size)
{
    char *copy = malloc(size);
    ck_assert_ptr_nonnull(copy);
    struct code_object object;
    anydsl_status_t status = code_object_read("k.hsaco", memcpy(copy, data, size), size, &object);
    if (status == ANYDSL_OK)
        code_object_free(&object);
    free(copy);
    return status;
}

START_TEST(every_truncation_is_refused_and_no_damage_crashes)
{
    size_t size = 0, accepted = 0, refused = 0;
    char *data = read_whole_file(CODE_OBJECT_DIR "/plain.hsaco", &size);
    struct code_object object;
    for (size_t cut = 1; cut < size; cut++)
        accepted += code_object_read("k.hsaco", data, cut, &object) != ANYDSL_INVALID_ARTIFACT;
    ck_assert_uint_eq(accepted, 0);

    char *copy = realloc(data, size);
    ck_assert_ptr_nonnull(copy);
    for (size_t at = 0; at < size; at++) {
        for (int bits = 0; bits < 3; bits++) {
            const char flip = "\x01\x80\xff"[bits];
            copy[at] ^= flip;
            if (code_object_read("k.hsaco", copy, size, &object) == ANYDSL_OK)
                code_object_free(&object);
            else
                refused++;
            copy[at] ^= flip;
        }
    }
    ck_assert_uint_gt(refused, sizeof(Elf64_Ehdr));
    assert_works(read_copy(copy, size));
    free(copy);
}
END_TEST

START_TEST(foreign_files_are_told_apart)
{
    static const struct {
        size_t offset;
        char value;
        const char *words;
    } changes[] = {
        {0, 'x', "not an ELF file"},
        {offsetof(Elf64_Ehdr, e_machine), EM_X86_64, "ELF machine 62"},
        {EI_OSABI, 0, "not for HSA"},
        {offsetof(Elf64_Ehdr, e_type), ET_REL, "not linked"},
        {EI_ABIVERSION, 1, "version 3"},
    };
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        char *data = read_whole_file(CODE_OBJECT_DIR "/plain.hsaco", &size);
        data[changes[i].offset] = changes[i].value;
        assert_status(read_copy(data, size), ANYDSL_INVALID_ARTIFACT, changes[i].words);
        free(data);
    }
    const char bundle[] = "__CLANG_OFFLOAD_BUNDLE__";
    assert_status(read_copy(bundle, sizeof bundle), ANYDSL_INVALID_ARTIFACT, "offload bundle");
}
END_TEST

START_TEST(a_signature_lists_empty_parameters_too)
{
    const anydsl_parameter_t parameters[] = {{.size = 4}, {.size = 0}};
    const struct signature signature = {.count = 1, .parameters = parameters};
    assert_ok(signature_check(&signature, parameters, 1));
    ck_assert_int_eq(signature_check(&signature, parameters, 2), ANYDSL_INVALID_ARTIFACT);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("HSA code objects");
    TCase *compiling = add_case(suite, "compiling");
    tcase_add_loop_test(compiling, all_compiler_output_compiles_and_loads, 0, COUNT_OF(targets));
    tcase_add_loop_test(compiling, device_libraries_are_linked, 0, COUNT_OF(targets));
    tcase_add_test(compiling, missing_libraries_are_named_only_where_they_are_needed);
    tcase_add_test(compiling, flags_and_the_module_choose_the_version_and_features);
    tcase_add_loop_test(compiling,
                        multiplications_and_additions_are_fused_unless_the_flags_forbid_it, 0,
                        COUNT_OF(targets));
    tcase_add_loop_test(compiling, square_roots_are_exact, 0, COUNT_OF(targets));
    tcase_add_test(compiling, only_arithmetic_is_marked_for_contraction);
    tcase_add_test(compiling, mistakes_are_explained);
    tcase_add_test(compiling, missing_linker_says_what_to_install);
    tcase_add_test(compiling, identity_follows_the_target_and_the_libraries);
    TCase *reading = add_case(suite, "reading");
    tcase_add_test(reading, every_truncation_is_refused_and_no_damage_crashes);
    tcase_add_test(reading, foreign_files_are_told_apart);
    tcase_add_test(reading, a_signature_lists_empty_parameters_too);
    return suite;
}
