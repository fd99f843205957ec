// From a packet's kernel to the file that it came from, the way that a debugger goes. Code objects
// must have been read from memory, and must stay loaded.
#include "base/error.h"
#include "platforms/simulators/kfd/kfd.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

struct known_kernel {
    uint64_t address;
    struct kernel kernel;
    struct known_kernel *next;
};

struct loaded_file {
    const struct link_map *entry;
    struct code_file file;
    struct loaded_file *next;
};

static const struct r_debug *debug_list;
static struct loaded_file *files;
static struct known_kernel *kernels;

void watch_code_objects(uint64_t r_debug_address)
{
    debug_list = (const struct r_debug *)r_debug_address;
}

static uint64_t number_after(const char *uri, const char *key)
{
    const char *at = strstr(uri, key);
    return at ? strtoull(at + strlen(key), NULL, 0) : 0;
}

/// An entry's name is "memory://PID#offset=ADDRESS&size=BYTES".
static struct code_file *file_of(const struct link_map *entry)
{
    for (struct loaded_file *loaded = files; loaded; loaded = loaded->next) {
        if (loaded->entry == entry)
            return &loaded->file;
    }
    const char *uri = entry->l_name;
    if (strncmp(uri, "memory:", strlen("memory:")) != 0)
        sim_violation("unimplemented", "the code object %s is not in memory", uri);
    struct loaded_file *loaded = sim_allocate(sizeof *loaded);
    *loaded = (struct loaded_file){.entry = entry, .next = files};
    files = loaded;
    struct code_file *file = &loaded->file;
    file->data = (const char *)number_after(uri, "offset=");
    if (code_object_read(uri, file->data, number_after(uri, "size="), &file->object) != ANYDSL_OK)
        sim_violation("code-object", "%s", error_message());
    return file;
}

static const struct kernel *add_kernel(uint64_t address, struct code_file *file, const char *symbol)
{
    struct known_kernel *known = sim_allocate(sizeof *known);
    kernel_prepare(file, symbol, &known->kernel);
    known->address = address;
    known->next = kernels;
    kernels = known;
    return &known->kernel;
}

const struct kernel *find_kernel(uint64_t address)
{
    for (const struct known_kernel *known = kernels; known; known = known->next) {
        if (known->address == address)
            return &known->kernel;
    }
    for (const struct link_map *entry = debug_list->r_map; entry; entry = entry->l_next) {
        struct code_file *file = file_of(entry);
        for (uint32_t i = 0; i < file->object.kernel_count; i++) {
            const char *symbol = file->object.kernels[i].symbol;
            if (entry->l_addr + kernel_address(file, symbol) == address)
                return add_kernel(address, file, symbol);
        }
    }
    return NULL;
}
