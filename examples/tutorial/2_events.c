// Stage 2: many steps on a stream, timed by events.
#include "slab.h"

int main(void)
{
    struct slab s = open_slab(find_device(0), 0, WIDTH);
    anydsl_event_t start = anydsl_create_event(s.stream), end = anydsl_create_event(s.stream);
    step(&s, 0); // A driver may compile at the first launch.
    anydsl_record_event(s.stream, start);
    for (int t = 1; t < STEPS; t++)
        step(&s, t);
    anydsl_record_event(s.stream, end);
    anydsl_sync_event(s.stream, end);
    double us = (double)anydsl_query_us_event(s.stream, start, end);
    printf("%.0f us a step\n", us / (STEPS - 1));

    anydsl_destroy_event(s.stream, start);
    anydsl_destroy_event(s.stream, end);
    close_slab(&s);
    return check(STEPS);
}
