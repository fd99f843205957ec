// What the tuner and its worker processes say to each other. Each message is one of these structs.
// The folder in the worker's TMPDIR holds the files that they share.
#pragma once

#include "tune/options.h"
#include "tune/space.h"

#include <inttypes.h>
#include <math.h>

#define SPEC_COPY "%s/spec.json"
#define SOURCE_COPY "%s/source"
#define OUTPUT_FILE "%s/output-%td"
#define VARIANT_FILE "%s/variant-%" PRIu64 ".anydsl"

enum { NAME_BYTES = 512, MESSAGE_BYTES = 1024 };

enum action {
    DESCRIBE, // Gives the device's name as the message, and its limits.
    BUILD, // Gives the kernel's symbol, and writes the variant's file unless source loads sooner.
    BUILD_FILE, // Likewise, but always writes it.
    PREPARE,    // Makes the arguments, before any of the rest.
    // These three run the default configuration, and keep what others are checked against:
    REFERENCE,      // its outputs,
    PROBE_ROUNDING, // how far rounding can move them,
    PROBE_OUTPUTS,  // and which elements it writes.
    MEASURE_AGAIN,  // Keeps the variant loaded for its next turn.
    MEASURE,
};

struct request {
    enum action action;
    int32_t device;
    configuration_t configuration;
    char symbol[NAME_BYTES];
    uint32_t iterations; // The most timed runs to measure,
    double best_ms;      // which end once they are clearly slower than this. May be infinite.
};

/// As T4's `invalidity`.
enum verdict { CORRECT, COMPILE, RUNTIME, CORRECTNESS, TIMEOUT, CONSTRAINTS, VERDICT_COUNT };

/// What a result depends on beyond the spec and the kernel file. Each is 0 where it is not known.
struct origin {
    uint64_t compiler;  // With its options from the environment.
    uint64_t files;     // What the compiler read, for the variant and its hooks.
    uint64_t reference; // The default configuration and its files, if it gives the right outputs.
};

struct reply {
    enum verdict verdict;
    anydsl_status_t status; // Of a run.
    configuration_t configuration;
    struct origin origin;
    bool wrote_out_of_bounds; // It wrote out of bounds, and may have damaged the process.
    bool works_in_place;      // It changes data that it may read.
    double compile_ms, verification_ms, benchmark_ms;
    uint32_t run_count;
    struct block_limits limits;
    char symbol[NAME_BYTES], message[MESSAGE_BYTES];
    double runs_ms[MAX_ITERATIONS];
};

static inline void reply_reject(struct reply *reply, enum verdict verdict, const char *message)
{
    reply->verdict = verdict;
    snprintf(reply->message, sizeof reply->message, "%s", message);
}

/// A variant is clearly slower than `best_ms` if all its `count` times are above this. One time
/// proves nothing, and neither does a difference as small as the noise of a launch.
static inline double slower_bound_ms(double best_ms, size_t count)
{
    const double noise_ms = 0.02;
    return count < 2 ? INFINITY : best_ms * (1 + 2 / (double)(count * count)) + noise_ms;
}

static inline double reply_mean_ms(const struct reply *reply)
{
    double sum = 0;
    for (uint32_t i = 0; i < reply->run_count; i++)
        sum += reply->runs_ms[i];
    return sum / reply->run_count;
}

static inline double milliseconds_since(uint64_t start_ns)
{
    return (double)(clock_ns() - start_ns) / NS_PER_MS;
}
