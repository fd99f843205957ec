// A tuning problem, read from the T1 format.
#pragma once

#include "base/name_index.h"
#include "tune/document.h"

enum {
    AXES = 3,
    MAX_PARAMETERS = MAX_NAMES - 1 - AXES, // `ProblemSize` and the block's sizes come after them.
};
#define MAX_PRODUCT INT64_MAX
#define MAX_SPEC_BYTES MIB
#define MAX_SOURCE_BYTES (64 * MIB)

/// A place in the product of the value lists, in which the last parameter changes fastest.
typedef uint64_t configuration_t;

struct parameter {
    const struct value *values;
    const char **texts;         // As `value_text` gives them.
    struct name_index *by_text; // Gives the place in `texts`.
    size_t longest_text;
    uint32_t count;
    uint32_t default_position;
    configuration_t stride; // What a step to its next value adds.
};

struct element_type {
    enum { SIGNED, UNSIGNED, REAL } kind;
    uint32_t size, lanes; // A float4 has 4 lanes of size 4.
};

enum fill_kind { FILL_CONSTANT, FILL_RANDOM, FILL_GENERATOR, FILL_BINARY };

struct fill {
    enum fill_kind kind;
    struct value value;
    uint64_t seed;
    struct field file;
    struct formula generator; // Its one name is `i`.
};

enum memory_type { MEMORY_SCALAR, MEMORY_VECTOR, MEMORY_LOCAL, MEMORY_SYMBOL };
enum access { READ_ONLY, WRITE_ONLY, READ_WRITE, UNSTATED };
enum validation { SUM_OF_DIFFERENCES, EACH_DIFFERENCE, EACH_RELATIVE, NUMPY_CLOSE, EACH_CLOSE };

struct argument {
    struct field field;
    const char *name;
    enum memory_type memory;
    struct element_type type;
    size_t count;              // Of lanes, in all.
    struct formula local_size; // In elements, for local memory.
    struct fill fill;
    bool is_symbol; // Its contents also go to the `__constant__` variable of its name.
    enum access access;
    bool is_writable; // An output or scratch. Any other vector must stay as it is.
    bool is_checked;  // Against `reference` or else the default configuration.
    bool has_reference;
    struct fill reference;
    enum validation validation;
    double threshold;
};

struct axis {
    int block_parameter; // Or -1.
    struct formula local, global, problem;
    struct formula *divisors;
    size_t divisor_count;
};

struct define {
    const char *name;
    struct field values;   // A list of strings.
    struct formula choice; // An index into it. Without one, the first has parameters in it.
};

enum spec_language { SPEC_C, SPEC_CUDA, SPEC_OPENCL, SPEC_CXX };

#define ALL_ARGUMENTS UINT32_MAX

struct spec {
    struct document document;
    struct field root, kernel;

    int parameter_count;
    const char *names[MAX_NAMES];
    struct parameter parameters[MAX_PARAMETERS];
    uint64_t product;
    struct formula *conditions;
    size_t condition_count;

    bool has_kernel; // Kernel Tuner's `Hypertuner` has only a space.
    enum spec_language language;
    const char *kernel_name;
    const char *flags;
    struct define *defines; // NULL for the usual macros.
    size_t define_count;
    struct axis axes[AXES];
    bool global_counts_items;
    struct value problem_size; // A list, or none where it is absent or depends on parameters.
    struct formula shared_bytes;
    struct argument *arguments;
    size_t argument_count;
    anydsl_hook_t setup, cleanup; // `num_args` may be `ALL_ARGUMENTS`.
};

/// Takes over `text`. The spec must stay where it is. Workers leave the keys unchecked, or
/// each would repeat the notes.
void spec_parse(struct spec *spec, const char *path, struct text text, bool checks_keys);
void spec_read_arguments(struct spec *spec);
void spec_free(struct spec *spec);

/// An expression in the parameters, `ProblemSize` and `block_size_x/y/z`, tuned or not.
struct formula spec_formula(const struct spec *spec, struct field field);

/// The path of a file that the spec names: beside it if it is there, else as it is written.
const char *spec_find_file(struct field name);

/// The extension of a file in the spec's language, with its dot.
const char *spec_extension(const struct spec *spec);

/// Whether an output is checked against the default configuration's.
bool spec_needs_default(const struct spec *spec);

static inline size_t argument_bytes(const struct argument *argument)
{
    return argument->count * argument->type.size;
}
