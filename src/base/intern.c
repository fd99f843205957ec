#include "base/intern.h"

#include "base/fork.h"
#include "base/map.h"

struct interned {
    UT_hash_handle hh;
    char name[];
};

static struct leaf_lock lock;
static struct interned *strings;

const char *intern(const char *string)
{
    leaf_lock(&lock);
    struct interned *known = NULL;
    HASH_FIND_STR(strings, string, known);
    if (!known)
        MAP_ADD_NAMED(strings, known, string);
    leaf_unlock(&lock);
    return known ? known->name : NULL;
}
