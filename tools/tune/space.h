// Configurations: their values, names and launch shapes, and the set of those that are allowed.
#pragma once

#include "tune/spec.h"

static inline uint32_t configuration_position(const struct spec *spec,
                                              configuration_t configuration, int parameter)
{
    const struct parameter *it = &spec->parameters[parameter];
    return (uint32_t)(configuration / it->stride % it->count);
}

static inline struct value configuration_value(const struct spec *spec,
                                               configuration_t configuration, int parameter)
{
    return spec->parameters[parameter]
        .values[configuration_position(spec, configuration, parameter)];
}

/// Its values joined by commas, or with `named` as "a=1, b=2". The caller frees the text.
char *configuration_text(const struct spec *spec, configuration_t configuration, bool named);

/// The reverse of `configuration_text` without names. False for a value that the spec lacks.
bool configuration_from_text(const struct spec *spec, const char *text,
                             configuration_t *configuration);

json_t *configuration_to_json(const struct spec *spec, configuration_t configuration);

/// The value of a formula, which must be a whole number below `count`. 0 without one.
size_t configuration_choice(const struct spec *spec, configuration_t configuration,
                            const struct formula *choice, size_t count);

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
    uint64_t allowed; // How many there are in all. For a sample, an estimate.
    bool is_sample;   // There are too many to list.
    const struct block_limits *limits;
};

/// The configurations that meet the conditions and, unless that is NULL, the device's `limits`,
/// which must outlast the space.
struct space space_build(const struct spec *spec, const struct block_limits *limits);

/// Whether it is allowed, even if a sample lacks it.
bool space_has(const struct spec *spec, const struct space *space, configuration_t configuration);

/// Makes it a member, if it is none yet.
void space_add(struct space *space, configuration_t configuration);

/// The first member that differs from the defaults in the fewest parameters.
configuration_t space_default(const struct spec *spec, const struct space *space);
