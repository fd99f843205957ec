#include "platforms/llvm/ir.h"

#include <string.h>

#define SPACE " \t\r\n"

char *ir_find(const char *text, const char *words)
{
    for (const char *at = text; *at; at++) {
        if (*at == *words && strncmp(at, words, strlen(words)) == 0)
            return (char *)at;
        if (*at == '"' || *at == ';')
            at += 1 + strcspn(at + 1, *at == '"' ? "\"" : "\n");
        if (!*at)
            break;
    }
    return NULL;
}

static bool is_word(const char *at, const char *word)
{
    return strcspn(at, SPACE) == strlen(word) && strncmp(at, word, strlen(word)) == 0;
}

void ir_allow_contraction(const char *text, size_t size, struct text *result)
{
    const char *copied = text;
    for (const char *at = ir_find(text, "="); at; at = ir_find(at + 1, "=")) {
        const char *opcode = at + 1 + strspn(at + 1, SPACE);
        if (is_word(opcode, "fmul") || is_word(opcode, "fadd") || is_word(opcode, "fsub")) {
            const char *flags = opcode + strlen("fmul");
            text_append(result, copied, (size_t)(flags - copied));
            text_append_string(result, " contract");
            copied = flags;
        }
    }
    text_append(result, copied, size - (size_t)(copied - text));
}
