#include "core/stream/runner.h"

#include "base/diagnostic.h"
#include "base/hooks.h"
#include "os/clock.h"
#include "os/thread.h"

atomic_bool observers_are_on;

void runner_init(struct runner *runner, struct device *device, struct queue *queue,
                 struct mark_pool *marks, struct failures *failures, struct observer *observer)
{
    *runner = (struct runner){.device = device,
                              .queue = queue,
                              .marks = marks,
                              .failures = failures,
                              .observer = observer};
}

void runner_reset(struct runner *runner)
{
    runner->is_blocked = false;
    runner->context = NULL;
}

bool runner_is_blocked(const struct runner *runner)
{
    return runner->is_blocked;
}

static void set_blocked(struct runner *runner, bool is_blocked)
{
    atomic_store_explicit(&runner->is_blocked, is_blocked, memory_order_relaxed);
}

static bool driver_can_wait_for(const struct runner *runner, const struct mark *mark)
{
    // Drivers count a mark that they have not been given yet as complete.
    return mark_device(mark) == runner->device && mark_state(mark) == MARK_ISSUED;
}

static bool has_mirrored_memory(const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->count; i++)
        if (launch->arguments[i].memory && launch->arguments[i].memory->is_mirrored)
            return true;
    return false;
}

bool runner_can_run_now(const struct runner *runner, const struct command *command)
{
    const struct device *device = runner->device;
    if (device->platform->is_synchronous)
        return (command->kind == COMMAND_MARK || command->kind == COMMAND_RANGE) &&
               queue_passed(runner->queue) == command->ticket - 1;
    switch (command->kind) {
    case COMMAND_LAUNCH:
        // With mirrors it blocks, but runs now if the user's own commands could overtake it.
        return !device->info->mirrors_memory || !has_mirrored_memory(&command->launch) ||
               queue_has_foreign_work(runner->queue);
    case COMMAND_GRAPH:
        // Its launches could not be timed, skipped or checked one by one.
        return !observer_if_on(runner->observer) && !failures_skip_work(runner->failures) &&
               spoiled_count == 0;
    case COMMAND_WAIT:
        return driver_can_wait_for(runner, command->mark) || mark_state(command->mark) == MARK_DONE;
    case COMMAND_COPY:
    case COMMAND_MARK:
    case COMMAND_RANGE:
        return true;
    case COMMAND_HOST_KERNEL:
    case COMMAND_HOST_COPY:
    case COMMAND_CALLBACK:
    case COMMAND_CONTEXT:
    case COMMAND_CLOSE:
        break;
    }
    return false;
}

/// The command failed or was skipped. Takes over `failure`.
static void fail_command(struct runner *runner, const struct command *command,
                         struct failure *failure)
{
    command_note_outcome(command,
                         failures_add(runner->failures, command->thread, command->ticket, failure));
}

static anydsl_status_t run_wait(struct runner *runner, const struct command *command)
{
    struct mark *mark = command->mark;
    set_blocked(runner, true);
    const anydsl_status_t status = mark_wait_issued(mark);
    set_blocked(runner, false);
    if (status != ANYDSL_OK)
        return fail(status, "a queued wait on device %d: %s", runner->device->id, error_message());
    if (driver_can_wait_for(runner, mark))
        TRY(mark_order_before(mark, runner->queue));
    else
        mark_wait(mark, NO_DEADLINE);
    if (mark_failure(mark))
        fail_command(runner, command, failure_retain(mark_failure(mark)));
    return ANYDSL_OK;
}

/// Begins the context `hooks`, or ends the current one if that is NULL.
static anydsl_status_t change_context(struct runner *runner, const anydsl_context_t *hooks)
{
    const anydsl_context_t *old = runner->context;
    anydsl_status_t status = ANYDSL_OK;
    runner->context = hooks ? &runner->hooks : NULL;
    if (hooks) {
        runner->hooks = *hooks;
        status = hook_call(hooks->activate, "activate", hooks->context);
        // Until its end, nothing may run in this context, also once the failure has been reported.
        if (status != ANYDSL_OK)
            runner->hooks = (anydsl_context_t){.open = hook_inactive};
    } else if (old) {
        status = hook_call(old->deactivate, "deactivate", old->context);
    }
    return status == ANYDSL_OK ? status
                               : fail(status, "device %d: %s", runner->device->id, error_message());
}

inline anydsl_status_t runner_execute(struct runner *runner, struct command *command)
{
    const struct platform *platform = runner->device->platform;
    void *queue = queue_native(runner->queue);
    switch (command->kind) {
    case COMMAND_LAUNCH:
        if (runner->context)
            command->launch.context = runner->context;
        return platform->launch(queue, &command->launch);
    case COMMAND_GRAPH:
        return platform->graph_run(queue, command->graph);
    case COMMAND_COPY:
        return platform->copy ? platform->copy(queue, command->copy) : command->run_copy(command);
    case COMMAND_MARK:
        mark_issue(command->mark, failures_at(runner->failures, command->ticket));
        break;
    case COMMAND_WAIT:
        return run_wait(runner, command);
    case COMMAND_RANGE:
        break;
    case COMMAND_HOST_KERNEL:
        return command->host_kernel.run(command, runner->context);
    case COMMAND_HOST_COPY:
        return command->run_copy(command);
    case COMMAND_CALLBACK:
        set_blocked(runner, true);
        command->callback.function(command->callback.user);
        set_blocked(runner, false);
        break;
    case COMMAND_CONTEXT:
        return change_context(runner, command->context);
    case COMMAND_CLOSE:
        return change_context(runner, NULL);
    }
    return ANYDSL_OK;
}

