#include "formats/opencl_c_type.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

// How clang spells a vector once it has resolved the typedefs.
#define VECTOR " __attribute__((ext_vector_type("

static const struct {
    const char *name;
    uint32_t size;
    anydsl_type_t type, unsigned_type;
} scalars[] = {
    {"char", 1, ANYDSL_TYPE_INT8, ANYDSL_TYPE_UINT8},
    {"short", 2, ANYDSL_TYPE_INT16, ANYDSL_TYPE_UINT16},
    {"int", 4, ANYDSL_TYPE_INT32, ANYDSL_TYPE_UINT32},
    {"long", 8, ANYDSL_TYPE_INT64, ANYDSL_TYPE_UINT64},
    {"bool", 1, ANYDSL_TYPE_BOOL, 0},
    {"half", 2, ANYDSL_TYPE_FLOAT16, 0},
    {"float", 4, ANYDSL_TYPE_FLOAT32, 0},
    {"double", 8, ANYDSL_TYPE_FLOAT64, 0},
};

static bool skip(const char **at, const char *start)
{
    const bool found = text_starts_with(*at, start);
    *at += found ? strlen(start) : 0;
    return found;
}

/// 0 unless the text is what may follow a scalar's name.
static uint32_t read_lanes(const char *at)
{
    static const struct {
        const char *digits;
        uint32_t lanes;
    } widths[] = {{"2", 2}, {"3", 3}, {"4", 4}, {"8", 8}, {"16", 16}, {"", 1}};
    const bool is_attribute = skip(&at, VECTOR);
    size_t i = 0;
    while (!skip(&at, widths[i].digits))
        i++;
    if (is_attribute && !skip(&at, ")))"))
        return 0;
    skip(&at, "*");
    return *at ? 0 : widths[i].lanes;
}

bool opencl_c_type(const char *name, anydsl_parameter_t *parameter)
{
    const bool is_unsigned =
        !skip(&name, "signed ") && (skip(&name, "unsigned ") || skip(&name, "u"));
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        const anydsl_type_t type = is_unsigned ? scalars[i].unsigned_type : scalars[i].type;
        const char *rest = name;
        const uint32_t lanes = skip(&rest, scalars[i].name) ? read_lanes(rest) : 0;
        if (lanes == 0 || type == 0 || (type == ANYDSL_TYPE_BOOL && lanes > 1))
            continue;
        parameter->type = type;
        parameter->lanes = lanes;
        parameter->element_size = scalars[i].size * (lanes == 3 ? 4 : lanes);
        return true;
    }
    return false;
}
