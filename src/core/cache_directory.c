#include "core/cache_directory.h"

#include "base/environment.h"
#include "base/fork.h"
#include "base/map.h"
#include "base/text.h"

/// Every name that was given out is kept, since another thread may still be reading it.
struct known_name {
    UT_hash_handle hh;
    char name[];
};

static struct leaf_lock lock;
static struct known_name *known_names;
static _Atomic(const char *) chosen;

static const char *keep(const char *name)
{
    leaf_lock(&lock);
    struct known_name *known = NULL;
    HASH_FIND_STR(known_names, name, known);
    if (!known)
        MAP_ADD_NAMED(known_names, known, name);
    leaf_unlock(&lock);
    return known ? known->name : NULL;
}

anydsl_status_t cache_directory_set(const char *directory)
{
    const char *kept = NULL;
    if (directory && *directory) {
        kept = keep(directory);
        if (!kept)
            return fail_memory();
    }
    chosen = kept;
    return ANYDSL_OK;
}

const char *cache_directory(void)
{
    const char *directory = chosen;
    if (directory)
        return directory;
    const char *own = environment_string("ANYDSL_CACHE_DIR");
    const char *xdg = environment_string("XDG_CACHE_HOME");
    const char *home = environment_string("HOME");
    struct text path = {0};
    if (own)
        text_append_string(&path, own);
    else if (xdg && xdg[0] == '/')
        text_printf(&path, "%s/anydsl", xdg);
    else if (home)
        text_printf(&path, "%s/.cache/anydsl", home);
    directory = keep(text_string(&path));
    text_free(&path);
    return directory ? directory : "";
}
