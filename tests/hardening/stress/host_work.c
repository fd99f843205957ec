// Actions whose work runs on the host: callbacks, packed calls, failures, loops and graphs.
#include "hardening/stress/load.h"

#include <semaphore.h>

struct hold {
    sem_t opened;
};

static void stand(void *user)
{
    struct hold *hold = user;
    while (sem_wait(&hold->opened) != 0)
        continue;
    free(hold);
}

struct hold *hold_stream(int32_t stream)
{
    struct hold *hold = malloc(sizeof *hold);
    expect(hold && sem_init(&hold->opened, 0, 0) == 0);
    expect_ok(anydsl_enqueue_callback(stream, stand, hold));
    return hold;
}

void let_go(struct hold *hold)
{
    sem_post(&hold->opened);
}

// ---- Callbacks and packed calls -----------------------------------------------------------------

struct inspection {
    struct load *load;
    int32_t stream;
    uint32_t items[ITEMS], expected[ITEMS];
};

static void inspect_items(void *user, int32_t begin, int32_t end)
{
    const struct inspection *inspection = user;
    for (int32_t i = begin; i < end; i++)
        expect(inspection->items[i] == inspection->expected[i]);
    anydsl_aligned_free(anydsl_alloc(ANYDSL_HOST, end - begin));
    anydsl_synchronize(inspection->stream);
    const anydsl_status_t status = take_error();
    expect(status == ANYDSL_INVALID_ARGUMENT || status == ANYDSL_INVALID_HANDLE);
}

static void inspect(void *user)
{
    struct inspection *inspection = user;
    anydsl_parallel_for(0, 0, ITEMS, inspection, (void *)inspect_items);
    atomic_fetch_sub_explicit(&inspection->load->callbacks_owed, 1, memory_order_relaxed);
    free(inspection);
}

void call_back(struct actor *actor, struct lane *lane)
{
    struct inspection *inspection = calloc(1, sizeof *inspection);
    expect(inspection);
    inspection->load = actor->load;
    inspection->stream = lane->stream;
    memcpy(inspection->expected, lane->expected, BUFFER_BYTES);
    anydsl_copy_async(lane->stream, lane->buffer, 0, ANYDSL_HOST, inspection->items, 0,
                      BUFFER_BYTES);
    atomic_fetch_add_explicit(&actor->load->callbacks_owed, 1, memory_order_relaxed);
    expect_ok(anydsl_enqueue_callback(lane->stream, inspect, inspection));
}

/// The context is a diary, to which each hook and function adds a letter.
static int32_t note(void *diary, char letter)
{
    *strchr(diary, '\0') = letter;
    return 0;
}

static int32_t note_activate(void *diary)
{
    return note(diary, '<');
}

static int32_t note_open(void *diary)
{
    return note(diary, '(');
}

static int32_t note_close(void *diary)
{
    return note(diary, ')');
}

