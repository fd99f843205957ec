#include "stitch.h"

#include <math.h>

enum {
    FIRST_SPARE_ID = 1 << 22, // Above every process id.
    // Processes of one machine agree better than this on its start, and their times stay exact.
    SAME_CLOCK_US = 1000,
};
// Viewers read numbers as doubles. A larger id is damage.
#define MAX_ARROW ((json_int_t)1 << 53)

static bool take_id(struct stitching *stitching, json_int_t id)
{
    char *key = format_text("%lld", id);
    const bool is_free = !json_object_get(stitching->processes, key);
    json_object_set_new(stitching->processes, key, json_true());
    free(key);
    return is_free;
}

static void begin_process(struct stitching *stitching, const json_t *header)
{
    if (!stitching->processes && !(stitching->processes = json_object()))
        die("out of memory");
    stitching->new_id = 0;
    if (!take_id(stitching, json_integer_value(json_object_get(header, "pid")))) {
        stitching->new_id = FIRST_SPARE_ID + (json_int_t)json_object_size(stitching->processes);
        while (!take_id(stitching, stitching->new_id))
            stitching->new_id++;
    }
    stitching->arrow_base = stitching->last_arrow;

    const json_t *details = json_object_get(header, "args");
    stitching->has_rank = json_is_integer(json_object_get(details, "rank"));
    stitching->rank = json_integer_value(json_object_get(details, "rank"));
    const json_int_t boot_us = json_integer_value(json_object_get(details, "boot_us"));
    if (stitching->first_boot_us == 0)
        stitching->first_boot_us = boot_us;
    const double later_us = boot_us == 0 ? 0 : (double)boot_us - (double)stitching->first_boot_us;
    stitching->shift_us = fabs(later_us) < SAME_CLOCK_US ? 0 : later_us;
}

static bool renumber_arrow(struct stitching *stitching, json_t *id)
{
    const json_int_t own = json_integer_value(id);
    if (own <= 0 || own > MAX_ARROW - stitching->arrow_base)
        return false;
    if (stitching->arrow_base + own > stitching->last_arrow)
        stitching->last_arrow = stitching->arrow_base + own;
    return stitching->arrow_base != 0 && json_integer_set(id, stitching->arrow_base + own) == 0;
}

bool stitch_event(struct stitching *stitching, json_t *event)
{
    const bool is_header = strcmp(json_text_at(event, "ph"), "M") == 0 &&
                           strcmp(json_text_at(event, "name"), "process_name") == 0;
    if (is_header)
        begin_process(stitching, event);
    bool changed = renumber_arrow(stitching, json_object_get(event, "id"));
    if (stitching->new_id != 0)
        changed |= json_integer_set(json_object_get(event, "pid"), stitching->new_id) == 0;
    if (stitching->shift_us == 0)
        return changed;

    // The header moves with the times, so that a merged trace can be merged again.
    if (is_header)
        json_integer_set(json_object_get(json_object_get(event, "args"), "boot_us"),
                         stitching->first_boot_us);
    const json_t *time = json_object_get(event, "ts");
    if (time)
        json_object_set_new(event, "ts", json_real(json_number_value(time) + stitching->shift_us));
    return true;
}

void stitch_free(struct stitching *stitching)
{
    json_decref(stitching->processes);
}
