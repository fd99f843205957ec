#include "timeline.h"

#include <errno.h>
#include <math.h>

// The runtime counts nanoseconds in 64 bits. A time outside those is damage.
#define LATEST_US ((double)UINT64_MAX / 1000)

/// The place noted for `key`, which this frees. A new key gets `count`.
static size_t position_of(struct timeline *timeline, char *key, size_t count)
{
    if (!timeline->positions)
        timeline->positions = json_object();
    const json_t *known = json_object_get(timeline->positions, key);
    if (!known)
        json_object_set_new(timeline->positions, key, json_integer((json_int_t)count));
    free(key);
    return known ? (size_t)json_integer_value(known) : count;
}

static struct track *track_of(struct timeline *timeline, const json_t *event)
{
    const long long process = json_integer_value(json_object_get(event, "pid"));
    const long long id = json_integer_value(json_object_get(event, "tid"));
    const size_t at =
        position_of(timeline, format_text("track %lld %lld", process, id), timeline->track_count);
    if (at == timeline->track_count) {
        timeline->tracks = grow(timeline->tracks, timeline->track_count++, sizeof(struct track));
        const long long rank = timeline->stitching.has_rank ? timeline->stitching.rank : -1;
        timeline->tracks[at] = (struct track){.process = process, .id = id, .rank = rank};
    }
    return &timeline->tracks[at];
}

static size_t count_activity(struct timeline *timeline, const json_t *event, double duration_us)
{
    const char *category = json_text_at(event, "cat");
    const char *name = json_text_at(event, "name");
    const size_t at = position_of(timeline, format_text("activity %s %s", category, name),
                                  timeline->activity_count);
    if (at == timeline->activity_count) {
        timeline->activities =
            grow(timeline->activities, timeline->activity_count++, sizeof(struct activity));
        timeline->activities[at] = (struct activity){.category = format_text("%s", category),
                                                     .name = format_text("%s", name),
                                                     .is_wait = strcmp(category, "wait") == 0,
                                                     .is_range = strcmp(category, "range") == 0,
                                                     .min_us = duration_us};
    }
    struct activity *activity = &timeline->activities[at];
    activity->count++;
    activity->total_us += duration_us;
    activity->min_us = fmin(activity->min_us, duration_us);
    activity->max_us = fmax(activity->max_us, duration_us);
    return at;
}

static void add_event(struct timeline *timeline, const json_t *event)
{
    const char *name = json_text_at(event, "name");
    const char *category = json_text_at(event, "cat");
    if (strcmp(json_text_at(event, "ph"), "M") == 0 && strcmp(name, "thread_name") == 0) {
        struct track *track = track_of(timeline, event);
        free(track->name);
        track->name = format_text("%s", json_text_at(json_object_get(event, "args"), "name"));
    }
    // Records and resumptions only anchor the arrows of a trace viewer.
    if (strcmp(json_text_at(event, "ph"), "X") != 0 || strcmp(category, "record") == 0 ||
        (strcmp(category, "wait") == 0 && strcmp(name, "resume") == 0))
        return;
    const double start_us = json_number_value(json_object_get(event, "ts"));
    const double duration_us = json_number_value(json_object_get(event, "dur"));
    if (start_us < 0 || duration_us < 0 || start_us + duration_us > LATEST_US)
        return;
    if (timeline->activity_count == 0 || start_us < timeline->start_us)
        timeline->start_us = start_us;
    timeline->end_us = fmax(timeline->end_us, start_us + duration_us);
    struct track *track = track_of(timeline, event);
    track->slices = grow(track->slices, track->slice_count, sizeof(struct slice));
    const size_t activity = count_activity(timeline, event, duration_us);
    const json_t *depth = json_object_get(json_object_get(event, "args"), "depth");
    const size_t row = depth ? (size_t)json_integer_value(depth) + 1 : 0;
    track->slices[track->slice_count++] =
        (struct slice){start_us, start_us + duration_us, activity, row};
}

