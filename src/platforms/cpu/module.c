#include "base/file.h"
#include "base/library.h"
#include "platforms/cpu/cpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static anydsl_status_t open_library(const struct text *path, void **module)
{
    TRY(text_status(path));
    *module = library_open(path->data, RTLD_NOW | RTLD_LOCAL);
    return *module ? ANYDSL_OK : fail(ANYDSL_INVALID_ARTIFACT, "%s", dlerror());
}

static anydsl_status_t load_from_scratch(const struct code *code, void **module)
{
    char *scratch = NULL;
    TRY(scratch_create(&scratch));
    struct text path = {0};
    text_printf(&path, "%s/kernels.so", scratch);
    anydsl_status_t status =
        path.failed ? fail_memory() : file_write(path.data, code->data, code->size);
    if (status == ANYDSL_OK)
        status = open_library(&path, module);
    text_free(&path);
    scratch_remove(scratch);
    return status;
}

/// For where scratch space is full or may not be executed. The descriptor stays open, since the
/// loader would take a later library of the same path for this one.
static anydsl_status_t load_from_memory(const struct code *code, void **module)
{
    int descriptor = memfd_create("anydsl-kernels", MFD_CLOEXEC);
    struct text path = {0};
    text_printf(&path, "/proc/self/fd/%d", descriptor);
    anydsl_status_t status = descriptor >= 0 && file_write_all(descriptor, code->data, code->size)
                                 ? open_library(&path, module)
                                 : fail(ANYDSL_IO_ERROR, "cannot store it: %s", strerror(errno));
    if (status != ANYDSL_OK && descriptor >= 0)
        close(descriptor);
    text_free(&path);
    return status;
}

anydsl_status_t cpu_load(void *device, const struct code *code, void **module)
{
    (void)device;
    TRY(cpu_check_library(code));
    if (!code->is_file)
        return load_from_scratch(code, module) == ANYDSL_OK ? ANYDSL_OK
                                                            : load_from_memory(code, module);
    struct text path = {0};
    text_append_string(&path, code->path);
    anydsl_status_t status = open_library(&path, module);
    text_free(&path);
    return status;
}

anydsl_status_t cpu_lookup(void *module, const char *name, struct kernel_info *info)
{
    // dlsym also finds data, and the functions of the libraries that the module needs.
    void *address = dlsym(module, name);
    void *own = NULL;
    void *owner = NULL;
    const ElfW(Sym) *symbol = NULL;
    Dl_info place;
    if (!address || dlinfo(module, RTLD_DI_LINKMAP, &own) != 0 ||
        !dladdr1(address, &place, &owner, RTLD_DL_LINKMAP) || owner != own ||
        !dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) ||
        (symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT))
        return fail(ANYDSL_NOT_FOUND, "it exports no such function");
    info->kernel = address;
    return ANYDSL_OK;
}
