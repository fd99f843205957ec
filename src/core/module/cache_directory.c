#include "core/module/cache_directory.h"

#include "base/environment.h"
#include "base/intern.h"
#include "base/text.h"

#include <stdatomic.h>

static _Atomic(const char *) chosen;

anydsl_status_t cache_directory_set(const char *directory)
{
    const char *kept = NULL;
    if (directory && *directory) {
        kept = intern(directory);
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
    directory = path.failed ? NULL : intern(text_string(&path));
    text_free(&path);
    return directory;
}
