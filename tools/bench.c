#include "command_line.h"
#include "devices.h"
#include "subcommands.h"

static const char help[] =
    "Usage: anydsl bench [--device D] [--time SECONDS] [--json]\n"
    "Times the runtime's basic calls on each device. A figure is the median of nine batches.\n"
    "\n"
    "  -d, --device D   only this one, such as host or opencl:1\n"
    "  --time SECONDS   about how long each figure takes (default: 0.2)\n"
    "  --json           print JSON\n";

#define DEFAULT_SECONDS 0.2
#define COPY_BYTES ((int64_t)(16 * MIB))
enum { BATCHES = 9, ALLOCATION_BYTES = 4096, MAX_BATCH = 1 << 24 };

static const struct {
    const char *file, *text;
} empty_kernels[MAX_PLATFORMS] = {
    [ANYDSL_HOST] = {"empty.c", NULL},
    [ANYDSL_CUDA] = {"empty.ptx", ".version 6.0\n.target sm_50\n.address_size 64\n"
                                  ".visible .entry empty()\n{\nret;\n}\n"},
    [ANYDSL_OPENCL] = {"empty.cl", "__kernel void empty(void) {}\n"},
    [ANYDSL_LEVELZERO] = {"empty.cl", "__kernel void empty(void) {}\n"},
    [ANYDSL_HSA] = {"empty.amdgpu", "target triple = \"amdgcn-amd-amdhsa\"\n"
                                    "define amdgpu_kernel void @empty() {\n  ret void\n}\n"},
};

struct fixture {
    int32_t device, stream;
    anydsl_launch_t launch;
    anydsl_event_t event;
    void *pinned, *first, *second;
};

static int32_t empty_host_kernel(void *const *args, const anydsl_block_t *block)
{
    (void)args, (void)block;
    return 0;
}

static void launch(const struct fixture *fixture)
{
    must(anydsl_enqueue_launch(fixture->device, &fixture->launch));
}

static void launch_and_wait(const struct fixture *fixture)
{
    launch(fixture);
    anydsl_synchronize(fixture->device);
}

static void record(const struct fixture *fixture)
{
    anydsl_record_event(fixture->device, fixture->event);
}

static void record_and_wait(const struct fixture *fixture)
{
    record(fixture);
    anydsl_sync_event(fixture->device, fixture->event);
}

static void order_streams(const struct fixture *fixture)
{
    record(fixture);
    must(anydsl_enqueue_wait(fixture->stream, fixture->event));
}

static void allocate_and_release(const struct fixture *fixture)
{
    anydsl_release(fixture->device, anydsl_alloc(fixture->device, ALLOCATION_BYTES));
}

static void upload(const struct fixture *fixture)
{
    anydsl_copy(ANYDSL_HOST, fixture->pinned, 0, fixture->device, fixture->first, 0, COPY_BYTES);
}

static void download(const struct fixture *fixture)
{
    anydsl_copy(fixture->device, fixture->first, 0, ANYDSL_HOST, fixture->pinned, 0, COPY_BYTES);
}

static void copy_within(const struct fixture *fixture)
{
    anydsl_copy(fixture->device, fixture->first, 0, fixture->device, fixture->second, 0,
                COPY_BYTES);
}

static const struct timer {
    const char *key, *label;
    void (*operate)(const struct fixture *fixture);
    enum { PLAIN, NEEDS_KERNEL, BANDWIDTH } kind;
} timers[] = {
    {"launch_ns", "launch, in a burst", launch, NEEDS_KERNEL},
    {"launch_wait_ns", "launch and wait", launch_and_wait, NEEDS_KERNEL},
    {"event_ns", "record an event", record, PLAIN},
    {"event_wait_ns", "record and wait", record_and_wait, PLAIN},
    {"stream_wait_ns", "order two streams", order_streams, PLAIN},
    {"allocation_ns", "allocate and release", allocate_and_release, PLAIN},
    {"upload_gb_per_s", "copy to the device", upload, BANDWIDTH},
    {"download_gb_per_s", "copy to the host", download, BANDWIDTH},
    {"copy_gb_per_s", "copy on the device", copy_within, BANDWIDTH},
};

