// Buffers that failed or skipped work should have written.
//
// Any pointer argument of a launch may be an output, unless it is constant. Its buffer stays
// spoiled until a launch that may write it has run, a copy or fill has covered it, or it is
// released. A thread's first use of a spoiled buffer fails, unless the thread has been told of the
// failure. So a program that has handled a failure can still read the inputs of the failed work.
#pragma once

#include "core/memory/allocation.h"

/// While this is 0, only a failure needs to be noted.
extern IN_THIS_LIBRARY atomic_size_t spoiled_count;

/// These note that the work's outputs are spoiled by `failure`, or written if that is NULL.
void spoiled_note_launch(const struct launch *launch, struct failure *failure);
void spoiled_note_copy(const struct copy *copy, struct failure *failure);

/// Fails if `pointer` points into a spoiled buffer. This thread then counts as told of that one.
anydsl_status_t spoiled_check(const void *pointer);

/// The same, but only if `thread` has not been told yet.
anydsl_status_t spoiled_check_once(const void *pointer, uint64_t thread);

/// The same for a launch's pointer arguments, any of which it may read. Gives the failure, for the
/// caller to release, or NULL.
struct failure *spoiled_argument(const struct launch *launch, uint64_t thread);

/// Notes that a wait has reported `failure` to this thread, and so told it of all these buffers.
void spoiled_tell(const struct failure *failure);

/// The same for the one buffer that `pointer` points into.
void spoiled_tell_of(const void *pointer);

/// For an allocation that is being released. Needs `memory_lock`.
void spoiled_forget(struct allocation *allocation);
