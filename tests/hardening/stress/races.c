// Actions on handles that other threads destroy meanwhile. A call either does all that it says, or
// tells that the handle is gone and does nothing. Of several destroys, exactly one succeeds.
#include "hardening/stress/load.h"

enum { DESTROY_ODDS = 5 };

static bool accepted(anydsl_status_t status)
{
    expect(status == ANYDSL_OK || status == ANYDSL_INVALID_HANDLE);
    return status == ANYDSL_OK;
}

static void count(atomic_long *counter, long change)
{
    atomic_fetch_add_explicit(counter, change, memory_order_relaxed);
}

/// True for the thread whose destroy it was, which then provides the next handle.
static bool destroyed(struct load *load, anydsl_status_t status)
{
    count(&load->handles_owed, accepted(status) ? -1 : 0);
    return status == ANYDSL_OK;
}

static struct commons *commons_of(struct load *load, int32_t dev)
{
    uint32_t index = 0;
    while (load->devices[index] != dev)
        index++;
    return &load->commons[index];
}

// ---- Making them --------------------------------------------------------------------------------

static void do_nothing(uint64_t payload)
{
    (void)payload;
}

static void pay_callback(void *load)
{
    count(&((struct load *)load)->callbacks_owed, -1);
}

static void renew_stream(struct load *load, int32_t dev)
{
    int32_t stream = 0;
    expect_ok(anydsl_create_stream(dev, &stream));
    count(&load->handles_owed, 1);
    commons_of(load, dev)->stream = stream;
}

static void renew_event(struct load *load, int32_t dev)
{
    count(&load->handles_owed, 1);
    commons_of(load, dev)->event = new_record(dev);
}

static anydsl_status_t append_addition(anydsl_sequence_t sequence, int32_t dev, void *counters,
                                       uint32_t addend)
{
    struct call call;
    call_init_affine(&call, kernel_file(dev), counters, 1, addend);
    return anydsl_append_launch(sequence, &call.launch, ANYDSL_K_PARALLEL, NULL, 0);
}

static void renew_sequence(struct load *load, int32_t dev)
{
    struct commons *commons = commons_of(load, dev);
    anydsl_sequence_t sequence = 0;
    expect_ok(anydsl_create_sequence(dev, &sequence));
    expect_ok(append_addition(sequence, dev, commons->counters, 1));
    count(&load->handles_owed, 1);
    commons->sequence = sequence;
}

static void renew_graph(struct load *load)
{
    const int32_t graph = anydsl_create_graph();
    load->root_task = anydsl_create_task(graph, (Closure){do_nothing, 0});
    count(&load->handles_owed, 1);
    load->graph = graph;
}

static void renew_spawned(struct load *load)
{
    count(&load->callbacks_owed, 1);
    count(&load->handles_owed, 1);
    load->spawned = anydsl_spawn_thread(load, (void *)pay_callback);
}

void commons_open(struct load *load)
{
    const uint32_t zeros[ITEMS] = {0};
    for (uint32_t i = 0; i < load->device_count; i++) {
        const int32_t dev = load->devices[i];
        load->commons[i].counters = anydsl_alloc(dev, BUFFER_BYTES);
        anydsl_copy(ANYDSL_HOST, zeros, 0, dev, load->commons[i].counters, 0, BUFFER_BYTES);
        renew_stream(load, dev);
        renew_event(load, dev);
        renew_sequence(load, dev);
    }
    renew_graph(load);
    renew_spawned(load);
    expect_ok(take_error());
}

void commons_close(struct load *load)
{
    for (uint32_t i = 0; i < load->device_count; i++) {
        const int32_t dev = load->devices[i];
        struct commons *commons = &load->commons[i];
        uint32_t counters[ITEMS] = {0};
        anydsl_copy(dev, commons->counters, 0, ANYDSL_HOST, counters, 0, BUFFER_BYTES);
        expect(counters[0] == commons->replays && counters[ITEMS - 1] == commons->replays);
        anydsl_release(dev, commons->counters);
        anydsl_destroy_event(dev, commons->event);
        expect(destroyed(load, take_error()));
        expect(destroyed(load, anydsl_destroy_stream(commons->stream)));
        expect(destroyed(load, anydsl_destroy_sequence(commons->sequence)));
    }
    anydsl_destroy_graph(load->graph);
    expect(destroyed(load, take_error()));
    anydsl_sync_thread(load->spawned);
    expect(destroyed(load, take_error()));
}

// ---- Racing -------------------------------------------------------------------------------------

