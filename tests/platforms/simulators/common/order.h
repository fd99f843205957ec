// Happens-before between queues, as vector clocks. What really ran first does not count: only what
// a wait, or the host having seen a completion, guarantees. All host threads count as one.
#pragma once

#include "platforms/simulators/common/sim.h"

#pragma GCC visibility push(default)

/// A counted, unchanging set of finished steps. NULL is the empty set.
struct sim_past;

/// Something that takes steps in order: a stream, a queue or a copy engine.
struct sim_actor {
    uint32_t slot;
    uint64_t step; // The current one. Raise it before each command.
    struct sim_past *past;
};

void sim_actor_open(struct sim_actor *actor);
void sim_actor_close(struct sim_actor *actor);

/// Orders the actor's later steps after `past`, which stays the caller's.
void sim_actor_learn(struct sim_actor *actor, struct sim_past *past);

/// The actor's steps so far and all before them, for an event or a signal to carry and release.
struct sim_past *sim_actor_past(const struct sim_actor *actor);

bool sim_actor_follows(const struct sim_actor *actor, uint32_t slot, uint64_t step);

/// The host has seen `past` complete.
void sim_host_learn(struct sim_past *past);

/// What the host has seen, for a command to take along when it is submitted, and release.
struct sim_past *sim_host_past(void);

struct sim_past *sim_past_retain(struct sim_past *past);
void sim_past_release(struct sim_past *past);

#pragma GCC visibility pop
