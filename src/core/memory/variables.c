#include "core/memory/variables.h"

#include <stdlib.h>

/// Reused but never freed, since locations point at its epoch. Guarded by `memory_lock`.
struct variable {
    const void *module; // NULL while it is unused.
    uintptr_t start;
    size_t size;
    _Atomic uint64_t epoch;
    struct variable *next;
};

static _Atomic(struct variable *) variables;

static struct variable *find(const void *pointer)
{
    struct variable *variable = variables;
    while (variable && (uintptr_t)pointer - variable->start >= variable->size)
        variable = variable->next;
    return variable;
}

/// NULL without memory.
static struct variable *take_unused(void)
{
    struct variable *variable = variables;
    while (variable && variable->module)
        variable = variable->next;
    if (!variable && (variable = calloc(1, sizeof *variable))) {
        variable->next = variables;
        variables = variable;
    }
    return variable;
}

bool variables_add(const void *module, const void *pointer, size_t size)
{
    leaf_lock(&memory_lock);
    const bool is_new = size > 0 && !find(pointer);
    struct variable *variable = is_new ? take_unused() : NULL;
    if (variable) {
        variable->module = module;
        variable->start = (uintptr_t)pointer;
        variable->size = size;
    }
    leaf_unlock(&memory_lock);
    return variable || !is_new;
}

void variables_forget(const void *module)
{
    leaf_lock(&memory_lock);
    for (struct variable *variable = variables; variable; variable = variable->next) {
        if (variable->module == module) {
            variable->module = NULL;
            variable->size = 0;
            variable->epoch++;
        }
    }
    leaf_unlock(&memory_lock);
}

void variables_locate(struct location *location)
{
    if (location->allocation || !variables)
        return;
    leaf_lock(&memory_lock);
    const struct variable *variable = find(location->pointer);
    if (variable) {
        location->offset = (uintptr_t)location->pointer - variable->start;
        location->size = variable->size;
        location->epoch_source = &variable->epoch;
        location->epoch = variable->epoch;
    }
    leaf_unlock(&memory_lock);
}
