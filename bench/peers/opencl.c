// The tiny kernel, fills and copies through hand-written OpenCL, which asks the driver for nothing
// it does not need.
#include "bench.h"
#include "tiny.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define REQUIRE_CL(call) REQUIRE((call) == CL_SUCCESS)

enum { MAX_PLATFORMS = 16, MAX_SOURCE = 4096 };

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_kernel add, add_terms;
static cl_mem total, terms_buffer;

static void enqueue(cl_kernel kernel, cl_event *done)
{
    const size_t one = 1;
    REQUIRE_CL(clSetKernelArg(kernel, 0, sizeof total, &total));
    REQUIRE_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, done));
}

static void enqueue_add(uint32_t amount, cl_event *done)
{
    const uint32_t factor = TINY_FACTOR;
    REQUIRE_CL(clSetKernelArg(add, 1, sizeof amount, &amount));
    REQUIRE_CL(clSetKernelArg(add, 2, sizeof factor, &factor));
    enqueue(add, done);
}

static void launch(uint32_t amount)
{
    enqueue_add(amount, NULL);
}

static void launch_with_struct(uint32_t amount)
{
    // The driver reads a source later, so each launch of a burst has its own.
    static struct terms sources[TINY_BURST];
    struct terms *terms = &sources[amount % TINY_BURST];
    *terms = (struct terms){amount, TINY_FACTOR, 0};
    REQUIRE_CL(clEnqueueWriteBuffer(queue, terms_buffer, CL_FALSE, 0, sizeof *terms, terms, 0, NULL,
                                    NULL));
    REQUIRE_CL(clSetKernelArg(add_terms, 1, sizeof terms_buffer, &terms_buffer));
    enqueue(add_terms, NULL);
}

static void finish(void)
{
    REQUIRE_CL(clFinish(queue));
}

static void open_queue(cl_command_queue_properties properties)
{
    if (queue)
        REQUIRE_CL(clReleaseCommandQueue(queue));
    queue = clCreateCommandQueue(context, device, properties, NULL);
    REQUIRE(queue);
}

static uint64_t take_time(cl_event marker)
{
    cl_ulong time = 0;
    REQUIRE_CL(clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
    REQUIRE_CL(clReleaseEvent(marker));
    return time;
}

static uint64_t launch_timed(uint32_t amount)
{
    static bool is_profiling;
    if (!is_profiling)
        open_queue(CL_QUEUE_PROFILING_ENABLE);
    is_profiling = true;
    cl_event start = NULL;
    cl_event end = NULL;
    REQUIRE_CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &start));
    launch(amount);
    REQUIRE_CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &end));
    REQUIRE_CL(clWaitForEvents(1, &end));
    uint64_t start_ns = take_time(start);
    uint64_t end_ns = take_time(end);
    return end_ns >= start_ns ? end_ns - start_ns : UINT64_MAX;
}

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    cl_event event; // Set while the other thread has work.
    void (*then)(void);
} hand_over = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, NULL};

static void set_event(cl_event event)
{
    pthread_mutex_lock(&hand_over.mutex);
    hand_over.event = event;
    pthread_mutex_unlock(&hand_over.mutex);
    pthread_cond_broadcast(&hand_over.changed);
}

static cl_event await_event(bool is_set)
{
    pthread_mutex_lock(&hand_over.mutex);
    while ((hand_over.event != NULL) != is_set)
        pthread_cond_wait(&hand_over.changed, &hand_over.mutex);
    cl_event event = hand_over.event;
    pthread_mutex_unlock(&hand_over.mutex);
    return event;
}

static void *take_over(void *unused)
{
    for (;;) {
        cl_event event = await_event(true);
        REQUIRE_CL(clWaitForEvents(1, &event));
        REQUIRE_CL(clReleaseEvent(event));
        hand_over.then();
        set_event(NULL);
    }
    return unused;
}

static void launch_and_hand_over(uint32_t amount, void (*then)(void))
{
    if (!hand_over.then) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, take_over, NULL) == 0);
        pthread_detach(thread);
    }
    hand_over.then = then;
    cl_event done = NULL;
    enqueue_add(amount, &done);
    REQUIRE_CL(clFlush(queue));
    set_event(done);
    await_event(false);
}

static uint32_t read_total(void)
{
    uint32_t value = 0;
    REQUIRE_CL(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

static bool find_device(const char *platform_name)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return false;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (strstr(name, platform_name) &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            return true;
    }
    return false;
}

static void build_kernels(void)
{
    char source[MAX_SOURCE];
    enter_kernel_folder();
    FILE *file = fopen("tiny.cl", "r");
    REQUIRE(file);
    size_t size = fread(source, 1, sizeof source, file);
    fclose(file);
    REQUIRE(size > 0 && size < sizeof source);
    static cl_program program;
    program = clCreateProgramWithSource(context, 1, (const char *[]){source}, &size, NULL);
    REQUIRE_CL(clBuildProgram(program, 1, &device, "", NULL, NULL));
    add = clCreateKernel(program, "add", NULL);
    add_terms = clCreateKernel(program, "add_terms", NULL);
    REQUIRE(add && add_terms);
}

static const struct launcher *open_device(void)
{
    static const struct launcher launcher = {launch,       launch_with_struct,   finish,
                                             launch_timed, launch_and_hand_over, read_total};
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    REQUIRE(context);
    open_queue(0);
    build_kernels();
    uint32_t zero = 0;
    total = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, NULL);
    terms_buffer = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof(struct terms), NULL, NULL);
    REQUIRE(total && terms_buffer);
    return &launcher;
}

const struct launcher *open_raw_opencl(void)
{
    if (!find_device(""))
        bench_skip("there is no OpenCL device");
    return open_device();
}

const struct launcher *open_raw_pocl(void)
{
    if (!find_device("Portable Computing Language"))
        bench_skip("PoCL is not installed");
    return open_device();
}

// ---- Fills and copies ---------------------------------------------------------------------------

static void *create_array(const void *bytes, size_t size)
{
    cl_mem array = clCreateBuffer(context, 0, size, NULL, NULL);
    REQUIRE_CL(clEnqueueWriteBuffer(queue, array, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    return array;
}

static void fill_array(void *array, size_t size, uint32_t word)
{
    REQUIRE_CL(clEnqueueFillBuffer(queue, array, &word, sizeof word, 0, size, 0, NULL, NULL));
}

static void copy_rows(void *to, void *from, size_t width, size_t rows, size_t pitch)
{
    const size_t origin[3] = {0};
    REQUIRE_CL(clEnqueueCopyBufferRect(queue, from, to, origin, origin, (size_t[]){width, rows, 1},
                                       pitch, 0, pitch, 0, 0, NULL, NULL));
}

static void read_array(void *bytes, void *array, size_t size)
{
    REQUIRE_CL(clEnqueueReadBuffer(queue, array, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
}

const struct mover *open_raw_opencl_mover(void)
{
    static const struct mover mover = {create_array, fill_array, copy_rows, finish, read_array};
    if (!find_device(""))
        bench_skip("there is no OpenCL device");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    REQUIRE(context);
    open_queue(0);
    return &mover;
}
