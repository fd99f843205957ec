// `anydsl tune-worker`: the process in which variants are built or run, and may crash or hang.
#include "command_line.h"
#include "files.h"
#include "subcommands.h"
#include "tune/builder.h"
#include "tune/probe.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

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

/// False once the tuner has no more.
static bool receive(struct request *request)
{
    const ssize_t size = recv(STDIN_FILENO, request, sizeof *request, 0);
    if (size < 0)
        die("cannot hear the tuner: %s", strerror(errno));
    return size == sizeof *request;
}

int run_tune_worker(int argc, char **argv)
{
    static struct worker worker;
    // It ends with the tuner even in a hanging kernel, and a crashing one leaves no core file.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    worker.options = tune_options_parse(argc, argv);
    worker.folder = getenv("TMPDIR");
    if (!worker.folder)
        die_of_usage("only `anydsl tune` starts tune-worker");
    char *copy = format_text(SPEC_COPY, worker.folder);
    spec_parse(&worker.spec, worker.options.spec, read_file(copy, MAX_SPEC_BYTES), false);
    tune_options_apply(&worker.options, &worker.spec);
    free(copy);
    worker.runner =
        (struct runner){&worker.spec, worker.folder, &worker.request, .reply = &worker.reply};

    while (receive(&worker.request) && (size_t)worker.request.action <= MEASURE) {
        worker.reply = (struct reply){.configuration = worker.request.configuration};
        act(&worker);
        if (worker.options.asks && worker.request.action == MEASURE)
            runner_write_outputs(&worker.runner);
        runner_unload(&worker.runner);
        fflush(stdout);
        if (send(STDIN_FILENO, &worker.reply, sizeof worker.reply, MSG_NOSIGNAL) < 0)
            die("cannot answer the tuner: %s", strerror(errno));
    }
    return EXIT_SUCCESS;
}
