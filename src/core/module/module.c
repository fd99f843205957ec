#include "core/module/module.h"

#include "base/diagnostic.h"
#include "base/inputs.h"
#include "base/intern.h"
#include "base/name_index.h"
#include "core/device/device.h"
#include "core/memory/variables.h"
#include "core/module/build.h"
#include "core/module/registry.h"
#include "core/stream/retire.h"
#include "os/fork.h"

enum { NAMES_IN_MESSAGE = 64 };

/// Once the program can write a variable, code that was built again from the module's text would
/// not see that. So whichever of the two comes first rules out the other.
enum sharing { SHARING_NONE, SHARING_VARIABLES, SHARING_TEXT };

struct module {
    struct retirement retirement;
    atomic_size_t references;
    struct device *device;
    void *native;
    struct source source;
    const char *diagnostic_id;
    _Atomic enum sharing sharing;

    struct work_lock lock; // Guards the rest, and the platform's calls on `native`.
    struct kernel *kernels;
    struct name_index *by_name;
    struct module *instances; // The same source, built again for a template instance each.
    struct text names;
    const char **functions; // Into `names`. NULL until they are asked for.
    uint32_t function_count;
};

// Held for changes under a module's lock, so that a forked child sees none half done.
static struct leaf_lock change_lock;

static void destroy(struct retirement *retirement)
{
    _Static_assert(offsetof(struct module, retirement) == 0, "the cast needs it");
    for (struct module *module = (struct module *)retirement, *next = NULL; module; module = next) {
        next = module->instances;
        const struct device *device = module->device;
        if (!device->inherited && !device->lost) {
            const struct build_guard guard = build_enter(device->platform);
            device->platform->unload(module->native);
            build_leave(&guard);
        }
        name_index_free(module->by_name);
        for (struct kernel *kernel = module->kernels, *later = NULL; kernel; kernel = later) {
            later = kernel->next;
            kernel_free(kernel);
        }
        source_free(&module->source);
        text_free(&module->names);
        free(module->functions);
        free(module);
    }
}

anydsl_status_t module_create(struct device *device, struct source *source, struct module **result)
{
    const char *diagnostic_id = source->is_saved ? intern(source->saved.diagnostic_id) : NULL;
    struct module *module = source->is_saved && !diagnostic_id ? NULL : malloc(sizeof *module);
    if (!module)
        return fail_memory();
    void *native = NULL;
    const anydsl_status_t status = build_load(device, source, &native);
    if (status != ANYDSL_OK) {
        free(module);
        return status;
    }
    // The file may change or go, and a fused kernel must be made of what was loaded.
    if (source->is_saved || source->code.format->language == LANGUAGE_NONE) {
        text_free(&source->contents);
        source->code.data = NULL;
    }
    *module = (struct module){.references = 1,
                              .device = device,
                              .native = native,
                              .source = *source,
                              .diagnostic_id = diagnostic_id};
    retirement_init(&module->retirement, device, destroy);
    *source = (struct source){0};
    *result = module;
    return ANYDSL_OK;
}

struct module *module_retain(struct module *module)
{
    if (module)
        module->references++;
    return module;
}

void module_release(struct module *module)
{
    if (!module || --module->references > 0)
        return;
    if (module->sharing == SHARING_VARIABLES)
        variables_forget(module);
    retire(&module->retirement);
}

struct device *module_device(const struct module *module)
{
    return module->device;
}

const struct source *module_source(const struct module *module)
{
    return &module->source;
}

static bool share(struct module *module, enum sharing sharing)
{
    enum sharing old = SHARING_NONE;
    return atomic_compare_exchange_strong(&module->sharing, &old, sharing) || old == sharing;
}

bool module_may_copy_text(struct module *module)
{
    return share(module, SHARING_TEXT);
}

/// Begins a call of the platform on the module.
static struct build_guard enter(struct module *module)
{
    const struct build_guard guard = build_enter(module->device->platform);
    work_lock(&module->lock);
    return guard;
}

static anydsl_status_t leave(struct module *module, const struct build_guard *guard,
                             anydsl_status_t status)
{
    work_unlock(&module->lock);
    build_leave(guard);
    return diagnostic_tag(device_result(module->device, status), module->diagnostic_id);
}

/// Needs the lock.
static anydsl_status_t list_functions(struct module *module)
{
    if (module->functions)
        return ANYDSL_OK;
    struct text names = {0};
    uint32_t count = 0;
    anydsl_status_t status = module->device->platform->list_functions(module->native, &names);
    FOR_EACH_STRING (name, &names)
        count++;
    const char **functions = names.failed ? NULL : calloc(count + 1, sizeof *functions);
    if (status == ANYDSL_OK && !functions)
        status = fail_memory();
    if (status != ANYDSL_OK) {
        text_free(&names);
        free(functions);
        return status;
    }
    count = 0;
    FOR_EACH_STRING (name, &names)
        functions[count++] = name;
    leaf_lock(&change_lock);
    module->names = names;
    module->function_count = count;
    module->functions = functions;
    leaf_unlock(&change_lock);
    return ANYDSL_OK;
}

