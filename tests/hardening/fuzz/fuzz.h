// A target takes any bytes, gives them to one parser, and aborts if a property does not hold.
// libFuzzer (`engine.c`) and the replay of seeds (`replay.c`) call the same targets, each in an
// empty folder of its own.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// The target may change the bytes. A NUL follows them.
struct input {
    char *data;
    size_t size;
};

struct target {
    const char *name; // Also that of its folder of seeds.
    void (*run)(struct input input);
};

/// Each program has its own, which ends in a NULL name.
extern const struct target targets[];

/// Runs a target on a copy of the bytes that has no room to spare.
void run_target(const struct target *target, const void *data, size_t size);

#define HOLDS(condition) ((condition) ? (void)0 : broken(__FILE__, __LINE__, #condition))
_Noreturn void broken(const char *file, int line, const char *what);

/// Takes the text up to the next form feed or NUL off the front of the input. "" once it is used
/// up.
char *next_field(struct input *input);

void put_file(const char *path, const void *data, size_t size);

/// Whether a path in the input might lead out of the target's folder.
bool may_name_other_files(struct input input);

// formats.c
void fuzz_artifact(struct input input);
void fuzz_cache_entry(struct input input);
void fuzz_jit_image(struct input input);
void fuzz_clbin(struct input input);
void fuzz_spirv(struct input input);
void fuzz_ptx(struct input input);

// elf.c
void fuzz_library(struct input input);
void fuzz_cubin(struct input input);
void fuzz_code_object(struct input input);
void fuzz_metadata(struct input input);

// sources.c
void fuzz_source(struct input input);
void fuzz_includes(struct input input);
void fuzz_outline(struct input input);

// compilers.c
void fuzz_opencl(struct input input);
void fuzz_wrappers(struct input input);
void fuzz_compilers(struct input input);

// settings.c
void fuzz_words(struct input input);
void fuzz_environment(struct input input);
void fuzz_cgroup(struct input input);
void fuzz_targets(struct input input);
void fuzz_json_text(struct input input);

// expression.c
void fuzz_expression(struct input input);
