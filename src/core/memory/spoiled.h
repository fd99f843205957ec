// Buffers that failed or skipped work should have written.
//
// Any pointer argument of a launch may be an output, unless it is constant. Its buffer stays
// spoiled until a launch that may write it has run, a copy has filled it, or it is released.
#pragma once

#include "base/error.h"
#include "base/numbers.h"

#include <stdatomic.h>

struct block;
struct command;
struct launch;

/// While this is 0, nothing here needs to be called.
extern IN_THIS_LIBRARY atomic_size_t spoiled_count;

/// Notes the outcome of a command: its outputs are spoiled by `failure`, or written if that is
/// NULL.
void spoiled_note(const struct command *command, struct failure *failure);

/// Notes that a copy has written `size` bytes of the buffer that `pointer` points into.
void spoiled_overwrite(const void *pointer, size_t size);

/// Fails if `pointer` points into a spoiled buffer. This thread then counts as told of that one.
anydsl_status_t spoiled_check(const void *pointer);

/// The same, but only if that is news to `thread`. So a program can
/// still read the inputs of the failed work, and what the skipped work left alone.
anydsl_status_t spoiled_check_once(const void *pointer, uint64_t thread);

/// The same for a launch's pointer arguments, any of which it may read. Gives the failure, for the
/// caller to release, or NULL.
struct failure *spoiled_argument(const struct launch *launch, uint64_t thread);

/// Notes that a wait has reported `failure` to this thread, and so told it of all these buffers.
void spoiled_tell(const struct failure *failure);

/// The same for the one buffer that `pointer` points into.
void spoiled_tell_of(const void *pointer);

/// Needs `memory_lock`, and a block whose `spoil` is set.
void spoiled_forget(struct block *block);
