// Smooths a field whose rows are shared out among a ring of MPI ranks. In each step, one stream
// computes the inner rows while another trades the outermost with the neighbours.
//
//     anydsl trace -o halo.json -- mpirun -n 2 ./halo
#include <anydsl_runtime.h>

#include <mpi.h>
#include <stdio.h>

enum { WIDTH = 1024, ROWS = 256, STEPS = 8, BLOCK_ITEMS = 64 };
#define ROW_BYTES ((int64_t)sizeof(uint32_t) * WIDTH)

static const char *const kernel_files[] = {
    [ANYDSL_HOST] = "smooth.c", [ANYDSL_CUDA] = "smooth.cu", [ANYDSL_OPENCL] = "smooth.cl"};

/// A rank's part of the work.
struct slab {
    int rank, ranks;
    int32_t platform, index, device, compute, transfer;
    anydsl_event_t stepped, downloaded, uploaded;
    void *field, *next, *halo;
    uint32_t *sent, *received; // Pinned, and like `halo` two rows: the upper, then the lower.
};

static void must(anydsl_status_t status)
{
    if (status != ANYDSL_OK) {
        fprintf(stderr, "%s\n", anydsl_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

/// The ranks of a node take its devices in turn.
static void choose_device(struct slab *slab, int local_rank)
{
    slab->platform = anydsl_device_count(ANYDSL_CUDA) > 0     ? ANYDSL_CUDA
                     : anydsl_device_count(ANYDSL_OPENCL) > 0 ? ANYDSL_OPENCL
                                                              : ANYDSL_HOST;
    slab->index = local_rank % anydsl_device_count(slab->platform);
    slab->device = ANYDSL_DEVICE(slab->platform, slab->index);
}

static void open_slab(struct slab *slab)
{
    must(anydsl_create_stream(slab->device, &slab->compute));
    must(anydsl_create_stream(slab->device, &slab->transfer));
    slab->stepped = anydsl_create_event(slab->device);
    slab->downloaded = anydsl_create_event(slab->device);
    slab->uploaded = anydsl_create_event(slab->device);
    slab->field = anydsl_alloc(slab->device, ROWS * ROW_BYTES);
    slab->next = anydsl_alloc(slab->device, ROWS * ROW_BYTES);
    slab->halo = anydsl_alloc(slab->device, 2 * ROW_BYTES);
    slab->sent = anydsl_alloc_host(slab->device, 2 * ROW_BYTES);
    slab->received = anydsl_alloc_host(slab->device, 2 * ROW_BYTES);
}

static void close_slab(const struct slab *slab)
{
    anydsl_release_host(slab->device, slab->received);
    anydsl_release_host(slab->device, slab->sent);
    anydsl_release(slab->device, slab->halo);
    anydsl_release(slab->device, slab->next);
    anydsl_release(slab->device, slab->field);
    anydsl_destroy_event(slab->device, slab->uploaded);
    anydsl_destroy_event(slab->device, slab->downloaded);
    anydsl_destroy_event(slab->device, slab->stepped);
    must(anydsl_destroy_stream(slab->transfer));
    must(anydsl_destroy_stream(slab->compute));
}

/// The first rank of a node compiles into the kernel cache, where the others then find the binary.
static void build_once(const struct slab *slab, MPI_Comm node, int local_rank)
{
    if (local_rank == 0) {
        anydsl_artifact_t *artifact = NULL;
        must(anydsl_compile_fragment(slab->device, kernel_files[slab->platform], NULL, &artifact));
        free(artifact);
    }
    MPI_Barrier(node);
}

static void smooth_rows(struct slab *slab, void *halo, uint32_t first, uint32_t count)
{
    uint32_t rows = ROWS;
    anydsl_launch_t launch = {
        .file = kernel_files[slab->platform],
        .name = "smooth",
        .grid = {WIDTH, count, 1},
        .block = {BLOCK_ITEMS, 1, 1},
        .args.count = 5,
        .args.data = (void *[]){&slab->field, &halo, &slab->next, &first, &rows},
        .args.sizes =
            (uint32_t[]){sizeof halo, sizeof halo, sizeof halo, sizeof first, sizeof rows},
        .args.kinds = (uint8_t[]){ANYDSL_ARG_POINTER, ANYDSL_ARG_POINTER, ANYDSL_ARG_POINTER,
                                  ANYDSL_ARG_VALUE, ANYDSL_ARG_VALUE},
    };
    must(anydsl_enqueue_launch(slab->compute, &launch));
}

static void trade_rows(const struct slab *slab)
{
    const int up = (slab->rank + slab->ranks - 1) % slab->ranks;
    const int down = (slab->rank + 1) % slab->ranks;
    MPI_Sendrecv(slab->sent, WIDTH, MPI_UINT32_T, up, 0, slab->received + WIDTH, WIDTH,
                 MPI_UINT32_T, down, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(slab->sent + WIDTH, WIDTH, MPI_UINT32_T, down, 0, slab->received, WIDTH,
                 MPI_UINT32_T, up, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void step(struct slab *slab)
{
    const int32_t transfer = slab->transfer;
    anydsl_record_event(slab->compute, slab->stepped);
    must(anydsl_enqueue_wait(transfer, slab->stepped));
    anydsl_copy_async(transfer, slab->field, 0, transfer, slab->sent, 0, ROW_BYTES);
    anydsl_copy_async(transfer, slab->field, (ROWS - 1) * ROW_BYTES, transfer, slab->sent,
                      ROW_BYTES, ROW_BYTES);
    anydsl_record_event(transfer, slab->downloaded);

    // The inner rows need no halo, so the device works on them during the exchange.
    smooth_rows(slab, NULL, 1, ROWS - 2);

    anydsl_sync_event(transfer, slab->downloaded);
    trade_rows(slab);
    anydsl_copy_async(transfer, slab->received, 0, transfer, slab->halo, 0, 2 * ROW_BYTES);
    anydsl_record_event(transfer, slab->uploaded);

    must(anydsl_enqueue_wait(slab->compute, slab->uploaded));
    smooth_rows(slab, slab->halo, 0, 1);
    smooth_rows(slab, slab->halo, ROWS - 1, 1);

    void *old = slab->field;
    slab->field = slab->next;
    slab->next = old;
}

/// Noise, for a row of this rank or one beyond it. Four values add up without overflow.
static uint32_t first_value(const struct slab *slab, int row, int x)
{
    const int all_rows = slab->ranks * ROWS;
    const uint32_t at = (uint32_t)((slab->rank * ROWS + row + all_rows) % all_rows * WIDTH + x);
    return at * at * 2654435761U >> 2;
}

/// Computes a column alone. What is missing at its ends spreads by one row in each step.
static bool column_is_right(const struct slab *slab, const uint32_t *field, int x)
{
    enum { LENGTH = ROWS + 2 * STEPS };
    uint32_t column[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        column[i] = first_value(slab, i - STEPS, x);
    for (int done = 0; done < STEPS; done++) {
        uint32_t above = column[0];
        for (int i = 1; i < LENGTH - 1; i++) {
            const uint32_t own = column[i];
            column[i] = (above + 2 * own + column[i + 1]) / 4;
            above = own;
        }
    }
    for (int row = 0; row < ROWS; row++)
        if (field[row * WIDTH + x] != column[STEPS + row])
            return false;
    return true;
}

static bool solve_and_check(struct slab *slab)
{
    static uint32_t field[ROWS * WIDTH];
    for (int at = 0; at < ROWS * WIDTH; at++)
        field[at] = first_value(slab, at / WIDTH, at % WIDTH);
    anydsl_copy(ANYDSL_HOST, field, 0, slab->compute, slab->field, 0, sizeof field);
    for (int done = 0; done < STEPS; done++)
        step(slab);
    anydsl_copy(slab->compute, slab->field, 0, ANYDSL_HOST, field, 0, sizeof field);

    bool right = true;
    for (int x = 0; x < WIDTH && right; x++)
        right = column_is_right(slab, field, x);
    return right;
}

int main(int argc, char **argv)
{
    // The runtime has threads, but only this one calls MPI.
    int thread_support = 0, local_rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
    struct slab slab = {0};
    MPI_Comm node;
    MPI_Comm_rank(MPI_COMM_WORLD, &slab.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &slab.ranks);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);

    choose_device(&slab, local_rank);
    build_once(&slab, node, local_rank);
    open_slab(&slab);
    const bool right = solve_and_check(&slab);
    close_slab(&slab);
    printf("rank %d of %d, device %d (%s): results %s\n", slab.rank, slab.ranks, slab.index,
           anydsl_device_name(slab.device), right ? "correct" : "WRONG");

    MPI_Comm_free(&node);
    MPI_Finalize();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
