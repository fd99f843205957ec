// The work in the trace files of a program's processes. Times are in microseconds.
#pragma once

#include "stitch.h"

/// All slices of one category and name.
struct activity {
    char *category, *name;
    bool is_wait, is_range;
    uint64_t count;
    double total_us, min_us, max_us;
};

struct slice {
    double start_us, end_us;
    size_t activity;
    size_t row; // Of its track: 0 for work, and from 1 on for ranges, outermost first.
};

/// A stream, or a thread that compiles or runs parallel loops.
struct track {
    char *name; // NULL for a thread.
    long long process, id;
    long long rank;       // Of its process, or -1.
    struct slice *slices; // By start.
    size_t slice_count;
    double busy_us; // Waits and ranges do not count, and overlaps count once.
};

/// Starts zeroed.
struct timeline {
    struct activity *activities;
    struct track *tracks;
    size_t activity_count, track_count, process_count, event_count;
    json_t *positions; // From a key to its place in one of the two arrays.
    double start_us, end_us;
    struct stitching stitching;
};

/// Adds one process's trace, which may be cut short. Appends its events to `merged` unless NULL.
void timeline_read(struct timeline *timeline, const char *path, FILE *merged);

/// Orders the slices and adds them up, once all files are read.
void timeline_finish(struct timeline *timeline);

/// The caller frees it.
char *timeline_track_name(const struct timeline *timeline, const struct track *track);

/// Narrows the timeline to the range called `name` of median length. False if there is none.
bool timeline_zoom(struct timeline *timeline, const char *name);

void timeline_draw(const struct timeline *timeline, const char *path);
void timeline_free(struct timeline *timeline);
