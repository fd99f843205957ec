#include "api/report.h"
#include "features/sequence/capture.h"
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
    const anydsl_status_t status =
        sequence_append(sequence, launch, (struct accesses){order, accesses, num_accesses}, &dev);
    return report_status(__func__, dev, status);
}

anydsl_status_t anydsl_begin_capture(int32_t stream, anydsl_sequence_t sequence)
{
    return report_status(__func__, stream, capture_begin(stream, sequence));
}

anydsl_status_t anydsl_end_capture(int32_t stream)
{
    return report_status(__func__, stream, capture_end(stream));
}

static anydsl_status_t set_argument(const char *call, anydsl_sequence_t sequence, uint32_t launch,
                                    uint32_t arg, const void *value, const uint32_t *size,
                                    const uint8_t *kind)
{
    int64_t dev = NO_DEVICE;
    const anydsl_args_t update = {(void *[]){(void *)value}, size, .kinds = kind, .count = 1};
    const anydsl_status_t status =
        value ? sequence_set_argument(sequence, launch, arg, &update, &dev) : fail_null("value");
    return report_status(call, dev, status);
}

anydsl_status_t anydsl_set_sequence_argument(anydsl_sequence_t sequence, uint32_t launch,
                                             uint32_t arg, const void *value)
{
    return set_argument(__func__, sequence, launch, arg, value, NULL, NULL);
}

anydsl_status_t anydsl_set_typed_sequence_argument(anydsl_sequence_t sequence, uint32_t launch,
                                                   uint32_t arg, const void *value, uint32_t size,
                                                   uint8_t kind)
{
    return set_argument(__func__, sequence, launch, arg, value, &size, &kind);
}

anydsl_status_t anydsl_set_sequence_accesses(anydsl_sequence_t sequence, uint32_t launch,
                                             anydsl_loop_order_t order,
                                             const anydsl_access_t *accesses, uint32_t num_accesses)
{
    int64_t dev = NO_DEVICE;
    const anydsl_status_t status = sequence_set_accesses(
        sequence, launch, (struct accesses){order, accesses, num_accesses}, &dev);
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

anydsl_status_t anydsl_get_fusion_times(anydsl_sequence_t sequence, uint32_t launch,
                                        uint64_t *fused_ns, uint64_t *unfused_ns)
{
    int64_t dev = NO_DEVICE;
    const anydsl_status_t status =
        fused_ns && unfused_ns ? sequence_get_times(sequence, launch, fused_ns, unfused_ns, &dev)
                               : fail_null(fused_ns ? "unfused_ns" : "fused_ns");
    return report_status(__func__, dev, status);
}
