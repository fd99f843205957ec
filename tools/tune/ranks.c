#include "tune/ranks.h"

#include "files.h"
#include "os/library.h"
#include "tune/fingerprint.h"

#include <inttypes.h>

/// An empty one dismisses the rank.
struct share {
    uint32_t count;
    configuration_t reference;
    double best_ms;
    configuration_t configurations[MAX_JOBS];
};

struct results {
    size_t count;
    struct reply items[MAX_JOBS];
};

/// The number of ranks that the launcher says it has started: 1 without one, and 0 if it is silent.
static long announced_ranks(void)
{
    const char *size = getenv("OMPI_COMM_WORLD_SIZE");
    if (!size)
        size = getenv("PMI_SIZE");
    return size ? strtol(size, NULL, 10) : !getenv("PMIX_RANK");
}

struct ranks ranks_join(void)
{
    struct ranks ranks = {.count = 1, .local_count = 1};
    const long announced = announced_ranks();
    if (announced == 1)
        return ranks;
    const char *library = os_library_at(os_library_symbol(NULL, "anydsl_info"));
    if (!library)
        die("cannot find the folder of the runtime library");
    char *path = path_beside(library, MPI_MODULE_FILE);
    // Global, for the plugins of MPI itself.
    void *module = os_library_open(path, LIBRARY_GLOBAL);
    ranks.mpi = module ? os_library_symbol(module, MPI_MODULE_SYMBOL) : NULL;
    if (!ranks.mpi)
        die("a search under mpirun needs a build with MPI: %s", os_library_error());
    free(path);
    ranks.mpi->join(&ranks.rank, &ranks.count, &ranks.local_rank, &ranks.local_count);
    if (ranks.count < announced)
        die("this mpirun belongs to another MPI than the one that anydsl was built with");
    return ranks;
}

void ranks_agree(const struct ranks *ranks, const char *device_name, const json_t *fingerprint)
{
    char own[2 * MESSAGE_BYTES] = "";
    char *text = json_dumps(fingerprint, 0);
    snprintf(own, sizeof own, "the device '%s', and a source and data with the hash %016" PRIx64,
             device_name, fingerprint_text(text, 0));
    free(text);
    if (ranks->rank != 0)
        ranks->mpi->send(0, own, sizeof own);
    for (int rank = 1; ranks->rank == 0 && rank < ranks->count; rank++) {
        char other[sizeof own];
        ranks->mpi->receive(rank, other, sizeof other);
        if (strcmp(own, other) != 0)
            die("times would not be comparable: rank 0 has %s, but rank %d has %s", own, rank,
                other);
    }
}

static struct share deal(const struct ranks *ranks, int rank, const struct workers *workers,
                         const configuration_t *configurations, size_t count)
{
    struct share share = {.reference = workers->reference, .best_ms = workers->best_ms};
    for (size_t i = (size_t)rank; i < count; i += (size_t)ranks->count)
        share.configurations[share.count++] = configurations[i];
    return share;
}

void ranks_measure(struct ranks *ranks, struct workers *workers,
                   const configuration_t *configurations, size_t count,
                   void (*take)(void *user, const struct reply *result), void *user)
{
    const int busy = count < (size_t)ranks->count ? (int)count : ranks->count;
    for (int rank = 1; rank < busy; rank++) {
        const struct share share = deal(ranks, rank, workers, configurations, count);
        ranks->mpi->send(rank, &share, sizeof share);
    }
    const struct share own = deal(ranks, 0, workers, configurations, count);
    workers_measure(workers, own.configurations, own.count, take, user);
    for (int rank = 1; rank < busy; rank++) {
        struct results *results = allocate(1, sizeof *results);
        ranks->mpi->receive(rank, results, sizeof *results);
        for (size_t i = 0; i < results->count; i++)
            take(user, &results->items[i]);
        ranks->were_interrupted |=
            results->count < deal(ranks, rank, workers, configurations, count).count;
        free(results);
    }
}

static void collect(void *user, const struct reply *result)
{
    struct results *results = user;
    results->items[results->count++] = *result;
}

void ranks_serve(const struct ranks *ranks, struct workers *workers)
{
    struct results *results = allocate(1, sizeof *results);
    for (;;) {
        struct share share;
        ranks->mpi->receive(0, &share, sizeof share);
        if (share.count == 0 || !workers)
            break;
        results->count = 0;
        workers->reference = share.reference;
        workers->best_ms = share.best_ms;
        workers_measure(workers, share.configurations, share.count, collect, results);
        ranks->mpi->send(0, results,
                         offsetof(struct results, items) + results->count * sizeof(struct reply));
    }
    free(results);
}

void ranks_leave(const struct ranks *ranks)
{
    for (int rank = 1; ranks->rank == 0 && rank < ranks->count; rank++)
        ranks->mpi->send(rank, &(struct share){0}, sizeof(struct share));
    if (ranks->mpi)
        ranks->mpi->leave();
}
