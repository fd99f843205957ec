#include "tune/mpi_module.h"

#include <mpi.h>
#include <time.h>

enum { TAG = 0, NAP_NS = 2000000 };

static void join(int *rank, int *count, int *local_rank, int *local_count)
{
    MPI_Comm machine;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, count);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, *rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, local_rank);
    MPI_Comm_size(machine, local_count);
    MPI_Comm_free(&machine);
}

static void nap_until_done(MPI_Request request)
{
    int is_done = 0;
    while (MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

static void send(int to, const void *data, size_t size)
{
    MPI_Request request;
    MPI_Isend(data, (int)size, MPI_BYTE, to, TAG, MPI_COMM_WORLD, &request);
    nap_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive(int from, void *data, size_t capacity)
{
    MPI_Request request;
    MPI_Irecv(data, (int)capacity, MPI_BYTE, from, TAG, MPI_COMM_WORLD, &request);
    nap_until_done(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void leave(void)
{
    MPI_Finalize();
}

const struct mpi_module anydsl_mpi_module = {join, send, receive, leave};
