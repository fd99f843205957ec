// The limits on files, and on what is read from them. The large ones here would take minutes if
// their cost grew with the square of their size.
#include "base/numbers.h"
#include "core/module/includes.h"
#include "features/fusion/flatten.h"
#include "features/fusion/outline.h"
#include "formats/elf.h"
#include "hardening/limits/caps.h"
#include "platforms/cpu/module.h"
#include "platforms/hsa/elf_file.h"
#include "support/scratch.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static anydsl_status_t launch(const char *file)
{
    return anydsl_enqueue_launch(
        ANYDSL_HOST,
        &(anydsl_launch_t){.file = file, .name = "k", .grid = {1, 1, 1}, .block = {1, 1, 1}});
}

static struct code code_of(const char *data, size_t size)
{
    return (struct code){.path = "k", .directory = ".", .flags = "", .data = data, .size = size};
}

START_TEST(what_is_no_plain_file)
{
    enter_scratch_folder();
    ck_assert(mkfifo("pipe.c", S_IRWXU) == 0 && mkdir("folder.c", S_IRWXU) == 0);
    ck_assert(symlink("/dev/zero", "device.so") == 0 && symlink("loop.c", "loop.c") == 0);
    assert_fails(launch("pipe.c"), ANYDSL_INVALID_ARGUMENT, "not a regular file");
    assert_fails(launch("device.so"), ANYDSL_INVALID_ARGUMENT, "not a regular file");
    assert_fails(launch("folder.c"), ANYDSL_INVALID_ARGUMENT, "a folder");
    assert_fails(launch("loop.c"), ANYDSL_NOT_FOUND, "loop.c");
}
END_TEST

static void loop_body(void *unused, int32_t lower, int32_t upper)
{
    (void)unused, (void)lower, (void)upper;
}

static void trace_to_a_pipe(void)
{
    setenv("ANYDSL_TRACE", "pipe", 1);
    anydsl_parallel_for(0, 0, 2, NULL, (void *)loop_body);
}

START_TEST(a_trace_waits_for_no_reader)
{
    enter_scratch_folder();
    ck_assert_int_eq(mkfifo("pipe", S_IRWXU), 0);
    struct outcome outcome;
    run_in_child(trace_to_a_pipe, &outcome);
    assert_clean_exit(&outcome);
    assert_output(&outcome, "cannot write the trace 'pipe': not a regular file");
}
END_TEST

START_TEST(sizes_of_files)
{
    enter_scratch_folder();
    allow_only(16);
    write_text_file("large.c", "");
    ck_assert_int_eq(truncate("large.c", 256 * MIB + 1), 0);
    assert_fails(launch("large.c"), ANYDSL_INVALID_ARGUMENT, "limit is 268435456 bytes");
    const anydsl_artifact_t artifact = {
        .data = "", .size = 256 * MIB + 1, .format = "so", .target = "any"};
    assert_fails(anydsl_save_artifact(&artifact, "large"), ANYDSL_INVALID_ARTIFACT,
                 "limit is 268435456 bytes");
}
END_TEST

START_TEST(lengths_of_paths)
{
    enter_scratch_folder();
    const anydsl_artifact_t artifact = {.data = "", .size = 1, .format = "so", .target = "any"};
    char path[2 * PATH_MAX] = "";
    assert_ok(anydsl_save_artifact(&artifact, memset(path, 'n', NAME_MAX)));
    ck_assert_int_eq(access(path, R_OK), 0);
    memset(path, 'n', NAME_MAX + 1);
    assert_fails(anydsl_save_artifact(&artifact, path), ANYDSL_IO_ERROR, "too long");
    memset(path, 'n', sizeof path - 1);
    ck_assert(launch(path) == ANYDSL_NOT_FOUND);
    path[0] = '/';
    ck_assert(launch(path) == ANYDSL_IO_ERROR && strstr(anydsl_last_error(), "too long"));
}
END_TEST

// ---- Headers ------------------------------------------------------------------------------------

/// Writes the headers `first` to `last`. Each includes the next so many times.
static void write_headers(int first, int last, int times)
{
    for (int i = first; i <= last; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d.h", i);
        FILE *file = fopen(name, "w");
        for (int time = 0; file && time < times; time++)
            fprintf(file, "#include \"%d.h\"\n", i + 1);
        if (!file || fclose(file) != 0)
            ck_abort_msg("cannot write %s", name);
    }
}

static const char includer[] = "#include \"1.h\"\n";

static bool is_cached(void)
{
    const struct code code = code_of(includer, strlen(includer));
    struct text identity = {0};
    bool known = false;
    assert_ok(includes_identify(&code, "", &identity, &known));
    text_free(&identity);
    return known;
}

static bool is_fused(void)
{
    const struct code code = code_of(includer, strlen(includer));
    struct text flat = {0};
    const anydsl_status_t status = flatten_source(&code, &flat);
    text_free(&flat);
    ck_assert(status == ANYDSL_OK || strstr(error_message(), "200 levels, 65536 inclusions"));
    return status == ANYDSL_OK;
}

