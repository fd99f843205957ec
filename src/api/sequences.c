#include "api/report.h"
#include "features/sequence/sequence.h"

anydsl_status_t anydsl_create_sequence(int32_t dev, anydsl_sequence_t *out)
{
    if (out)
        *out = 0;
    return report_status(__func__, dev, out ? sequence_create(dev, out) : fail_null("out"));
}

anydsl_status_t anydsl_destroy_sequence(anydsl_sequence_t sequence)
{
    return report_status(__func__, NO_DEVICE, sequence_destroy(sequence));
}

anydsl_status_t anydsl_append_launch(anydsl_sequence_t sequence, const anydsl_launch_t *launch,
                                     anydsl_loop_order_t order, const anydsl_access_t *accesses,
                                     uint32_t num_accesses)
{
    int64_t dev = NO_DEVICE;
    anydsl_status_t status = sequence_append(sequence, launch, order, accesses, num_accesses, &dev);
    return report_status(__func__, dev, status);
}

anydsl_status_t anydsl_enqueue_sequence(int32_t dev, anydsl_sequence_t sequence)
{
    return report_status(__func__, dev, sequence_enqueue(dev, sequence));
}

anydsl_status_t anydsl_explain_sequence(anydsl_sequence_t sequence, uint32_t launch,
                                        uint32_t *group, const char **why_split)
{
    int64_t dev = NO_DEVICE;
    anydsl_status_t status = sequence_explain(sequence, launch, group, why_split, &dev);
    return report_status(__func__, dev, status);
}
