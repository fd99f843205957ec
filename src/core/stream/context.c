#include "core/stream/context.h"

#include "base/hooks.h"
#include "core/stream/stream.h"

static anydsl_status_t activate(struct stream *stream, const struct command *command)
{
    anydsl_context_t *hooks = &stream->context.hooks;
    *hooks = *(const anydsl_context_t *)(command + 1);
    stream->context.current = hooks;
    anydsl_status_t status = hook_call(hooks->activate, "activate", hooks->context);
    if (status == ANYDSL_OK)
        return status;
    // Until its end, nothing may run in this context, also once the failure has been reported.
    *hooks = (anydsl_context_t){.open = hook_inactive};
    return fail(status, "device %d: %s", stream->device->id, error_message());
}

anydsl_status_t context_leave(struct stream *stream)
{
    const anydsl_context_t *hooks = stream->context.current;
    stream->context.current = NULL;
    anydsl_status_t status =
        hooks ? hook_call(hooks->deactivate, "deactivate", hooks->context) : ANYDSL_OK;
    if (status != ANYDSL_OK)
        error_set("device %d: %s", stream->device->id, error_message());
    return status;
}

static anydsl_status_t deactivate(struct stream *stream, const struct command *command)
{
    (void)command;
    return context_leave(stream);
}

/// Begins the context `hooks`, or ends the stream's if that is NULL.
static anydsl_status_t change(int32_t id, const anydsl_context_t *hooks)
{
    const bool begins = hooks != NULL;
    struct stream *stream = NULL;
    struct command *command = NULL;
    TRY(stream_get(id, &stream));
    TRY(stream_begin(stream, id, COMMAND_HOST, sizeof *hooks, &command));
    // Once the stream has its thread, committing cannot fail.
    anydsl_status_t status = backlog_start(stream);
    if (stream->context.begun == begins)
        status = fail(ANYDSL_INVALID_ARGUMENT, "%s",
                      begins ? "the stream already has a context: end that one first"
                             : "the stream has no context: anydsl_begin_context must come first");
    if (status != ANYDSL_OK) {
        stream_abandon(stream, command);
        return status;
    }
    stream->context.begun = begins;
    command->host = begins ? (struct host_work){.run = activate, .name = "activate"}
                           : (struct host_work){.run = deactivate, .name = "deactivate"};
    if (begins)
        *(anydsl_context_t *)(command + 1) = *hooks;
    return stream_commit(stream, command);
}

anydsl_status_t context_begin(int32_t id, const anydsl_context_t *hooks)
{
    if (hooks->next)
        return fail(ANYDSL_INVALID_ARGUMENT, "the context's `next` must be NULL");
    return change(id, hooks);
}

anydsl_status_t context_end(int32_t id)
{
    return change(id, NULL);
}
