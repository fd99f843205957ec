#include "platforms/simulators/common/execute.h"

#include "base/file.h"
#include "base/process.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCRIPT_LIMIT (1 << 20)

/// Builds beside `path` and renames, since other processes may want the same module.
static anydsl_status_t translate(const char *translator, const void *code, size_t size,
                                 const char *path)
{
    struct text input = {0};
    struct text output = {0};
    struct text log = {0};
    text_printf(&input, "%s.%d.in", path, gettid());
    text_printf(&output, "%s.%d.out", path, gettid());
    struct command_line line = {0};
    const char *words[] = {SIM_PYTHON, "-BS", translator, input.data, output.data, SIM_CLANG};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        command_line_add(&line, "%s", words[i]);

    anydsl_status_t status = file_write(input.data, code, size);
    if (status == ANYDSL_OK)
        status = process_run(&line, &log);
    if (status == ANYDSL_OK && rename(output.data, path) != 0)
        status = fail(ANYDSL_IO_ERROR, "no module was built: %s", text_string(&log));
    unlink(input.data);
    command_line_free(&line);
    text_free(&input);
    text_free(&output);
    text_free(&log);
    return status;
}

/// Lets modules, which link nothing, find the functions of kernel.h.
static void publish_this_library(void)
{
    Dl_info self;
    // If this fails, loading a module does too, and says why.
    if (dladdr((void *)publish_this_library, &self))
        (void)dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

struct sim_module *sim_module_build(const char *translator, const void *code, size_t size)
{
    struct text script = {0};
    anydsl_status_t status = file_read(translator, SCRIPT_LIMIT, &script);
    uint64_t key = XXH3_64bits_withSeed(code, size, XXH3_64bits(script.data, script.size));
    text_free(&script);

    struct text path = {0};
    text_printf(&path, "%s/%016" PRIx64 ".so", SIM_CACHE, key);
    mkdir(SIM_CACHE, S_IRWXU);
    if (status == ANYDSL_OK && access(path.data, R_OK) != 0)
        status = translate(translator, code, size, path.data);
    publish_this_library();
    void *module = status == ANYDSL_OK ? dlopen(path.data, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!module)
        sim_violation("unimplemented", "cannot run this code on the host: %s",
                      status == ANYDSL_OK ? dlerror() : error_message());
    text_free(&path);
    return module;
}

static int find_image(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct sim_kernel *kernel = argument;
    uintptr_t end = 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            end = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
    }
    kernel->image_start = object->dlpi_addr;
    kernel->image_end = end;
    return (uintptr_t)kernel->entry >= kernel->image_start && (uintptr_t)kernel->entry < end;
}

void *sim_module_symbol(const struct sim_module *module, const char *prefix, const char *name)
{
    struct text symbol = {0};
    text_printf(&symbol, "%s%s", prefix, name);
    void *address = dlsym((void *)module, text_string(&symbol));
    text_free(&symbol);
    return address;
}

bool sim_module_find(const struct sim_module *module, const char *name, struct sim_kernel *kernel)
{
    kernel->entry = (void (*)(void))sim_module_symbol(module, "sim_kernel_", name);
    const uint64_t *shared_bytes = sim_module_symbol(module, "sim_", "static_shared_bytes");
    if (!kernel->entry || !shared_bytes)
        return false;
    kernel->static_shared_bytes = *shared_bytes;
    return dl_iterate_phdr(find_image, kernel) != 0;
}
