#include "features/tvm/tvm_real.h"

#include "base/text.h"
#include "features/tvm/tvm_companion.h"
#include "os/library.h"

/// Looks in a library that is loaded already, and in those that it needs. Takes NULL.
static void *find_in(const char *path, const char *name)
{
    void *library = path ? os_library_open(path, LIBRARY_LAZY | LIBRARY_IF_LOADED) : NULL;
    if (!library)
        return NULL;
    void *function = os_library_symbol(library, name);
    const char *owner = function ? os_library_at(function) : NULL;
    os_library_close(library);
    return owner && strstr(owner, TVM_COMPANION_FILE) ? NULL : function;
}

void *tvm_find_real(const char *name)
{
    struct text paths = {0};
    os_library_list(text_sink, &paths);
    void *function = NULL;
    FOR_EACH_STRING (path, &paths)
        function = function ? function : find_in(path, name);
    text_free(&paths);
    return function;
}

void *tvm_find_real_for(const void *address, const char *name)
{
    void *function = find_in("", name);
    if (!function)
        function = find_in(os_library_at(address), name);
    return function ? function : tvm_find_real(name);
}
