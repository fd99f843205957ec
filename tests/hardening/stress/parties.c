#include "hardening/stress/parties.h"

struct party parties[MAX_PARTIES];

void party_note(struct party *party, anydsl_status_t status)
{
    party->status = status;
    party->names_deadlock = status != ANYDSL_OK && strstr(anydsl_last_error(), "would deadlock");
}

void wait_for_awaited(struct party *party)
{
    const struct party *awaited = party->awaited;
    char bytes[2] = {0};
    if (!awaited)
        return;
    if (awaited->place == IN_SPAWN)
        anydsl_sync_thread(awaited->id);
    else if (party->way == BY_SYNCHRONIZE)
        anydsl_synchronize(awaited->id);
    else if (party->way == BY_COPY)
        anydsl_copy(awaited->id, bytes, 0, awaited->id, bytes, 1, 1);
    const bool by_event = awaited->place != IN_SPAWN && party->way == BY_EVENT;
    party_note(party, by_event ? anydsl_wait_event(awaited->end, UINT64_MAX) : take_error());
}

void party_act(void *user)
{
    struct party *party = user;
    sem_wait(&party->go);
    party->deed(party);
    sem_post(&party->done);
}

static int32_t act_in_kernel(void *const *args, const anydsl_block_t *block)
{
    (void)block;
    party_act(*(void **)args[0]);
    return 0;
}

struct loop {
    struct party *party;
    pthread_t owner;
    pthread_barrier_t meeting;
};

static void act_on_worker(void *user, int32_t lower, int32_t upper)
{
    (void)lower, (void)upper;
    struct loop *loop = user;
    pthread_barrier_wait(&loop->meeting);
    if (!pthread_equal(pthread_self(), loop->owner))
        party_act(loop->party);
}

static void act_in_loop(void *party)
{
    struct loop loop = {.party = party, .owner = pthread_self()};
    pthread_barrier_init(&loop.meeting, NULL, 2);
    anydsl_parallel_for(2, 0, 2, &loop, (void *)act_on_worker);
    pthread_barrier_destroy(&loop.meeting);
}

struct party *party_init(int index)
{
    struct party *party = &parties[index];
    *party = (struct party){.deed = wait_for_awaited};
    sem_init(&party->go, 0, 0);
    sem_init(&party->done, 0, 0);
    return party;
}

struct party *party_start_on(int32_t device, int index, enum place place)
{
    struct party *party = party_init(index);
    party->place = place;
    if (place == IN_SPAWN) {
        party->id = anydsl_spawn_thread(party, (void *)party_act);
        return party;
    }
    party->id = new_stream(device);
    if (place == IN_KERNEL) {
        struct call call;
        call_init_single(&call, "cycles", "act");
        call_add_value(&call, &party, sizeof(void *));
        assert_ok(anydsl_enqueue_launch(party->id, &call.launch));
    } else {
        assert_ok(
            anydsl_enqueue_callback(party->id, place == IN_LOOP ? act_in_loop : party_act, party));
    }
    party->end = new_record(party->id);
    return party;
}

struct party *party_start(int index, enum place place)
{
    return party_start_on(ANYDSL_HOST, index, place);
}

void parties_prepare(void)
{
    setenv("ANYDSL_NUM_THREADS", "16", 1); // A worker for each party in a loop.
    capture_errors();
    assert_ok(anydsl_register_kernel("cycles", "act", act_in_kernel));
}

void let_block(struct party *party)
{
    sem_post(&party->go);
    sleep_ms(2);
}

int count_refusals(int count)
{
    int refusals = 0;
    for (int i = 0; i < count; i++)
        sem_post(&parties[i].go);
    for (int i = 0; i < count; i++) {
        sem_wait(&parties[i].done);
        if (parties[i].status != ANYDSL_OK) {
            ck_assert_int_eq(parties[i].status, ANYDSL_INVALID_ARGUMENT);
            ck_assert(parties[i].names_deadlock);
            refusals++;
        }
    }
    return refusals;
}

void parties_finish(int count)
{
    for (int i = 0; i < count; i++) {
        bool is_synced = false;
        for (int j = 0; j < count; j++)
            is_synced |= parties[j].awaited == &parties[i] && parties[j].status == ANYDSL_OK;
        if (parties[i].place != IN_SPAWN) {
            anydsl_synchronize(parties[i].id);
            assert_ok(anydsl_destroy_stream(parties[i].id));
        } else if (!is_synced) {
            anydsl_sync_thread(parties[i].id);
        }
    }
    assert_ok(take_error());
}