static double time_batch(const struct fixture *fixture, const struct timer *timer, uint32_t count)
{
    const uint64_t start = clock_ns();
    for (uint32_t i = 0; i < count; i++)
        timer->operate(fixture);
    anydsl_synchronize(fixture->device);
    return (double)(clock_ns() - start);
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_ns(const struct fixture *fixture, const struct timer *timer, double seconds)
{
    uint32_t count = 1;
    time_batch(fixture, timer, count); // Warms up.
    while (count < MAX_BATCH &&
           2 * time_batch(fixture, timer, count) < seconds * NS_PER_S / BATCHES)
        count *= 2;
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        times[i] = time_batch(fixture, timer, count) / count;
    qsort(times, BATCHES, sizeof *times, ascending);
    return times[BATCHES / 2];
}

static bool load_kernel(struct fixture *fixture)
{
    const char *file = empty_kernels[platform_of_device(fixture->device)].file;
    const char *text = empty_kernels[platform_of_device(fixture->device)].text;
    if (!file)
        return false;
    must(text ? anydsl_register_file(file, text, strlen(text))
              : anydsl_register_kernel(file, "empty", empty_host_kernel));
    fixture->launch =
        (anydsl_launch_t){.file = file, .name = "empty", .grid = {1, 1, 1}, .block = {1, 1, 1}};
    if (anydsl_enqueue_launch(fixture->device, &fixture->launch) == ANYDSL_OK)
        return true;
    note("launches are left out: %s", runtime_error());
    return false;
}

static json_t *time_device(int32_t device, double seconds, bool prints)
{
    struct fixture fixture = {.device = device};
    must(anydsl_create_stream(device, &fixture.stream));
    fixture.event = anydsl_create_event(device);
    fixture.pinned = anydsl_alloc_host(device, COPY_BYTES);
    fixture.first = anydsl_alloc(device, COPY_BYTES);
    fixture.second = anydsl_alloc(device, COPY_BYTES);
    memset(fixture.pinned, 1, COPY_BYTES);
    const bool has_kernel = load_kernel(&fixture);

    json_t *row = json_pack("{s:o, s:o}", "device", device_word(device), "name",
                            json_text(anydsl_device_name(device)));
    if (prints)
        printf("%s  %s\n", json_text_at(row, "device"), json_text_at(row, "name"));
    for (const struct timer *timer = timers; timer < timers + COUNT_OF(timers); timer++) {
        if (timer->kind == NEEDS_KERNEL && !has_kernel)
            continue;
        const double ns = median_ns(&fixture, timer, seconds);
        const double figure = timer->kind == BANDWIDTH ? COPY_BYTES / ns : ns;
        json_object_set_new(row, timer->key, json_real(figure));
        if (prints)
            printf("  %-22s %12.1f %s\n", timer->label, figure,
                   timer->kind == BANDWIDTH ? "GB/s" : "ns");
    }
    anydsl_release(device, fixture.second);
    anydsl_release(device, fixture.first);
    anydsl_release_host(device, fixture.pinned);
    anydsl_destroy_event(device, fixture.event);
    must(anydsl_destroy_stream(fixture.stream));
    return row;
}

static int32_t count_devices(int32_t platform)
{
    // A count has no status, so a lack of memory would pass for a platform without devices.
    if (anydsl_get_device_limit(ANYDSL_DEVICE(platform, 0), ANYDSL_LIMIT_MEMORY_BYTES,
                                &(uint64_t){0}) == ANYDSL_OUT_OF_MEMORY)
        die("%s", runtime_error());
    return anydsl_device_count(platform);
}

int run_bench(int argc, char **argv)
{
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"time", required_argument, NULL, 't'},
                                            {"json", no_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int32_t only = -1;
    double seconds = DEFAULT_SECONDS;
    bool as_json = false;
    for (int option = 0; (option = next_option(argc, argv, ":hd:", options, help)) != -1;) {
        only = option == 'd' ? parse_device(optarg) : only;
        seconds = option == 't' ? parse_seconds("--time", optarg) : seconds;
        as_json |= option == 'j';
    }
    if (optind < argc)
        die_of_usage("bench takes no operand, but was given '%s'", argv[optind]);

    json_t *rows = json_array();
    if (only >= 0)
        json_array_append_new(rows, time_device(only, seconds, !as_json));
    // Level Zero's devices are OpenCL's once more.
    for (int32_t platform = 0; only < 0 && platform <= ANYDSL_HSA; platform++)
        for (int32_t index = 0; index < count_devices(platform); index++)
            if (anydsl_device_check_feature_support(ANYDSL_DEVICE(platform, index), "stream"))
                json_array_append_new(
                    rows, time_device(ANYDSL_DEVICE(platform, index), seconds, !as_json));
    if (as_json)
        print_json(json_pack("{s:O}", "devices", rows));
    json_decref(rows);
    return EXIT_SUCCESS;
}
