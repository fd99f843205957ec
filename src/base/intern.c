#include "base/intern.h"

#include "base/map.h"
#include "base/numbers.h"
#include "os/fork.h"

#define MAX_OPTIONAL_BYTES (256 * KIB)

struct interned {
    UT_hash_handle hh;
    char name[];
};

static struct leaf_lock lock;
static struct interned *strings;
static size_t optional_bytes;

static const char *find_or_add(const char *string, bool optional)
{
    leaf_lock(&lock);
    struct interned *known = NULL;
    HASH_FIND_STR(strings, string, known);
    if (!known && (!optional || optional_bytes < MAX_OPTIONAL_BYTES)) {
        MAP_ADD_NAMED(strings, known, string);
        if (known && optional)
            optional_bytes += sizeof *known + strlen(string);
    }
    leaf_unlock(&lock);
    return known ? known->name : NULL;
}

const char *intern(const char *string)
{
    return find_or_add(string, false);
}

const char *intern_optional(const char *string)
{
    return find_or_add(string, true);
}
