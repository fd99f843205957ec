// What the tests of sequences share. They run in this folder, on the first device of the platform
// that TEST_PLATFORMS names.
#pragma once

#include "platforms/simulators/cuda/control.h"
#include "support/scratch.h"
#include "support/work.h"
#include "unit/sequences/kernels/stencil.h"

extern int32_t device;

/// "kernels/STEM" with the device's extension. Valid until the next call.
const char *own_file(const char *stem);

anydsl_sequence_t new_sequence(void);

/// Has later sequences time their groups, as by default, and keep the verdicts in an empty cache.
void let_timing_decide(void);

/// An own access to a whole buffer of the usual launch.
anydsl_access_t own_access(uint32_t arg, uint32_t mode);

/// Appends a call that reads and writes its first argument, a usual buffer, in place.
void append_in_place(anydsl_sequence_t sequence, const struct call *call);
void append_affine(anydsl_sequence_t sequence, void *data, uint32_t factor, uint32_t addend);

/// Makes item i `6 * i + 4`, in two groups or, on HSA, three.
anydsl_sequence_t record_three(void *data);

/// Of the simulated driver.
struct sim_cuda_census cuda_census(void);

/// Checks a launch's group, and that its reason has `words` or, for NULL, that it has none.
#define assert_group(sequence, launch, group, words)                                               \
    check_group(sequence, launch, group, words, __FILE__, __LINE__)
void check_group(anydsl_sequence_t sequence, uint32_t launch, uint32_t group, const char *words,
                 const char *file, int line);

// ---- Stencil programs ---------------------------------------------------------------------------

enum { FIELD_ITEMS = SIZE_I * SIZE_J * SIZE_K, FIELD_BYTES = FIELD_ITEMS * sizeof(uint32_t) };

/// `target[at + write] = f(source[at + read])`, with offsets from -1 to 1.
struct statement {
    anydsl_loop_order_t order;
    uint32_t target, source;
    int32_t read[3], write[3];
    bool hides_read_offset; // A wrong annotation.
    uint32_t rotation;      // Argument i is field i + rotation.
};

struct program {
    anydsl_sequence_t sequence;
    void *fields[FIELD_COUNT];
    const struct statement *statements;
    uint32_t count;
};

void program_record(struct program *program, const struct statement *statements, uint32_t count);

/// Gives a launch the fields that its statement has now.
void program_update(const struct program *program, uint32_t launch);

/// Whether a replay leaves the fields as launching the statements one by one does.
bool program_matches(const struct program *program);
void program_free(struct program *program);

void add_capture_tests(TCase *topic);
void add_update_tests(TCase *topic);
void add_trial_tests(TCase *topic);
void add_rule_tests(TCase *topic);
void add_random_tests(TCase *topic);
void add_exact_tests(TCase *topic);
void add_isolation_tests(TCase *topic);
void add_host_tests(TCase *topic);
void add_source_tests(TCase *topic);
void add_type_tests(TCase *topic);
void add_replay_tests(TCase *topic);
void add_misuse_tests(TCase *topic);
