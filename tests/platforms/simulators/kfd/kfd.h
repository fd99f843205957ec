// A stand-in for AMD's kernel driver (KFD) and two GPUs, under an unmodified ROCr. It is preloaded
// into the process, where it answers for /dev/kfd, sysfs and libdrm, and has a thread for each
// queue. It shows nothing of machine code, caches, scratch memory or timing.
//
// Functions need the simulators' lock, unless noted. Requests give 0 or an errno.
#pragma once

#include "base/numbers.h"
#include "platforms/simulators/hsa/kernel.h"

#include <linux/kfd_ioctl.h>

#define EXPORTED __attribute__((visibility("default")))

// As in topology.py. GPU ids count from 1.
enum { GPU_COUNT = 2, FIRST_RENDER_MINOR = 128, GPU_NS_PER_TICK = 10 };
#define VRAM_BYTES (2 * GIB)

static inline uint64_t gpu_bit(uint32_t gpu)
{
    return UINT64_C(1) << (SIM_FIRST_HSA_AGENT + gpu);
}

/// Needs no lock.
uint64_t gpu_ticks(void);

int answer_request(unsigned number, void *arguments);

// ---- Device files, without the lock -------------------------------------------------------------

/// A file in which each mapping at offset 0 is new memory.
int open_device_file(void);
int open_render_node(int minor);

// ---- Events -------------------------------------------------------------------------------------

int create_event(struct kfd_ioctl_create_event_args *request);
int destroy_event(uint32_t id);
int set_event(uint32_t id);
int reset_event(uint32_t id);
int wait_for_events(struct kfd_ioctl_wait_events_args *request);
void report_memory_fault(uint32_t gpu, uint64_t address);

// ---- Memory -------------------------------------------------------------------------------------

int allocate_buffer(struct kfd_ioctl_alloc_memory_of_gpu_args *request);
int free_buffer(uint64_t handle);
int map_buffer(struct kfd_ioctl_map_memory_to_gpu_args *request, bool is_mapped);
uint64_t free_vram(uint32_t gpu);
int answer_svm(struct kfd_ioctl_svm_args *request);

/// Maps or unmaps a buffer that was allocated without an address, as HIP's memory pools do.
int map_buffer_at(uint64_t handle, uint32_t gpu, uint64_t address, bool is_mapped);

/// Where the bytes at a GPU's address are. NULL unless all are mapped for it.
void *translate(uint32_t gpu, uint64_t address, size_t size);

// ---- Queues -------------------------------------------------------------------------------------

struct queue {
    struct kfd_ioctl_create_queue_args setup;
    uint32_t gpu;
    atomic_bool is_stopped;
    bool has_thread;
    uint64_t idle_ns;
};

int create_queue(struct kfd_ioctl_create_queue_args *request);
int destroy_queue(uint32_t id);

/// Each runs a queue's packets until it is stopped.
void run_compute_queue(struct queue *queue);
void run_sdma_queue(struct queue *queue);

/// Doorbells and signals are plain memory, so queues poll. This gives up the lock for a moment,
/// which grows with `idle_ns`.
void queue_nap(struct queue *queue);

/// Stops all queues of the GPU, and tells ROCr.
void queue_fault(struct queue *queue, uint64_t address);

/// As `translate`, but a bad address is a fault.
void *queue_reach(struct queue *queue, uint64_t address, size_t size);
void queue_copy(struct queue *queue, uint64_t to, uint64_t from, size_t size);

// ---- Code ---------------------------------------------------------------------------------------

/// ROCr lists its code objects there, for debuggers.
void watch_code_objects(uint64_t r_debug_address);

/// The kernel whose descriptor is at that address, or NULL. Gives up the lock meanwhile.
const struct kernel *find_kernel(uint64_t address);

/// Forgets what `find_kernel` has found.
void flush_kernels(void);