static bool is_current(const struct source *source)
{
    return (!source_needs_compile(source) || inputs_are_current(source->inputs)) &&
           (!source->registered ||
            registry_find_file(source->code.path, NULL).contents_version == source->registered);
}

anydsl_status_t module_describe(struct module *module, anydsl_module_info_t *info)
{
    const struct source *source = &module->source;
    const struct build_guard guard = enter(module);
    TRY(leave(module, &guard, list_functions(module)));
    *info =
        (anydsl_module_info_t){module->functions, module->function_count, text_string(&source->log),
                               source->code.has_variables, is_current(source)};
    return ANYDSL_OK;
}

/// Adds the module's kernels to the platform's message. Needs the lock.
static anydsl_status_t fail_missing(struct module *module, const char *name)
{
    struct text message = {0};
    text_printf(&message, "kernel '%s' was not found in '%s': %s", name, module->source.code.path,
                error_message());
    if (list_functions(module) == ANYDSL_OK) {
        const uint32_t count = module->function_count;
        text_append_string(&message, count == 0 ? "; it has no kernels" : "; it has");
        for (uint32_t i = 0; i < count && i < NAMES_IN_MESSAGE; i++)
            text_printf(&message, "%s '%s'", i > 0 ? "," : "", module->functions[i]);
        if (count > NAMES_IN_MESSAGE)
            text_printf(&message, " and %u more", count - NAMES_IN_MESSAGE);
    }
    const anydsl_status_t status =
        message.failed ? fail_memory() : fail(ANYDSL_NOT_FOUND, "%s", message.data);
    text_free(&message);
    return status;
}

static bool may_be_instance(const struct module *module, const char *name)
{
    const struct code *code = &module->source.code;
    return code->data && code->format->language == LANGUAGE_CUDA && strchr(name, '<');
}

/// Builds the source again with a template instance, and looks that up. Needs the lock.
static anydsl_status_t instantiate(struct module *module, const char *name,
                                   struct kernel_info *info)
{
    struct device *device = module->device;
    if (module->source.code.has_variables || !module_may_copy_text(module))
        return fail(ANYDSL_NOT_FOUND,
                    "a later instance could not share the file's variables: instantiate it in the "
                    "source, or load the module with the flag " INSTANCE_FLAG "\"%s\"",
                    name);
    struct source source;
    struct module *instance = NULL;
    TRY(source_add_instance(&module->source, name, &source));
    anydsl_status_t status = build_identify(device, &source);
    if (status == ANYDSL_OK)
        status = module_create(device, &source, &instance);
    source_free(&source);
    if (status != ANYDSL_OK)
        return fail(status, "cannot instantiate '%s': %s", name, error_message());
    instance->instances = module->instances;
    module->instances = instance;
    return device->platform->lookup(instance->native, name, info);
}

/// Needs the lock.
static anydsl_status_t add_kernel(struct module *module, const char *name, struct kernel **result)
{
    struct kernel_info info = {0};
    TRY(device_check(module->device));
    anydsl_status_t status = module->device->platform->lookup(module->native, name, &info);
    if (status == ANYDSL_NOT_FOUND && may_be_instance(module, name))
        status = instantiate(module, name, &info);
    TRY(status == ANYDSL_NOT_FOUND ? fail_missing(module, name) : status);

    struct kernel *kernel = kernel_create(module->device, name, &info);
    if (!kernel)
        return fail_memory();
    kernel->module = module;
    kernel->next = module->kernels;
    kernel->diagnostic_id = module->diagnostic_id;
    kernel->source = module->source.code.data ? &module->source.code : NULL;
    leaf_lock(&change_lock);
    status = name_index_add(&module->by_name, kernel->name, strlen(name), kernel);
    if (status == ANYDSL_OK)
        *result = module->kernels = kernel;
    leaf_unlock(&change_lock);
    if (status != ANYDSL_OK)
        kernel_free(kernel);
    return status;
}

anydsl_status_t module_find_kernel(struct module *module, const char *name, struct kernel **kernel)
{
    const struct build_guard guard = enter(module);
    *kernel = name_index_find(module->by_name, name, strlen(name));
    return leave(module, &guard, *kernel ? ANYDSL_OK : add_kernel(module, name, kernel));
}

anydsl_status_t module_find_variable(struct module *module, const char *name, void **pointer,
                                     size_t *size)
{
    TRY(device_check(module->device));
    const struct build_guard guard = enter(module);
    anydsl_status_t status =
        module->device->platform->find_variable(module->native, name, pointer, size);
    if (status == ANYDSL_OK && !share(module, SHARING_VARIABLES))
        status = fail(ANYDSL_UNSUPPORTED, "a template instance or a fused kernel has its own copy "
                                          "by now: get the variable before those are made");
    if (status == ANYDSL_OK && !variables_add(module, *pointer, *size))
        status = fail_memory();
    if (status != ANYDSL_OK)
        error_set("variable '%s' of '%s': %s", name, module->source.code.path, error_message());
    return leave(module, &guard, status);
}
