// What the tuner needs of the system to run workers. tools/posix and tools/windows each have it.
#pragma once

#include "support.h"

/// The number of the signal that has asked the tuner to stop, or 0.
int interruption(void);
void catch_interruptions(void);

/// Makes writing to a pipe without a reader fail, where it would end the tuner.
void survive_lost_reader(void);

// ---- In the tuner -------------------------------------------------------------------------------

struct child;

/// Starts this program again, with `folder` for its temporary files and its output on standard
/// error. Its variants stay out of the kernel cache, where they would displace what programs use.
struct child *child_start(char **words, const char *folder);

/// If the child is gone, receiving tells so.
void child_send(struct child *child, const void *message, size_t size);

enum reception { NOTHING_YET, RECEIVED, CHILD_GONE };

enum reception child_receive(struct child *child, void *message, size_t size, int milliseconds);

/// Ends it with all that it has started, and frees it. True if it did not exit by itself. `cause`
/// says how it ended.
bool child_stop(struct child *child, char *cause, size_t size);

// ---- In a worker --------------------------------------------------------------------------------

/// From now on it ends with the tuner even in a hanging kernel, and crashes without a trace.
void parent_attach(void);

/// False once the tuner has no more.
bool parent_receive(void *message, size_t size);
void parent_send(const void *message, size_t size);
