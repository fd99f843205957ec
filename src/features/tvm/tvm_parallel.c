#include "features/tvm/tvm_parallel.h"

#include "features/tvm/tvm_error.h"
#include "os/mutex.h"
#include "sched/parallel.h"
#include "sched/spawn.h"
#include "sched/waiter.h"

struct team {
    struct tvm_group group;
    tvm_task task;
    void *data;
    struct tvm_call *call;
    struct waiter *waiter;
    _Atomic int64_t started;

    struct mutex lock; // Guards the rest.
    struct condition changed;
    int result; // Of the first failure.
    int32_t waiting, finished;
    uint64_t barriers_passed;
    int32_t *helpers; // Not NULL once a barrier has been reached.
    int32_t helper_count;
};

/// Needs the lock. A task that has finished counts as having reached every barrier.
static void open_if_complete(struct team *team)
{
    if (team->waiting + team->finished == team->group.task_count) {
        team->waiting = 0;
        team->barriers_passed++;
        condition_wake_all(&team->changed);
    }
}

/// Needs the lock.
static void note_result(struct team *team, int result)
{
    if (result != 0 && team->result == 0) {
        team->result = result;
        condition_wake_all(&team->changed);
    }
}

static void run_tasks(void *context)
{
    struct team *team = context;
    struct tvm_call *outer = tvm_current_call;
    struct waiter *own_waiter = thread_waiter;
    tvm_current_call = team->call;
    thread_waiter = team->waiter;
    for (int64_t id = team->started++; id < team->group.task_count; id = team->started++) {
        int result = team->task((int)id, &team->group, team->data);
        mutex_lock(&team->lock);
        note_result(team, result);
        team->finished++;
        open_if_complete(team);
        mutex_unlock(&team->lock);
    }
    tvm_current_call = outer;
    thread_waiter = own_waiter;
}

static void join_team(void *team, uint64_t begin, uint64_t end)
{
    (void)begin, (void)end;
    run_tasks(team);
}

int tvm_parallel_launch(tvm_task task, void *data, int task_count)
{
    struct team team = {
        .group = {&team, task_count > 0 ? task_count : (int32_t)parallel_thread_count()},
        .task = task,
        .data = data,
        .call = tvm_current_call,
        .waiter = thread_waiter,
    };
    const uint64_t count = (uint64_t)team.group.task_count;
    if (parallel_nest(0, count, join_team, &team, (const void *)task) != ANYDSL_OK)
        team.result = tvm_raise_own();
    for (int32_t i = 0; i < team.helper_count; i++)
        spawn_sync(team.helpers[i]);
    free(team.helpers);
    return team.result;
}

/// Needs the lock.
static anydsl_status_t spawn_helpers(struct team *team)
{
    const int32_t count = team->group.task_count;
    team->helpers = calloc((size_t)count, sizeof *team->helpers);
    if (!team->helpers)
        return fail_memory();
    for (int64_t id = team->started; id < count; id++) {
        TRY(spawn_start(run_tasks, team, &team->helpers[team->helper_count]));
        team->helper_count++;
    }
    return ANYDSL_OK;
}

int tvm_parallel_barrier(int task_id, struct tvm_group *group)
{
    (void)task_id;
    struct team *team = group->team;
    mutex_lock(&team->lock);
    if (!team->helpers && team->result == 0 && spawn_helpers(team) != ANYDSL_OK)
        note_result(team, tvm_raise_own());
    const uint64_t passed = team->barriers_passed;
    team->waiting++;
    open_if_complete(team);
    while (team->barriers_passed == passed && team->result == 0)
        condition_wait(&team->changed, &team->lock);
    if (team->barriers_passed == passed)
        team->waiting--;
    const int result = team->result;
    mutex_unlock(&team->lock);
    return result;
}
