#include "platforms/cpu/openmp.h"

#include "base/file.h"
#include "formats/c_include.h"

/// For the operand of `_Pragma`, or of a macro that makes a string for it.
static bool starts_with_omp(struct c_token token)
{
    if (*token.start == '"')
        token = c_token_at(token.start + 1);
    return c_token_is(token, "omp");
}

bool openmp_is_used(const char *text)
{
    if (!strstr(text, "omp"))
        return false;
    struct c_include include;
    for (struct c_token token = c_include_start(text); c_include_next(&token, &include);)
        if (include.name && !include.is_test && include.length == (int)strlen("omp.h") &&
            text_starts_with(include.name, "omp.h"))
            return true;
    const bool has_operator = strstr(text, "_Pragma") || strstr(text, "PRAGMA");
    for (struct c_token token = c_token_at(text); token.kind != C_TOKEN_END;
         token = c_token_next(token))
        if ((c_token_is(token, "pragma") || (has_operator && c_token_is(token, "("))) &&
            starts_with_omp(c_token_next(token)))
            return true;
    return false;
}

bool openmp_is_used_in(const char *header)
{
    const char *slash = path_last_separator(header);
    if (slash && strcmp(slash + 1, "omp.h") == 0)
        return true;
    if (text_starts_with(header, "/usr/include/") || strstr(header, "/bits/") ||
        strstr(header, "/include/c++/"))
        return false;
    struct text contents = {0};
    const anydsl_status_t status = file_read(header, MAX_HEADER_BYTES, &contents);
    // Where the machine fails to tell, the flag does less harm than its lack.
    const bool is_used = status == ANYDSL_OK
                             ? openmp_is_used(contents.data)
                             : status == ANYDSL_OUT_OF_MEMORY || status == ANYDSL_IO_ERROR;
    text_free(&contents);
    return is_used;
}
