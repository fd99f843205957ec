// Kernels: what core keeps of each one that has been looked up.
#pragma once

#include "platforms/platform.h"

struct device;
struct layout;
struct module;

enum { KEPT_LAYOUTS = 4 };

/// A plain record. It lives as long as its module.
struct kernel {
    struct kernel_info info;
    _Atomic(struct layout *) layouts[KEPT_LAYOUTS]; // Each set once, from the first on.
    const struct device *device;
    struct module *module; // NULL for a registered function, which is never freed.
    struct kernel *next;   // Of that module.
    const char *name;
    const char *diagnostic_id;        // Of its artifact, or NULL. Never freed.
    const struct code *source;        // If its module keeps the text, or NULL.
    _Atomic anydsl_function_t handle; // 0 until the program asks for one.
    uint32_t argument_count;          // Of the parameters that take one.

    // Its declaration, for programs: the parameters, and the arguments that they take. The last two
    // are NULL unless every size is known.
    const anydsl_parameter_t *parameters;
    const uint32_t *sizes;
    const uint8_t *kinds;
};

/// A kernel with no module yet, or NULL without memory.
struct kernel *kernel_create(const struct device *device, const char *name,
                             const struct kernel_info *info);
void kernel_free(struct kernel *kernel);

void kernel_describe(const struct kernel *kernel, anydsl_function_info_t *info);
