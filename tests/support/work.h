// Work to put on any device: the conformance kernels, their buffers, and gates that hold a stream.
#pragma once

#include "support/harness.h"

#include <pthread.h>
#include <stdatomic.h>

/// The usual launch and its buffer. Drivers compile once per block size, so tests keep to this one.
enum { ITEMS = 64, BLOCK_ITEMS = 16, BUFFER_BYTES = ITEMS * sizeof(uint32_t) };

/// The platform of a device id or a stream.
int32_t platform_of(int32_t dev);

/// The same, but OpenCL for Level Zero.
int32_t driver_of(int32_t dev);

/// The extension of the platform's source files, without the dot.
const char *kernel_extension(int32_t dev);

/// The platform's conformance kernels, in the folder `TEST_KERNEL_DIR` or else in the source tree.
const char *kernel_file(int32_t dev);

/// The text of a kernel `name` that stores `value`, an expression, through its one pointer. Valid
/// until the next call.
const char *storing_kernel(int32_t dev, const char *name, const char *value);

// ---- Launches -----------------------------------------------------------------------------------

enum { MAX_CALL_ARGUMENTS = 8 };

/// A launch and the arrays that it points into, so it cannot be copied.
struct call {
    anydsl_launch_t launch;
    void *data[MAX_CALL_ARGUMENTS];
    uint32_t sizes[MAX_CALL_ARGUMENTS], aligns[MAX_CALL_ARGUMENTS], alloc_sizes[MAX_CALL_ARGUMENTS];
    uint8_t kinds[MAX_CALL_ARGUMENTS];
    uint64_t values[MAX_CALL_ARGUMENTS];
};

/// Starts a call over `ITEMS` items, or over one, with no arguments.
void call_init(struct call *call, const char *file, const char *name);
void call_init_single(struct call *call, const char *file, const char *name);

/// Each appends an argument. Only a struct stays where it is, and must outlive the call.
void call_add_pointer(struct call *call, const void *pointer);
void call_add_value(struct call *call, const void *value, uint32_t size);
void call_add_u32(struct call *call, uint32_t value);
void call_add_struct(struct call *call, void *data, uint32_t size, uint32_t align);

void call_init_affine(struct call *call, const char *file, void *data, uint32_t factor,
                      uint32_t addend);

/// Queues the call through `anydsl_launch_kernel`.
void call_launch(int32_t dev, const struct call *call);

/// Each queues the conformance kernel of that name.
void launch_affine(int32_t dev, void *data, uint32_t factor, uint32_t addend);
void launch_combine(int32_t dev, void *to, const void *from);
void launch_churn(int32_t dev, void *data, uint32_t rounds);
void launch_add_job(int32_t dev, void *slots, uint32_t slot, uint32_t value);

/// Queues a kernel on a host stream that fails with `FAILING_RESULT`.
void launch_failing(int32_t stream);
enum { FAILING_RESULT = 4711 };

// ---- Buffers, streams and events ----------------------------------------------------------------

/// Sets item i of `ITEMS` to i.
void fill_with_indices(uint32_t *items);

/// Device memory whose item i is i.
void *new_buffer(int32_t dev);

/// Checks that item i is `i * factor + addend`, in host memory or after a copy from `dev`.
#define assert_items(items, factor, addend) check_items(items, factor, addend, __FILE__, __LINE__)
#define assert_buffer(dev, buffer, factor, addend)                                                 \
    check_buffer(dev, buffer, factor, addend, __FILE__, __LINE__)
void check_items(const uint32_t *items, uint32_t factor, uint32_t addend, const char *file,
                 int line);
void check_buffer(int32_t dev, const void *buffer, uint32_t factor, uint32_t addend,
                  const char *file, int line);

/// Checks that the device allocates, copies, launches and records, with no error.
void assert_device_works(int32_t dev);

int32_t new_stream(int32_t dev);

/// A new event, recorded on `dev`.
anydsl_event_t new_record(int32_t dev);

// ---- Gates --------------------------------------------------------------------------------------

/// A callback that holds back the later work of its stream until it is opened.
struct gate;

struct gate *gate_close(int32_t stream);

/// Blocks until the stream's earlier work is over and it stands at the gate.
void gate_await_arrival(struct gate *gate);

/// Lets the stream go on, and frees the gate.
void gate_open(struct gate *gate);

/// Opens the gate from another thread, late enough that a call which fails to wait shows it.
void gate_open_soon(struct gate *gate);

/// How long tests give something that must not happen. A slow machine can only hide a fault.
enum { GRACE_MS = 20, GRACE_NS = GRACE_MS * 1000000 };

// ---- Threads ------------------------------------------------------------------------------------

pthread_t start_thread(void *(*function)(void *), void *argument);

/// A thread that waits for an event.
struct waiting_thread {
    pthread_t thread;
    anydsl_event_t event;
    anydsl_status_t status;
    atomic_bool returned;
};

/// Starts the thread, and gives it time to block.
void waiter_start(struct waiting_thread *waiter, anydsl_event_t event);

/// What its wait returned.
anydsl_status_t waiter_join(struct waiting_thread *waiter);
