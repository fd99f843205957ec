#include "tune/runner.h"

#include "files.h"
#include "output.h"
#include "tune/builder.h"

static char *finding_path(const struct runner *runner, const struct buffer *buffer,
                          enum finding finding)
{
    return format_text("%s/finding-%td-%d", runner->folder, buffer - runner->buffers, (int)finding);
}

static size_t finding_size(const struct buffer *buffer, enum finding finding)
{
    return finding == EXPECTED_ERRORS ? buffer->argument->count * sizeof(double)
                                      : argument_bytes(buffer->argument);
}

void runner_keep(const struct runner *runner, const struct buffer *buffer, enum finding finding)
{
    const void *const data[] = {[EXPECTED_VALUES] = buffer->expected.values,
                                [EXPECTED_ERRORS] = buffer->expected.errors,
                                [INITIAL_VALUES] = buffer->initial};
    char *path = finding_path(runner, buffer, finding);
    write_file(path, data[finding], finding_size(buffer, finding));
    free(path);
}

/// NULL unless it was kept whole.
static void *recall(const struct runner *runner, const struct buffer *buffer, enum finding finding)
{
    char *path = finding_path(runner, buffer, finding);
    const size_t size = finding_size(buffer, finding);
    struct file_info info;
    void *data = look_at(path, &info) && info.size == size ? read_file(path, size).data : NULL;
    free(path);
    return data;
}

static bool has_hooks(const struct spec *spec)
{
    return spec->setup.name || spec->cleanup.name;
}

static struct buffer *add_buffer(struct runner *runner, const struct argument *argument)
{
    struct buffer *buffer = &runner->buffers[runner->buffer_count];
    buffer_create(buffer, argument, runner->buffer_count++, runner->request->device);
    buffer->initial = recall(runner, buffer, INITIAL_VALUES);
    if (!buffer->initial)
        buffer->initial = data_create(argument, &argument->fill);
    buffer->input =
        has_hooks(runner->spec) ? allocate(1, argument_bytes(argument)) : buffer->initial;
    void *expected = argument->has_reference ? data_create(argument, &argument->reference)
                                             : recall(runner, buffer, EXPECTED_VALUES);
    if (expected)
        buffer->expected = compare_expect(argument, expected);
    buffer->expected.errors = recall(runner, buffer, EXPECTED_ERRORS);
    return buffer;
}

void runner_prepare(struct runner *runner)
{
    const size_t count = runner->spec->argument_count;
    uint32_t *sizes = allocate(count, sizeof *sizes);
    uint8_t *kinds = allocate(count, sizeof *kinds);
    anydsl_args_t *args = &runner->args;
    *args =
        (anydsl_args_t){.data = allocate(count, sizeof(void *)), .sizes = sizes, .kinds = kinds};
    runner->buffers = allocate(count, sizeof *runner->buffers);
    for (size_t i = 0; i < count; i++) {
        const struct argument *argument = &runner->spec->arguments[i];
        const bool is_vector = argument->memory == MEMORY_VECTOR;
        if (!is_vector && argument->memory != MEMORY_SCALAR)
            continue;
        args->data[args->count] = is_vector ? (void *)&add_buffer(runner, argument)->pointer
                                            : data_create(argument, &argument->fill);
        sizes[args->count] = (uint32_t)(is_vector ? sizeof(void *) : argument_bytes(argument));
        kinds[args->count++] = is_vector ? ANYDSL_ARG_POINTER : ANYDSL_ARG_VALUE;
    }
}

static anydsl_hook_t complete_hook(anydsl_hook_t hook, const anydsl_args_t *args)
{
    if (hook.num_args == ALL_ARGUMENTS)
        hook.num_args = args->count;
    return hook;
}

static anydsl_status_t load_variant(struct runner *runner)
{
    const struct request *request = runner->request;
    runner_unload(runner);
    for (size_t i = 0; request->action == MEASURE_AGAIN && i < runner->kept_count; i++)
        if (runner->kept[i].configuration == request->configuration)
            runner->function = runner->kept[i].function;
    if (runner->function)
        return ANYDSL_OK;
    char *path = format_text(VARIANT_FILE, runner->folder, request->configuration);
    anydsl_status_t status = ANYDSL_INVALID_ARTIFACT;
    if (runner->spec->language != SPEC_OPENCL || file_exists(path))
        status =
            anydsl_load_module(request->device, &(anydsl_source_t){.name = path}, &runner->module);
    free(path);
    // There may be no binary, and a driver may refuse its own.
    if (status == ANYDSL_INVALID_ARTIFACT && runner->spec->language == SPEC_OPENCL) {
        struct variant variant =
            variant_create(runner->spec, runner->folder, request->configuration);
        const anydsl_source_t source = {variant.file, variant.text, strlen(variant.text),
                                        .flags = variant.flags};
        status = anydsl_load_module(request->device, &source, &runner->module);
        variant_free(&variant);
    }
    if (status == ANYDSL_OK)
        status = anydsl_get_function(runner->module, request->symbol, &runner->function);
    if (status == ANYDSL_OK && request->action == MEASURE_AGAIN) {
        runner->kept = grow(runner->kept, runner->kept_count, sizeof *runner->kept);
        runner->kept[runner->kept_count++] =
            (struct kept_variant){request->configuration, runner->function};
        runner->module = 0;
    }
    return status;
}

