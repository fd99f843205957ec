// The part of scratch.h that is the same on every system.
#include "support/scratch.h"

#include <stdio.h>

enum { EXIT_SKIPPED = 77 };

void write_text_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    ck_assert_msg(file, "cannot write %s", path);
    ck_assert_int_ge(fputs(text, file), 0);
    ck_assert_int_eq(fclose(file), 0);
}

char *read_whole_file(const char *path, size_t *size)
{
    enum { PIECE = 65536 };
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot read %s", path);
    char *data = NULL;
    size_t length = 0;
    for (size_t got = PIECE; got == PIECE; length += got) {
        data = realloc(data, length + PIECE);
        ck_assert_ptr_nonnull(data);
        got = fread(data + length, 1, PIECE, file);
    }
    fclose(file);
    data[length] = '\0';
    if (size)
        *size = length;
    return data;
}

void assert_clean_exit(const struct outcome *outcome)
{
    ck_assert_msg(outcome->status == 0, "the child ended with wait status %#x: %.1500s",
                  outcome->status, outcome->output);
}

void skip_program(const char *program, const char *reason)
{
    print_skip(program, reason);
    exit(EXIT_SKIPPED);
}