static struct mark *issue_extra_mark(const struct runner *runner)
{
    void *native = NULL;
    if (runner->device->platform->mark(queue_native(runner->queue), &native) != ANYDSL_OK)
        return NULL;
    return mark_adopt(runner->marks, native);
}

anydsl_status_t runner_execute_timed(struct runner *runner, struct command *command,
                                     struct mark **start, struct mark **end)
{
    const struct platform *platform = runner->device->platform;
    queue_want_timing(runner->queue);
    TRY(queue_start_timing(runner->queue));
    if (command->kind == COMMAND_LAUNCH && platform->launch_timed) {
        void *marks[2] = {0};
        TRY(platform->launch_timed(queue_native(runner->queue), &command->launch, &marks[0],
                                   &marks[1]));
        *start = mark_adopt(runner->marks, marks[0]);
        *end = mark_adopt(runner->marks, marks[1]);
        return ANYDSL_OK;
    }
    *start = issue_extra_mark(runner);
    TRY(runner_execute(runner, command));
    *end = command->kind == COMMAND_RANGE ? mark_retain(*start) : issue_extra_mark(runner);
    return ANYDSL_OK;
}

static inline anydsl_status_t run_observed(struct runner *runner, struct command *command)
{
    struct observer *observer = observer_if_on(runner->observer);
    return observer ? observer->run(observer, runner, command) : runner_execute(runner, command);
}

/// Runs work while some buffer is spoiled, unless the work would read that.
static anydsl_status_t run_checked(struct runner *runner, struct command *command)
{
    // The runtime's own copies are parts of one that was checked as a whole.
    if (command->thread == NO_THREAD)
        return run_observed(runner, command);
    if (command_is_copy(command))
        TRY(spoiled_check_once(command->copy->from.base, command->thread));
    // A launch passes the buffer's failure on. A new one would be reported to every thread again.
    struct failure *failure = command->kind == COMMAND_LAUNCH
                                  ? spoiled_argument(&command->launch, command->thread)
                                  : NULL;
    if (failure) {
        fail_command(runner, command, failure);
        return ANYDSL_OK;
    }
    TRY(run_observed(runner, command));
    command_note_outcome(command, NULL);
    return ANYDSL_OK;
}

/// Runs what an earlier failure skips. `ready` is how the wait for earlier work has ended.
static inline anydsl_status_t run_work(struct runner *runner, struct command *command,
                                       anydsl_status_t ready)
{
    struct failure *earlier = failures_at(runner->failures, command->ticket);
    if (earlier) {
        fail_command(runner, command, failure_retain(earlier));
        return ANYDSL_OK;
    }
    TRY(ready);
    return spoiled_count > 0 ? run_checked(runner, command) : run_observed(runner, command);
}

__attribute__((noinline)) anydsl_status_t runner_run(struct runner *runner, struct command *command)
{
    struct device *device = runner->device;
    const uint64_t ticket = command->ticket;
    queue_set_current(runner->queue, ticket);
    switch (command->kind) {
    case COMMAND_LAUNCH:
    case COMMAND_GRAPH:
    case COMMAND_COPY:
        return device_result(device, run_work(runner, command, device_check(device)));
    case COMMAND_HOST_KERNEL:
    case COMMAND_HOST_COPY:
        // These may fail over another device, which does not lose this one.
        return run_work(runner, command, queue_finish(runner->queue, ticket - 1));
    case COMMAND_MARK:
        return runner_execute(runner, command);
    case COMMAND_WAIT:
        TRY(device_check(device));
        return device_result(device, run_observed(runner, command));
    case COMMAND_RANGE:
        if (!device->lost)
            run_observed(runner, command);
        if (device->platform->is_synchronous)
            queue_pass_current(runner->queue);
        return ANYDSL_OK;
    case COMMAND_CALLBACK:
    case COMMAND_CONTEXT:
        // The program may be waiting for these, so they run whatever happened before.
        queue_finish(runner->queue, ticket - 1);
        return run_observed(runner, command);
    case COMMAND_CLOSE:
        break;
    }
    // A kernel that never ends on a device must not keep `exit` waiting for this.
    set_blocked(runner, true);
    queue_finish(runner->queue, ticket - 1);
    const anydsl_status_t status = run_observed(runner, command);
    return failures_at(runner->failures, ticket) ? ANYDSL_OK : status;
}

void runner_run_deferred(struct runner *runner, struct command *command)
{
    const anydsl_status_t status = runner_run(runner, command);
    if (status != ANYDSL_OK) {
        if (command->kind == COMMAND_LAUNCH) {
            error_set("kernel '%s' on device %d: %s", command->launch.name, runner->device->id,
                      error_message());
            diagnostic_tag(status, command->diagnostic_id);
        }
        fail_command(runner, command, failure_capture(status));
    }
    // Closing passes its ticket last of all.
    if (command->kind == COMMAND_CLOSE)
        return;
    if (runner->device->platform->is_synchronous)
        queue_pass_current(runner->queue);
    else if (command_runs_on_host(command))
        queue_advance(runner->queue, command->ticket);
}