void runner_unload(struct runner *runner)
{
    // This fails only on a device that a variant has lost, which its run has reported.
    if (runner->module)
        (void)anydsl_unload_module(runner->module);
    runner->module = runner->function = 0;
}

bool runner_run(struct runner *runner, struct run_options how)
{
    const struct spec *spec = runner->spec;
    const struct request *request = runner->request;
    // Inputs too: a wrong variant may have written anywhere.
    for (size_t i = 0; i < runner->buffer_count; i++) {
        buffer_write(&runner->buffers[i], runner->buffers[i].initial);
        buffer_set_guards(&runner->buffers[i], false);
    }

    const struct geometry geometry = configuration_geometry(spec, request->configuration);
    anydsl_launch_t launch = {
        .shared_bytes = geometry.shared_bytes, .args = runner->args, .next = &runner->function};
    for (int i = 0; i < AXES; i++) {
        launch.block[i] = geometry.block[i];
        launch.grid[i] = geometry.block[i] * geometry.blocks[i];
    }
    const anydsl_benchmark_options_t options = {.setup = complete_hook(spec->setup, &launch.args),
                                                .cleanup =
                                                    complete_hook(spec->cleanup, &launch.args),
                                                .iterations = how.iterations};
    anydsl_timing_t timing;
    anydsl_status_t status = runner->function ? ANYDSL_OK : load_variant(runner);
    if (status == ANYDSL_OK)
        status = anydsl_control_benchmark(request->device, &launch, &options, how.prepare,
                                          how.observe, how.user, &timing);
    runner->reply->status = status;
    if (status == ANYDSL_OK || status == ANYDSL_CANCELLED)
        return true;
    // A build that gives no binary has not looked for the kernel.
    const bool lacks_kernel = status == ANYDSL_NOT_FOUND && !runner->function;
    reply_reject(runner->reply, lacks_kernel ? COMPILE : RUNTIME, runtime_error());
    return false;
}

static int32_t read_all(void *user, uint32_t run, uint64_t ns)
{
    (void)run, (void)ns;
    const struct runner *runner = user;
    for (size_t i = 0; i < runner->buffer_count; i++)
        buffer_read(&runner->buffers[i], runner->buffers[i].actual);
    return 1;
}

bool runner_run_once(struct runner *runner)
{
    return runner_run(runner, (struct run_options){.observe = read_all, .user = runner});
}

/// Most runs give the same bits as the last right one, which is quick to see.
static bool check_output_of(struct buffer *buffer, struct problem *problem)
{
    const size_t size = argument_bytes(buffer->argument);
    if (buffer->accepted && memcmp(buffer->actual, buffer->accepted, size) == 0)
        return true;
    if (!compare_all(buffer->argument, &buffer->expected, buffer->actual, problem))
        return false;
    buffer->accepted =
        memcpy(buffer->accepted ? buffer->accepted : allocate(1, size), buffer->actual, size);
    return true;
}

bool runner_check_outputs(struct runner *runner)
{
    struct problem problem;
    for (size_t i = 0; i < runner->buffer_count; i++) {
        const struct buffer *buffer = &runner->buffers[i];
        if (buffer->argument->is_checked &&
            !compare_all(buffer->argument, &buffer->expected, buffer->actual, &problem)) {
            reply_reject(runner->reply, CORRECTNESS, problem.text);
            return false;
        }
    }
    return true;
}

void runner_reference(struct runner *runner)
{
    if (!runner_run_once(runner))
        return;
    bool has_written = false;
    for (size_t i = 0; i < runner->buffer_count; i++) {
        struct buffer *buffer = &runner->buffers[i];
        const struct argument *argument = buffer->argument;
        has_written |= argument->is_checked &&
                       memcmp(buffer->actual, buffer->initial, argument_bytes(argument)) != 0;
        if (!argument->is_checked || argument->has_reference)
            continue;
        free(buffer->expected.values);
        buffer->expected = compare_expect(argument, data_copy(argument, buffer->actual));
        runner_keep(runner, buffer, EXPECTED_VALUES);
        // Only NaN differs from itself.
        struct problem problem;
        if (!compare_all(argument, &buffer->expected, buffer->actual, &problem))
            reply_reject(runner->reply, CORRECTNESS, problem.text);
    }
    if (!has_written && runner->spec->setup.name)
        note("the default configuration changes no output; if setup gives it other buffers than "
             "the spec's, a wrong variant can win");
}

