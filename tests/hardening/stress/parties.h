// Streams and spawned functions that wait for each other when a test says so.
#pragma once

#include "support/work.h"

#include <semaphore.h>

enum { MAX_PARTIES = 40 };
enum place { IN_CALLBACK, IN_KERNEL, IN_LOOP, IN_SPAWN, PLACES };
enum way { BY_SYNCHRONIZE, BY_EVENT, BY_COPY, WAYS }; // Of waiting for a stream.

/// A stream's work or a spawned function, which does its deed once it is told to.
struct party {
    enum place place;
    enum way way;
    int32_t id;
    anydsl_event_t end;
    void (*deed)(struct party *party);
    struct party *awaited;
    anydsl_status_t status;
    bool names_deadlock;
    sem_t go, done;
};

extern struct party parties[MAX_PARTIES];

/// Comes first in each test.
void parties_prepare(void);

/// Resets a party, which someone has yet to pass to `party_act`.
struct party *party_init(int index);
void party_act(void *user);

/// Each puts a party in its place, where it waits to be told.
struct party *party_start_on(int32_t device, int index, enum place place);
struct party *party_start(int index, enum place place);

/// The usual deed.
void wait_for_awaited(struct party *party);

/// Keeps the result of its wait.
void party_note(struct party *party, anydsl_status_t status);

/// Lets the party act, and gives it time to block. If it is slower, another order is tried.
void let_block(struct party *party);

/// Lets all act, and counts those whose wait is refused.
int count_refusals(int count);

/// A spawned function is left to sync if nobody waited for it, or if that was refused.
void parties_finish(int count);