START_TEST(chains_of_headers)
{
    enter_scratch_folder();
    write_headers(1, 200, 1);
    ck_assert(is_fused());
    write_headers(201, 201, 1);
    ck_assert(!is_fused());
    write_headers(202, 4096, 1);
    ck_assert(is_cached());
    write_headers(4097, 4097, 1);
    ck_assert(!is_cached());
}
END_TEST

START_TEST(headers_that_double_at_each_level)
{
    enter_scratch_folder();
    write_headers(1, 10, 2);
    ck_assert(is_fused());
    write_headers(11, 40, 2);
    write_text_file("41.h", "");
    ck_assert(is_cached() && !is_fused());
}
END_TEST

START_TEST(a_cycle_of_headers)
{
    enter_scratch_folder();
    write_text_file("1.h", "#include \"./1.h\"\n");
    write_text_file("k.c", includer);
    ck_assert(is_cached() && is_fused());
    ck_assert(launch("k.c") == ANYDSL_COMPILE_FAILED && strstr(anydsl_last_error(), "nested"));
}
END_TEST

// ---- Contents -----------------------------------------------------------------------------------

START_TEST(a_long_chain_of_calls)
{
    enum { FUNCTIONS = 50000 };
    struct text text = {0};
    for (int i = 1; i <= FUNCTIONS; i++)
        text_printf(&text, "int f%d(void) { return f%d(); }\n", i, i - 1);
    const struct code code = code_of(text.data, text.size);
    struct outline outline = {0};
    assert_ok(outline_read(&code, &outline));
    outline_need(&outline, outline_find(&outline, "f49999", strlen("f49999")));
    ck_assert(outline.tokens[0].part->is_needed);
    ck_assert(!outline.end[-1].part->is_needed);
    outline_free(&outline);
    text_free(&text);
}
END_TEST

/// Every symbol has the one name, and all sections but the first are the one table of symbols.
struct library {
    elf_header header;
    elf_section sections[1000];
    elf_symbol symbols[1000];
    char name[MIB];
};

START_TEST(symbols_that_share_their_bytes)
{
    static struct library file;
    file.header = (elf_header){.e_ident = ELFMAG,
                               .e_shoff = offsetof(struct library, sections),
                               .e_shentsize = sizeof(elf_section),
                               .e_shnum = COUNT_OF(file.sections)};
    for (size_t i = 0; i < COUNT_OF(file.symbols); i++) {
        file.symbols[i] = (elf_symbol){.st_info = STT_FUNC, .st_shndx = 1};
        file.sections[i] = (elf_section){.sh_type = SHT_DYNSYM,
                                         .sh_offset = offsetof(struct library, symbols),
                                         .sh_size = sizeof file.symbols};
    }
    file.sections[0] = (elf_section){
        .sh_type = SHT_STRTAB, .sh_offset = offsetof(struct library, name), .sh_size = MIB};
    const struct code code = code_of((const char *)&file, sizeof file);
    struct text names = {0};
    assert_ok(cpu_list_kernels(&code, &names));
    ck_assert_uint_eq(names.size, COUNT_OF(file.symbols));
    memset(file.name, 'n', sizeof file.name - 1);
    ck_assert(cpu_list_kernels(&code, &names) == ANYDSL_INVALID_ARTIFACT);
    ck_assert_ptr_nonnull(strstr(error_message(), "limit of 268435456 bytes"));
    text_free(&names);
}
END_TEST

#ifdef HAVE_HSA
START_TEST(sections_that_share_their_bytes)
{
    size_t size = 0;
    char *data = read_whole_file(CODE_OBJECT, &size);
    struct elf_file file;
    assert_ok(elf_file_read(data, size, &file));
    const elf_section whole = {.sh_type = SHT_PROGBITS, .sh_size = size};
    memcpy(data + elf_open(data, size).header.e_shoff, &whole, sizeof whole);
    ck_assert(elf_file_read(data, size, &file) == ANYDSL_INVALID_ARTIFACT);
    ck_assert_ptr_nonnull(strstr(error_message(), "sections overlap"));
    free(data);
}
END_TEST
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    TCase *files = add_capped_case(suite, "files");
    tcase_add_test(files, what_is_no_plain_file);
    tcase_add_test(files, a_trace_waits_for_no_reader);
    tcase_add_test(files, sizes_of_files);
    tcase_add_test(files, lengths_of_paths);
    tcase_add_test(files, chains_of_headers);
    tcase_add_test(files, headers_that_double_at_each_level);
    tcase_add_test(files, a_cycle_of_headers);
    tcase_add_test(files, a_long_chain_of_calls);
    tcase_add_test(files, symbols_that_share_their_bytes);
#ifdef HAVE_HSA
    tcase_add_test(files, sections_that_share_their_bytes);
#endif
    return suite;
}
