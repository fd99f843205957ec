// Asking the compiler what a user's type is, since drivers tell only its name. A probe is a kernel
// that is appended to the source. It has a parameter for each type, which points to an array whose
// bounds give the answer.
#pragma once

#include "platforms/opencl/driver.h"
#include "platforms/platform.h"

#define OPENCL_PROBE_NAME "anydsl_types"

/// The size of a parameter that takes an image, a sampler, a pipe or a queue. Stored in binaries.
#define OPENCL_OBJECT_SIZE UINT32_MAX

enum { OPENCL_MAX_TYPE_NAME = 256 };

// A type is named as by a driver: "real", "struct point*". Lists have each name with its NUL.

/// Adds a type to a list, unless it is there. False if no probe could tell of it.
bool opencl_add_probed_type(struct text *types, const char *type);

/// Lists the types that a source's kernels seem to take, before it is built.
void opencl_guess_probed_types(const char *source, struct text *types);

/// Appends the probe. It does not compile if one of the types is unknown or incomplete.
void opencl_write_probe(const struct text *types, struct text *source);

/// Sets `type`, `lanes` and `element_size` as far as they are known. The last is
/// `OPENCL_OBJECT_SIZE` for an object. `probe` may be NULL.
anydsl_status_t opencl_read_probe(cl_kernel probe, const char *type, anydsl_parameter_t *parameter,
                                  bool *found);
