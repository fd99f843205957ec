// Packed functions that use TVM's backend, through imports and through a pointer slot.
struct group {
    void *sync_handle;
    int count;
};

void *(*__TVMBackendAllocWorkspace)(int, int, unsigned long long, int, int);
int TVMBackendFreeWorkspace(int device_type, int device_id, void *pointer);
int TVMBackendParallelLaunch(int (*task)(int, struct group *, void *), void *data, int count);
int TVMBackendParallelBarrier(int id, struct group *group);
void TVMAPISetLastError(const char *message);

enum { CPU = 1, INTEGER = 0 };

static int sum_up(int id, struct group *group, void *data)
{
    long long *numbers = data;
    if (TVMBackendParallelBarrier(id, group) != 0)
        return -1;
    if (id == 0)
        numbers[0] += numbers[1];
    return 0;
}

int add(long long *args, int *codes, int count, long long *result, int *code, void *context)
{
    long long *numbers = __TVMBackendAllocWorkspace(CPU, 0, 2 * sizeof *numbers, INTEGER, 64);
    if (!numbers)
        return -1;
    numbers[0] = args[0];
    numbers[1] = args[1];
    const int failed = TVMBackendParallelLaunch(sum_up, numbers, 2);
    *result = numbers[0];
    *code = INTEGER;
    return TVMBackendFreeWorkspace(CPU, 0, numbers) | failed;
}

int give_up(long long *args, int *codes, int count, long long *result, int *code, void *context)
{
    TVMAPISetLastError("it gave up");
    return -1;
}
