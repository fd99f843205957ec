// MPI is in a module that only a search under mpirun loads, so the command starts without it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MPI_MODULE_FILE "anydsl-mpi.so"
#define MPI_MODULE_SYMBOL "anydsl_mpi_module"

/// A failure of MPI ends all ranks.
struct mpi_module {
    /// `local_rank` and `local_count` are among the ranks on the same machine.
    void (*join)(int *rank, int *count, int *local_rank, int *local_count);
    void (*send)(int to, const void *data, size_t size);
    /// Sleeps while it waits, so that it disturbs no measurement.
    void (*receive)(int from, void *data, size_t capacity);
    void (*leave)(void);
};