void timeline_read(struct timeline *timeline, const char *path, FILE *merged)
{
    FILE *file = fopen(path, "re");
    if (!file)
        die("cannot read '%s': %s", path, strerror(errno));
    // The runtime writes one event on each line, so a long trace need not fit into memory as JSON.
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0 && !ferror(file)) {
        json_error_t end;
        json_t *event = line[0] == '{' ? json_loads(line, JSON_DISABLE_EOF_CHECK, &end) : NULL;
        if (event) {
            const bool changed = stitch_event(&timeline->stitching, event);
            if (merged)
                fputs(timeline->event_count > 0 ? ",\n" : "\n", merged);
            if (merged && changed)
                json_dumpf(event, merged, JSON_COMPACT);
            else if (merged)
                fwrite(line, 1, (size_t)end.position, merged);
            timeline->event_count++;
            timeline->process_count += strcmp(json_text_at(event, "name"), "process_name") == 0 &&
                                       strcmp(json_text_at(event, "ph"), "M") == 0;
            add_event(timeline, event);
        }
        json_decref(event);
    }
    if (!feof(file) || ferror(file))
        die("cannot read '%s': %s", path, strerror(errno));
    free(line);
    fclose(file);
}

static int by_start(const void *left, const void *right)
{
    const struct slice *a = left;
    const struct slice *b = right;
    return (a->start_us > b->start_us) - (a->start_us < b->start_us);
}

void timeline_finish(struct timeline *timeline)
{
    for (size_t t = 0; t < timeline->track_count; t++) {
        struct track *track = &timeline->tracks[t];
        if (track->slice_count > 0)
            qsort(track->slices, track->slice_count, sizeof(struct slice), by_start);
        double covered_us = timeline->start_us;
        for (size_t i = 0; i < track->slice_count; i++) {
            const struct slice *slice = &track->slices[i];
            const struct activity *activity = &timeline->activities[slice->activity];
            if (activity->is_wait || activity->is_range || slice->end_us <= covered_us)
                continue;
            track->busy_us += slice->end_us - fmax(slice->start_us, covered_us);
            covered_us = slice->end_us;
        }
    }
}

static int by_length(const void *left, const void *right)
{
    const struct slice *a = left;
    const struct slice *b = right;
    const double longer_us = (a->end_us - a->start_us) - (b->end_us - b->start_us);
    return (longer_us > 0) - (longer_us < 0);
}

bool timeline_zoom(struct timeline *timeline, const char *name)
{
    struct slice *ranges = NULL;
    size_t count = 0;
    for (size_t t = 0; t < timeline->track_count; t++) {
        for (size_t i = 0; i < timeline->tracks[t].slice_count; i++) {
            const struct slice *slice = &timeline->tracks[t].slices[i];
            const struct activity *activity = &timeline->activities[slice->activity];
            if (activity->is_range && strcmp(activity->name, name) == 0) {
                ranges = grow(ranges, count, sizeof *ranges);
                ranges[count++] = *slice;
            }
        }
    }
    if (count == 0)
        return false;
    qsort(ranges, count, sizeof *ranges, by_length);
    timeline->start_us = ranges[count / 2].start_us;
    timeline->end_us = ranges[count / 2].end_us;
    free(ranges);
    return true;
}

char *timeline_track_name(const struct timeline *timeline, const struct track *track)
{
    if (!track->name && track->rank >= 0)
        return format_text("thread %lld [rank %lld]", track->id, track->rank);
    if (!track->name)
        return format_text("thread %lld", track->id);
    if (track->rank >= 0)
        return format_text("%s [rank %lld]", track->name, track->rank);
    return timeline->process_count > 1 ? format_text("%s [%lld]", track->name, track->process)
                                       : format_text("%s", track->name);
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->activity_count; i++) {
        free(timeline->activities[i].category);
        free(timeline->activities[i].name);
    }
    for (size_t i = 0; i < timeline->track_count; i++) {
        free(timeline->tracks[i].name);
        free(timeline->tracks[i].slices);
    }
    free(timeline->activities);
    free(timeline->tracks);
    json_decref(timeline->positions);
    stitch_free(&timeline->stitching);
}
