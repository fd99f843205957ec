// `anydsl tune-worker`: the process in which variants are built or run, and may crash or hang.
#include "command_line.h"
#include "files.h"
#include "os/process.h"
#include "subcommands.h"
#include "tune/builder.h"
#include "tune/child.h"
#include "tune/probe.h"

struct worker {
    struct tune_options options;
    struct spec spec;
    const char *folder;
    struct request request;
    struct reply reply;
    struct runner runner;
};

static void describe(struct worker *worker)
{
    const int32_t device = worker->request.device;
    struct block_limits *limits = &worker->reply.limits;
    must(anydsl_get_device_limit(device, ANYDSL_LIMIT_BLOCK_ITEMS, &limits->items));
    for (unsigned i = 0; i < AXES; i++)
        must(anydsl_get_device_limit(device, ANYDSL_LIMIT_BLOCK_X + i, &limits->axes[i]));
    snprintf(worker->reply.message, MESSAGE_BYTES, "%s", anydsl_device_name(device));
}

static void act(struct worker *worker)
{
    static void (*const runs[])(struct runner *) = {[PREPARE] = runner_prepare,
                                                    [REFERENCE] = runner_reference,
                                                    [PROBE_ROUNDING] = runner_probe_rounding,
                                                    [PROBE_OUTPUTS] = runner_probe_outputs,
                                                    [MEASURE_AGAIN] = runner_measure,
                                                    [MEASURE] = runner_measure};
    if (worker->request.action == DESCRIBE)
        describe(worker);
    else if (worker->request.action == BUILD || worker->request.action == BUILD_FILE)
        builder_build(&worker->spec, worker->folder, &worker->request, &worker->reply);
    else
        runs[worker->request.action](&worker->runner);
}

int run_tune_worker(int argc, char **argv)
{
    static struct worker worker;
    parent_attach();
    worker.options = tune_options_parse(argc, argv);
    worker.folder = os_environment("TMPDIR");
    if (!worker.folder)
        die_of_usage("only `anydsl tune` starts tune-worker");
    char *copy = format_text(SPEC_COPY, worker.folder);
    spec_parse(&worker.spec, worker.options.spec, read_file(copy, MAX_SPEC_BYTES), false);
    tune_options_apply(&worker.options, &worker.spec);
    free(copy);
    worker.runner =
        (struct runner){&worker.spec, worker.folder, &worker.request, .reply = &worker.reply};

    while (parent_receive(&worker.request, sizeof worker.request) &&
           (size_t)worker.request.action <= MEASURE) {
        worker.reply = (struct reply){.configuration = worker.request.configuration};
        act(&worker);
        if (worker.options.asks && worker.request.action == MEASURE)
            runner_write_outputs(&worker.runner);
        runner_unload(&worker.runner);
        fflush(stdout);
        parent_send(&worker.reply, sizeof worker.reply);
    }
    return EXIT_SUCCESS;
}
