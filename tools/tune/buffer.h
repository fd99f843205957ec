// A vector on the device, between guards that show a write out of its bounds.
#pragma once

#include "tune/compare.h"

struct buffer {
    const struct argument *argument;
    int32_t device;
    void *allocation;
    void *pointer;        // What the kernel gets.
    size_t before, after; // The sizes of the guards.
    unsigned char *guards, *guards_seen;
    bool guards_are_inverted;

    // On the host, each of the vector's size:
    void *initial;  // What a variant's runs start from.
    void *input;    // What the hooks have made of that. Without hooks, the same memory.
    void *actual;   // What a run left.
    void *accepted; // The latest output that was found right, or NULL.
    struct expectation expected;
    bool is_overwritten; // A run changes it, so the next needs `input` again.
};

/// `index` is the argument's, and makes these guards differ from all others.
void buffer_create(struct buffer *buffer, const struct argument *argument, size_t index,
                   int32_t device);

void buffer_write(const struct buffer *buffer, const void *data);
void buffer_read(const struct buffer *buffer, void *data);

/// The two patterns differ in every bit, so whatever is written shows against one of them.
void buffer_set_guards(struct buffer *buffer, bool inverted);
bool buffer_check_guards(const struct buffer *buffer, struct problem *problem);
