// What the tests of the JIT share. Each runs in a scratch folder, with a cache of its own.
#pragma once

#include "support/scratch.h"

#include <anydsl_jit.h>

/// The test's folder.
extern const char *folder;

/// Adds a case whose tests start with the stand-in for artic, and must leave no temporary file.
TCase *add_jit_case(Suite *suite, const char *name);

void add_program_tests(Suite *suite);
void add_cache_tests(Suite *suite);
void add_toolchain_tests(Suite *suite);
void add_code_tests(Suite *suite);
void add_shipping_tests(Suite *suite);
void add_debugging_tests(Suite *suite);

/// The text of programs/NAME.art, for the caller to free.
char *read_program(const char *name);

/// The key of programs/NAME.art, or -1.
int32_t compile(const char *name, uint32_t opt);

/// What the program's function `answer` returns.
int32_t answer_of(int32_t key);

/// How often artic has been started.
int artic_calls(void);

/// From here on, standard error goes to the file `errors`.
void capture_standard_error(void);

bool file_has(const char *path, const char *words);

/// How many paths match.
size_t count_files(const char *pattern);

/// Runs a command of the shell, with its output in the file `output`. Whether it succeeded.
__attribute__((format(printf, 1, 2))) bool run_shell(const char *format, ...);

#define assert_shell_output(words)                                                                 \
    ck_assert_msg(file_has("output", words), "'%s' is not in: %.1500s", words,                     \
                  read_whole_file("output", NULL))

void write_script(const char *path, const char *text);

#define assert_jit_message(words)                                                                  \
    ck_assert_msg(strstr(anydsl_jit_last_error(), words), "'%s' is not in: %s", words,             \
                  anydsl_jit_last_error())

#define assert_refused(call, words)                                                                \
    do {                                                                                           \
        ck_assert_int_eq(call, -1);                                                                \
        assert_jit_message(words);                                                                 \
    } while (0)
