// Sharing a search between the ranks of mpirun. Rank 0 searches and deals out configurations, and
// all ranks measure. Without mpirun there is only rank 0.
#pragma once

#include "tune/mpi_module.h"
#include "tune/workers.h"

struct ranks {
    const struct mpi_module *mpi; // NULL without mpirun.
    int rank, count;
    int local_rank, local_count; // On this machine.
    bool were_interrupted;       // Another rank was.
};

struct ranks ranks_join(void);

/// On rank 0, dies unless all ranks have such a device, source and data. Every rank calls it.
void ranks_agree(const struct ranks *ranks, const char *device_name, const json_t *fingerprint);

/// As `workers_measure`, for up to `MAX_JOBS` configurations for each rank.
void ranks_measure(struct ranks *ranks, struct workers *workers,
                   const configuration_t *configurations, size_t count,
                   void (*take)(void *user, const struct reply *result), void *user);

/// What the other ranks do, until rank 0 leaves. `workers` is NULL if there is nothing to measure.
void ranks_serve(const struct ranks *ranks, struct workers *workers);

void ranks_leave(const struct ranks *ranks);
