// What the tests share with the functions that they call.
#pragma once

#include <anydsl_runtime.h>

#include <dlpack/dlpack.h>
#include <stdio.h>
#include <string.h>

/// The tests' device context: the names of all that ran in it.
struct journal {
    char text[256];
    const char *failing; // What is to fail, or NULL.
};

static inline int32_t journal_add(struct journal *journal, const char *word)
{
    const size_t length = strlen(journal->text);
    snprintf(journal->text + length, sizeof journal->text - length, "%s ", word);
    return journal->failing && strcmp(journal->failing, word) == 0 ? -1 : 0;
}

struct ffi_cell {
    int32_t type;
    uint32_t zero;
    anydsl_value_t value;
};

enum { TASK_FAILS = 1, TASK_USES_BARRIER = 2, TASK_LEAVES_EARLY = 4 };