/// Each run starts from the same data, with the hooks' changes.
static int32_t restore(void *user, uint32_t run)
{
    const struct runner *runner = user;
    const struct spec *spec = runner->spec;
    const bool follows_hook =
        run == 0 ? has_hooks(spec) : spec->setup.every_run || spec->cleanup.every_run;
    for (size_t i = 0; i < runner->buffer_count; i++) {
        struct buffer *buffer = &runner->buffers[i];
        if (run > 0 && buffer->is_overwritten)
            buffer_write(buffer, buffer->input);
        else if (follows_hook)
            buffer_read(buffer, buffer->input);
        if (run == 1)
            buffer_set_guards(buffer, true);
    }
    return 0;
}

static bool check_input(const struct buffer *buffer, struct problem *problem)
{
    const struct argument *argument = buffer->argument;
    const size_t size = argument_bytes(argument);
    const size_t at = data_first_difference(buffer->input, buffer->actual, size);
    if (at == size)
        return true;
    snprintf(problem->text, sizeof problem->text, "it writes %s[%zu], which is %s", argument->name,
             at / argument->type.size,
             argument->access == READ_ONLY ? "ReadOnly"
                                           : "no output; scratch has the AccessType ReadWrite");
    return false;
}

/// Nothing mends an input or a guard between timed runs, so a look after the last will do.
static bool check_buffer(struct runner *runner, struct buffer *buffer, uint32_t run, bool is_last,
                         struct problem *problem)
{
    const struct argument *argument = buffer->argument;
    const bool is_thorough = run == 0 || is_last;
    if (is_thorough && !buffer_check_guards(buffer, problem)) {
        runner->reply->wrote_out_of_bounds = true;
        return false;
    }
    if (is_thorough || argument->is_checked)
        buffer_read(buffer, buffer->actual);
    if (run == 0) {
        buffer->is_overwritten =
            memcmp(buffer->actual, buffer->input, argument_bytes(argument)) != 0;
        runner->reply->works_in_place |=
            buffer->is_overwritten && argument->access != WRITE_ONLY &&
            (argument->fill.kind != FILL_CONSTANT || runner->spec->setup.name);
    }
    if (argument->is_checked)
        return check_output_of(buffer, problem);
    return !is_thorough || argument->is_writable || check_input(buffer, problem);
}

static bool is_clearly_slower(const struct reply *reply, double best_ms)
{
    bool is_slower = reply->run_count > 0;
    for (uint32_t i = 0; i < reply->run_count; i++)
        is_slower &= reply->runs_ms[i] > slower_bound_ms(best_ms, reply->run_count);
    return is_slower;
}

static int32_t check_run(void *user, uint32_t run, uint64_t ns)
{
    struct runner *runner = user;
    struct reply *reply = runner->reply;
    if (run > 0)
        reply->runs_ms[reply->run_count++] = (double)ns / NS_PER_MS;
    // After a benchmark is cancelled, a failure of its cleanup would go unseen.
    const bool is_last =
        run == runner->request->iterations ||
        (!runner->spec->cleanup.name && is_clearly_slower(reply, runner->request->best_ms));
    const uint64_t start = clock_ns();
    struct problem problem;
    for (size_t i = 0; reply->verdict == CORRECT && i < runner->buffer_count; i++) {
        if (check_buffer(runner, &runner->buffers[i], run, is_last, &problem))
            continue;
        char *message = format_text("%s%s", run > 0 ? "in a later run, " : "", problem.text);
        reply_reject(reply, CORRECTNESS, message);
        free(message);
    }
    reply->verification_ms += milliseconds_since(start);
    return reply->verdict != CORRECT || (is_last && run < runner->request->iterations);
}

void runner_measure(struct runner *runner)
{
    const uint64_t start = clock_ns();
    runner_run(runner,
               (struct run_options){runner->request->iterations, restore, check_run, runner});
    runner->reply->benchmark_ms = milliseconds_since(start) - runner->reply->verification_ms;
}

void runner_write_outputs(const struct runner *runner)
{
    for (size_t i = 0; runner->reply->verdict == CORRECT && i < runner->buffer_count; i++) {
        const struct argument *argument = runner->buffers[i].argument;
        char *path = format_text(OUTPUT_FILE, runner->folder, argument - runner->spec->arguments);
        if (argument->is_writable)
            write_file(path, runner->buffers[i].actual, argument_bytes(argument));
        free(path);
    }
}
