// From a packet's kernel to the file that it came from, the way that a debugger goes. Code objects
// must have been read from memory. What was found is kept as in an instruction cache: until ROCr
// asks for a flush, an address stands for the code that was there first.
#include "base/error.h"
#include "platforms/simulators/kfd/kfd.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

struct known_kernel {
    uint64_t address; // 0 once it is flushed.
    struct code_file file;
    struct kernel kernel;
    struct known_kernel *next;
};

static const struct r_debug *debug_list;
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

/// The file whose image has a kernel descriptor at `address`, if any has. An entry's name is
/// "memory://PID#offset=ADDRESS&size=BYTES". Other files are not read: they may be being unloaded.
static bool find_file(uint64_t address, struct code_file *file)
{
    const struct link_map *nearest = NULL;
    for (const struct link_map *entry = debug_list->r_map; entry; entry = entry->l_next)
        if (entry->l_addr <= address && (!nearest || entry->l_addr > nearest->l_addr))
            nearest = entry;
    const char *uri = nearest ? nearest->l_name : NULL;
    if (!uri)
        return false;
    *file = (struct code_file){.data = (const char *)number_after(uri, "offset="),
                               .size = number_after(uri, "size="),
                               .base = nearest->l_addr};
    if (address - file->base >= file->size)
        return false;
    if (strncmp(uri, "memory:", strlen("memory:")) != 0)
        sim_violation("unimplemented", "the code object %s is not in memory", uri);
    else if (code_object_read(uri, file->data, file->size, &file->object) != ANYDSL_OK)
        sim_violation("code-object", "%s", error_message());
    else
        return true;
    return false;
}

static const struct kernel *add_kernel(uint64_t address, struct code_file file, const char *symbol)
{
    struct known_kernel *known = sim_allocate(sizeof *known);
    known->file = file;
    kernel_prepare(&known->file, symbol, &known->kernel);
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
    // ROCr changes its list meanwhile, and a walk ends early at an entry that it has just removed.
    struct code_file file;
    bool is_found = false;
    for (int walk = 0; walk < 2 && !is_found; walk++)
        is_found = find_file(address, &file);
    if (!is_found)
        return NULL;
    for (uint32_t i = 0; i < file.object.kernel_count; i++) {
        const char *symbol = file.object.kernels[i].symbol;
        if (file.base + symbol_address(&file, symbol, &(size_t){0}) == address)
            return add_kernel(address, file, symbol);
    }
    code_file_free(&file);
    return NULL;
}

void flush_kernels(void)
{
    for (struct known_kernel **link = &kernels; *link;) {
        struct known_kernel *known = *link;
        known->address = 0;
        if (known->file.dispatches > 0) {
            link = &known->next;
        } else {
            *link = known->next;
            code_file_free(&known->file);
            free(known);
        }
    }
}