static int32_t note_deactivate(void *diary)
{
    return note(diary, '>');
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is given.
static int32_t add_length(anydsl_value_t *args, int32_t *codes, int32_t n, anydsl_value_t *ret,
                          int32_t *ret_code, void *diary)
{
    expect(n == 2 && codes[1] == ANYDSL_PACKED_STRING);
    ret->i = args[0].i + (int64_t)strlen(args[1].s);
    *ret_code = ANYDSL_PACKED_INT;
    return note(diary, 'f');
}

void call_packed(struct actor *actor, struct lane *lane)
{
    expect_ok(anydsl_register_kernel("load", "add_length", (anydsl_kernel_t)(void *)add_length));
    char diary[sizeof "<(f)>"] = "";
    const anydsl_context_t context = {diary,      note_activate,   note_open,
                                      note_close, note_deactivate, NULL};
    const anydsl_value_t args[] = {{.i = pick(actor, UINT32_MAX)}, {.s = "four"}};
    const int32_t codes[] = {ANYDSL_PACKED_INT, ANYDSL_PACKED_STRING};
    anydsl_value_t result = {0};
    int32_t stream = 0;
    expect_ok(anydsl_create_stream(lane->dev, &stream));
    order_after(stream, lane->stream);
    expect_ok(anydsl_begin_context(stream, &context));
    expect_ok(anydsl_call_packed(stream, "load", "add_length", args, codes, 2, &result, NULL));
    const bool ends = pick(actor, 4) != 0;
    if (ends) {
        expect_ok(anydsl_end_context(stream));
        anydsl_synchronize(stream);
    }
    expect_ok(anydsl_destroy_stream(stream));
    if (!ends)
        synchronize_device(lane->dev);
    expect(result.i == args[0].i + 4 && strcmp(diary, "<(f)>") == 0);
}

static int32_t refuse(void *const *args, const anydsl_block_t *block)
{
    (void)args;
    return block->id[0] == 1 ? FAILING_RESULT : 0;
}

/// The hold keeps another thread's wait for the device from ending the failure before the record.
void fail_a_stream(struct actor *actor, struct lane *lane)
{
    (void)lane;
    expect_ok(anydsl_register_kernel("load", "refuse", refuse));
    struct lane doomed;
    lane_open(actor, &doomed, ANYDSL_HOST);
    int32_t stream = 0;
    expect_ok(anydsl_create_stream(ANYDSL_HOST, &stream));
    struct call call;
    call_init(&call, "load", "refuse");
    struct hold *hold = hold_stream(stream);
    expect_ok(anydsl_enqueue_launch(stream, &call.launch));
    launch_affine(stream, doomed.buffer, 0, 0);
    const anydsl_event_t event = new_record(stream);
    let_go(hold);
    expect(anydsl_wait_event(event, UINT64_MAX) == ANYDSL_KERNEL_FAILED);
    anydsl_destroy_event(stream, event);

    lane_prepare(actor, &doomed, &call);
    expect_ok(anydsl_enqueue_launch(stream, &call.launch));
    lane_apply(&doomed, &call);
    anydsl_synchronize(stream);
    expect_ok(anydsl_destroy_stream(stream));
    verify(actor, &doomed);
    lane_close(&doomed);
}

// ---- Loops, spawned functions and graphs --------------------------------------------------------

enum { MAX_ROWS = 32, COLUMNS = 64, MAX_TASKS = 24 };

static void mark_cells(void *row, int32_t begin, int32_t end)
{
    for (int32_t i = begin; i < end; i++)
        ((uint8_t *)row)[i]++;
}

static void mark_rows(void *cells, int32_t begin, int32_t end)
{
    for (size_t row = begin; row < (size_t)end; row++)
        anydsl_parallel_for(0, 0, COLUMNS, (uint8_t *)cells + row * COLUMNS, (void *)mark_cells);
}

static void mark_pair(void *cells, int32_t row, int32_t column)
{
    ((uint8_t *)cells)[row * COLUMNS + column]++;
}

void run_loop(struct actor *actor, struct lane *lane)
{
    (void)lane;
    uint8_t cells[MAX_ROWS * COLUMNS] = {0};
    const int32_t rows = (int32_t)pick(actor, MAX_ROWS), threads = (int32_t)pick(actor, 4);
    if (pick(actor, 2))
        anydsl_parallel_for(threads, 0, rows, cells, (void *)mark_rows);
    else
        anydsl_fibers_spawn(threads, rows, COLUMNS, cells, (void *)mark_pair);
    for (int32_t i = 0; i < MAX_ROWS * COLUMNS; i++)
        expect(cells[i] == (i < rows * COLUMNS));
}

static void stand_in(void *actor)
{
    launch_one(actor, pick_lane(actor));
    run_loop(actor, NULL);
    verify(actor, pick_lane(actor));
}

void run_spawned(struct actor *actor, struct lane *lane)
{
    (void)lane;
    anydsl_sync_thread(anydsl_spawn_thread(actor, (void *)stand_in));
}

struct node {
    const struct node *before[2];
    uint32_t runs;
};

static void visit(uint64_t payload)
{
    struct node *node = (struct node *)payload; // NOLINT(performance-no-int-to-ptr)
    node->runs++;
    for (int i = 0; i < 2; i++)
        expect(!node->before[i] || node->before[i]->runs == node->runs);
}

void run_graph(struct actor *actor, struct lane *lane)
{
    (void)lane;
    struct node nodes[MAX_TASKS] = {0};
    int32_t tasks[MAX_TASKS] = {0};
    const uint32_t count = 1 + pick(actor, MAX_TASKS), runs = 1 + pick(actor, 2);
    const int32_t graph = anydsl_create_graph();
    for (uint32_t i = 0; i < count; i++) {
        tasks[i] = anydsl_create_task(graph, (Closure){visit, (uintptr_t)&nodes[i]});
        for (int edge = 0; edge < 2 && i > 0; edge++) {
            const uint32_t from = pick(actor, i);
            nodes[i].before[edge] = &nodes[from];
            anydsl_create_edge(tasks[from], tasks[i]);
        }
    }
    for (uint32_t run = 0; run < runs; run++)
        anydsl_execute_graph(graph, tasks[0]);
    anydsl_destroy_graph(graph);
    for (uint32_t i = 0; i < count; i++)
        expect(nodes[i].runs == runs);
}
