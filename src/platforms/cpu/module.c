#include "base/file.h"
#include "base/library.h"
#include "base/name_index.h"
#include "formats/elf_state.h"
#include "platforms/cpu/cpu.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct module {
    void *library;
    struct text names; // Of the functions that its file lists.
    struct name_index *functions;
    struct text state; // For `kernel_info`.
};

static anydsl_status_t open_library(const char *path, void **library)
{
    *library = library_open(path, RTLD_NOW | RTLD_LOCAL);
    if (*library)
        return ANYDSL_OK;
    // The path of a copy would mean nothing to the user.
    const char *reason = dlerror();
    const size_t length = strlen(path);
    if (reason && strncmp(reason, path, length) == 0)
        reason += length + strspn(reason + length, ": ");
    return fail(ANYDSL_INVALID_ARTIFACT, "%s", reason ? reason : "the loader refuses it");
}

static anydsl_status_t load_from_scratch(const struct code *code, void **library)
{
    char *scratch = NULL;
    TRY(scratch_create(&scratch));
    struct text path = {0};
    text_printf(&path, "%s/kernels.so", scratch);
    anydsl_status_t status =
        path.failed ? fail_memory() : file_write(path.data, code->data, code->size);
    if (status == ANYDSL_OK)
        status = open_library(path.data, library);
    text_free(&path);
    scratch_remove(scratch);
    return status;
}

/// For where scratch space is full or may not be executed. The descriptor stays open, since the
/// loader would take a later library of the same path for this one.
static anydsl_status_t load_from_memory(const struct code *code, void **library)
{
    int descriptor = memfd_create("anydsl-kernels", MFD_CLOEXEC);
    char path[PATH_MAX];
    path_format(path, "/proc/self/fd/%d", descriptor);
    anydsl_status_t status = descriptor >= 0 && file_write_all(descriptor, code->data, code->size)
                                 ? open_library(path, library)
                                 : fail(ANYDSL_IO_ERROR, "cannot store it: %s", strerror(errno));
    if (status != ANYDSL_OK && descriptor >= 0)
        close(descriptor);
    return status;
}

static anydsl_status_t load_bytes(const struct code *code, void **library)
{
    return load_from_scratch(code, library) == ANYDSL_OK ? ANYDSL_OK
                                                         : load_from_memory(code, library);
}

/// The loader maps a file, and writing to that would then change or crash the running code. So it
/// gets a copy, unless the program has loaded the file itself and shares its variables.
static anydsl_status_t load_library(const struct code *code, void **library)
{
    if (!code->is_file)
        return load_bytes(code, library);
    *library = library_open(code->path, RTLD_NOW | RTLD_NOLOAD);
    if (*library)
        return ANYDSL_OK;
    // With dladdr, a library may look for files beside itself.
    static const char asks_for_path[] = "\0dladdr";
    struct text copy = {0};
    const bool is_copied = !memmem(code->data, code->size, asks_for_path, sizeof asks_for_path) &&
                           cpu_copy_library(code, &copy);
    anydsl_status_t status = text_status(&copy);
    if (status == ANYDSL_OK)
        status = is_copied
                     ? load_bytes(&(struct code){.data = copy.data, .size = copy.size}, library)
                     : open_library(code->path, library);
    text_free(&copy);
    return status;
}

static anydsl_status_t index_functions(const struct code *code, struct module *module)
{
    // A list that ends at its limit will do.
    if (cpu_list_kernels(code, &module->names) == ANYDSL_OUT_OF_MEMORY)
        return ANYDSL_OUT_OF_MEMORY;
    for (size_t at = 0; at < module->names.size; at += strlen(module->names.data + at) + 1) {
        const char *name = module->names.data + at;
        TRY(name_index_add(&module->functions, name, strlen(name), name));
    }
    return ANYDSL_OK;
}

void cpu_unload(void *loaded)
{
    struct module *module = loaded;
    if (module->library)
        dlclose(module->library);
    name_index_free(module->functions);
    text_free(&module->names);
    text_free(&module->state);
    free(module);
}

anydsl_status_t cpu_load(void *device, const struct code *code, void **result)
{
    (void)device;
    TRY(cpu_check_library(code));
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return fail_memory();
    elf_describe_state(code, &module->state);
    anydsl_status_t status = module->state.failed ? fail_memory() : index_functions(code, module);
    if (status == ANYDSL_OK)
        status = load_library(code, &module->library);
    if (status == ANYDSL_OK)
        *result = module;
    else
        cpu_unload(module);
    return status;
}

/// For what a file does not list: a label of no type, or anything where its sections are stripped.
/// The loader goes through all the library's symbols for this.
static bool is_own_code(void *library, const void *address)
{
    void *own = NULL;
    void *owner = NULL;
    const ElfW(Sym) *symbol = NULL;
    Dl_info place;
    return dlinfo(library, RTLD_DI_LINKMAP, &own) == 0 &&
           dladdr1(address, &place, &owner, RTLD_DL_LINKMAP) && owner == own &&
           dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) &&
           (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT);
}

anydsl_status_t cpu_lookup(void *loaded, const char *name, struct kernel_info *info)
{
    const struct module *module = loaded;
    // dlsym also finds data, and the functions of the libraries that the module needs.
    void *address = dlsym(module->library, name);
    if (!address || (!name_index_find(module->functions, name, strlen(name)) &&
                     !is_own_code(module->library, address)))
        return fail(ANYDSL_NOT_FOUND, "it exports no such function");
    info->kernel = address;
    info->state = text_string(&module->state);
    return ANYDSL_OK;
}
