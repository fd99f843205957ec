// The ioctls of /dev/kfd.
#include "os/clock.h"
#include "platforms/simulators/kfd/kfd.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#define NUMBER(name) _IOC_NR(AMDKFD_IOC_##name)

// The first version that has all that ROCr needs for memory at an address of the user's.
enum { MAJOR_VERSION = 1, MINOR_VERSION = 15 };

// These are newer than the headers of some distributions.
enum { AVAILABLE_MEMORY = 0x23, EXPORT_DMABUF = 0x24, RUNTIME_ENABLE = 0x25 };

struct available_memory {
    uint64_t bytes;
    uint32_t gpu;
};

struct export_dmabuf {
    uint64_t handle;
    uint32_t flags;
    int32_t file;
};

struct runtime_enable {
    uint64_t r_debug;
    uint32_t mode, capabilities;
};

// Without this capability ROCr writes a core file for each trap.
#define DRIVER_DUMPS_CORE (1U << 31)

// Neither the rate nor the origin is the host clock's.
uint64_t gpu_ticks(void)
{
    return clock_ns() / GPU_NS_PER_TICK + (UINT64_C(1) << 40);
}

static int get_version(struct kfd_ioctl_get_version_args *request)
{
    *request = (struct kfd_ioctl_get_version_args){MAJOR_VERSION, MINOR_VERSION};
    return 0;
}

static int get_clocks(struct kfd_ioctl_get_clock_counters_args *request)
{
    request->gpu_clock_counter = gpu_ticks();
    request->cpu_clock_counter = request->system_clock_counter = clock_ns();
    request->system_clock_freq = NS_PER_S;
    return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args *request)
{
    const uint64_t lds = UINT64_C(1) << 48;
    const uint64_t scratch = UINT64_C(2) << 48;
    struct kfd_process_device_apertures *list = (void *)request->kfd_process_device_apertures_ptr;
    for (uint32_t i = 0; i < min_u64(request->num_of_nodes, GPU_COUNT); i++)
        list[i] = (struct kfd_process_device_apertures){
            .lds_base = lds,
            .lds_limit = lds + UINT32_MAX,
            .scratch_base = scratch,
            .scratch_limit = scratch + UINT32_MAX,
            .gpuvm_base = 64 * KIB,
            .gpuvm_limit = (UINT64_C(1) << 47) - 1,
            .gpu_id = i + 1,
        };
    request->num_of_nodes = GPU_COUNT;
    return 0;
}

static int set_xnack(struct kfd_ioctl_set_xnack_mode_args *request)
{
    if (request->xnack_enabled > 0)
        return EPERM;
    request->xnack_enabled = 0;
    return 0;
}

static int get_available_memory(struct available_memory *request)
{
    request->bytes = free_vram(request->gpu);
    return 0;
}

static int export_buffer(struct export_dmabuf *request)
{
    request->file = eventfd((uint32_t)request->handle, EFD_CLOEXEC);
    return request->file < 0 ? errno : 0;
}

static int enable_runtime(struct runtime_enable *request)
{
    watch_code_objects(request->r_debug);
    request->capabilities = DRIVER_DUMPS_CORE;
    return 0;
}

int answer_request(unsigned number, void *arguments)
{
    switch (number) {
    case NUMBER(GET_VERSION):
        return get_version(arguments);
    case NUMBER(GET_CLOCK_COUNTERS):
        return get_clocks(arguments);
    case NUMBER(GET_PROCESS_APERTURES_NEW):
        return get_apertures(arguments);
    case NUMBER(SET_XNACK_MODE):
        return set_xnack(arguments);
    case RUNTIME_ENABLE:
        return enable_runtime(arguments);

    case NUMBER(CREATE_QUEUE):
        return create_queue(arguments);
    case NUMBER(DESTROY_QUEUE):
        return destroy_queue(((struct kfd_ioctl_destroy_queue_args *)arguments)->queue_id);

    case NUMBER(CREATE_EVENT):
        return create_event(arguments);
    case NUMBER(DESTROY_EVENT):
        return destroy_event(((struct kfd_ioctl_destroy_event_args *)arguments)->event_id);
    case NUMBER(SET_EVENT):
        return set_event(((struct kfd_ioctl_set_event_args *)arguments)->event_id);
    case NUMBER(RESET_EVENT):
        return reset_event(((struct kfd_ioctl_reset_event_args *)arguments)->event_id);
    case NUMBER(WAIT_EVENTS):
        return wait_for_events(arguments);

    case NUMBER(ALLOC_MEMORY_OF_GPU):
        return allocate_buffer(arguments);
    case NUMBER(FREE_MEMORY_OF_GPU):
        return free_buffer(((struct kfd_ioctl_free_memory_of_gpu_args *)arguments)->handle);
    case NUMBER(MAP_MEMORY_TO_GPU):
    case NUMBER(UNMAP_MEMORY_FROM_GPU): // Its arguments have the same layout.
        return map_buffer(arguments, number == NUMBER(MAP_MEMORY_TO_GPU));
    case NUMBER(SVM):
        return answer_svm(arguments);
    case AVAILABLE_MEMORY:
        return get_available_memory(arguments);
    case EXPORT_DMABUF:
        return export_buffer(arguments);

    // These set up what only hardware has. ROCr updates a queue to suspend it after an error.
    case NUMBER(ACQUIRE_VM):
    case NUMBER(SET_CU_MASK):
    case NUMBER(SET_MEMORY_POLICY):
    case NUMBER(SET_SCRATCH_BACKING_VA):
    case NUMBER(SET_TRAP_HANDLER):
    case NUMBER(UPDATE_QUEUE):
        return 0;
    default:
        return EINVAL;
    }
}