void race_stream(struct actor *actor, struct lane *lane)
{
    struct load *load = actor->load;
    const int32_t stream = commons_of(load, lane->dev)->stream;
    if (pick(actor, DESTROY_ODDS) == 0) {
        if (destroyed(load, anydsl_destroy_stream(stream)))
            renew_stream(load, lane->dev);
        return;
    }
    if (accepted(anydsl_enqueue_callback(stream, pay_callback, load)))
        count(&load->callbacks_owed, 1);

    struct call call;
    lane_prepare(actor, lane, &call);
    const anydsl_event_t event = new_record(lane->stream);
    const bool ordered = accepted(anydsl_enqueue_wait(stream, event));
    if (accepted(anydsl_enqueue_launch(stream, &call.launch))) {
        expect(ordered);
        lane_apply(lane, &call);
    }
    if (pick(actor, 2)) {
        anydsl_synchronize(stream);
    } else {
        anydsl_record_event(stream, event);
        expect_ok(anydsl_enqueue_wait(lane->stream, event));
    }
    if (!accepted(take_error()))
        synchronize_device(lane->dev);
    anydsl_destroy_event(stream, event);
}

void race_event(struct actor *actor, struct lane *lane)
{
    struct load *load = actor->load;
    const int32_t dev = pick_device(actor);
    const struct commons *commons = commons_of(load, dev);
    const anydsl_event_t event = commons->event;
    if (pick(actor, DESTROY_ODDS) == 0) {
        anydsl_destroy_event(dev, event);
        if (destroyed(load, take_error()))
            renew_event(load, dev);
        return;
    }
    anydsl_record_event(commons->stream, event);
    accepted(take_error());
    accepted(anydsl_enqueue_wait(lane->stream, event));
    if (pick(actor, 4) == 0)
        accepted(anydsl_wait_event(event, UINT64_MAX));
    anydsl_check_event(dev, event);
    accepted(take_error());
    anydsl_query_ns_event(dev, event, commons_of(load, lane->dev)->event);
    accepted(take_error());
}

void race_sequence(struct actor *actor, struct lane *lane)
{
    struct commons *commons = commons_of(actor->load, lane->dev);
    const anydsl_sequence_t sequence = commons->sequence;
    const uint32_t way = pick(actor, DESTROY_ODDS);
    if (way == 0) {
        if (destroyed(actor->load, anydsl_destroy_sequence(sequence)))
            renew_sequence(actor->load, lane->dev);
    } else if (way == 1) {
        accepted(append_addition(sequence, lane->dev, commons->counters, 0));
    } else if (accepted(anydsl_enqueue_sequence(lane->dev, sequence))) {
        atomic_fetch_add_explicit(&commons->replays, 1, memory_order_relaxed);
    }
}

void race_graph(struct actor *actor, struct lane *lane)
{
    (void)lane;
    struct load *load = actor->load;
    const int32_t graph = load->graph, root = load->root_task;
    if (pick(actor, DESTROY_ODDS) == 0) {
        anydsl_destroy_graph(graph);
        if (destroyed(load, take_error()))
            renew_graph(load);
        return;
    }
    // A root of the next graph is read only once this graph is gone.
    const int32_t task = anydsl_create_task(graph, (Closure){do_nothing, 0});
    if (accepted(take_error()))
        anydsl_create_edge(root, task);
    accepted(take_error());
    anydsl_execute_graph(graph, root);
    accepted(take_error());
}

void race_spawned(struct actor *actor, struct lane *lane)
{
    (void)lane;
    anydsl_sync_thread(actor->load->spawned);
    if (destroyed(actor->load, take_error()))
        renew_spawned(actor->load);
}

static void release_lane(void *user)
{
    const struct lane *lane = user;
    anydsl_release(lane->dev, lane->buffer);
    expect_ok(take_error());
}

/// The keeper stands for other work that may use the buffer. Without it, a late call could find
/// the address in use again, which no runtime can tell from a proper call.
void race_release(struct actor *actor, struct lane *lane)
{
    struct lane victim;
    int32_t keeper = 0;
    lane_open(actor, &victim, pick_device(actor));
    expect_ok(anydsl_create_stream(ANYDSL_HOST, &keeper));
    struct hold *hold = hold_stream(keeper);
    const bool blocks = pick(actor, 2);
    const int32_t releaser = anydsl_spawn_thread(&victim, (void *)release_lane);
    for (int tries = 0; tries < 4; tries++) {
        struct call call;
        lane_prepare(actor, &victim, &call);
        const anydsl_status_t launched = anydsl_enqueue_launch(victim.stream, &call.launch);
        if (launched == ANYDSL_OK)
            lane_apply(&victim, &call);
        (blocks ? anydsl_copy : anydsl_copy_async)(victim.stream, victim.buffer, 0, lane->stream,
                                                   lane->buffer, 0, BUFFER_BYTES);
        const anydsl_status_t copied = take_error();
        if (copied != ANYDSL_OK) {
            expect(copied == ANYDSL_INVALID_ARGUMENT && strstr(anydsl_last_error(), "released"));
            break;
        }
        expect_ok(launched);
        memcpy(lane->expected, victim.expected, BUFFER_BYTES);
        order_after(victim.stream, lane->stream);
        order_after(lane->stream, victim.stream);
    }
    anydsl_sync_thread(releaser);
    let_go(hold);
    expect_ok(anydsl_destroy_stream(keeper));
    victim.buffer = NULL;
    lane_close(&victim);
}
