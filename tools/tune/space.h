// Configurations: their values, names and launch shapes, and the set of those that are allowed.
#pragma once

#include "tune/spec.h"

static inline uint32_t configuration_position(const struct spec *spec,
                                              configuration_t configuration, int parameter)
{
    return configuration / spec->parameters[parameter].stride % spec->parameters[parameter].count;
}

static inline struct value configuration_value(const struct spec *spec,
                                               configuration_t configuration, int parameter)
{
    return spec->parameters[parameter]
        .values[configuration_position(spec, configuration, parameter)];
}

/// Its values joined by commas, or with `named` as "a=1, b=2". The caller frees the text.
char *configuration_text(const struct spec *spec, configuration_t configuration, bool named);

json_t *configuration_to_json(const struct spec *spec, configuration_t configuration);

struct geometry {
    uint32_t block[AXES], blocks[AXES];
    uint32_t shared_bytes;
};

struct geometry configuration_geometry(const struct spec *spec, configuration_t configuration);

struct block_limits {
    uint64_t items, axes[AXES];
};

/// The owner frees `members`.
struct space {
    configuration_t *members; // Ascending.
    size_t count;
};

/// The configurations that meet the conditions and, unless that is NULL, the device's `limits`.
struct space space_build(const struct spec *spec, const struct block_limits *limits);

/// The configuration's place among the members, or `count`.
size_t space_find(const struct space *space, configuration_t configuration);

/// The place of the first member that differs from the defaults in the fewest parameters.
size_t space_default(const struct spec *spec, const struct space *space);
