// Events, on which ROCr sleeps. An event's age counts how often it was set, so that a waiter who
// comes late can tell that it missed something.
#include "os/clock.h"
#include "platforms/simulators/kfd/kfd.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Signals have the ids below the limit, which are also their slots in ROCr's event page.
enum { MAX_EVENTS = 2 * KFD_SIGNAL_EVENT_LIMIT };

// What the kernel calls KFD_MMAP_TYPE_EVENTS.
#define EVENT_PAGE_OFFSET (UINT64_C(2) << 62)

static struct event {
    bool exists, resets_itself, is_set;
    uint32_t type, waiters;
    uint64_t age;
} events[MAX_EVENTS];

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct kfd_hsa_memory_exception_data latest_fault;

static bool exists(uint32_t id)
{
    return id < MAX_EVENTS && events[id].exists;
}

int create_event(struct kfd_ioctl_create_event_args *request)
{
    const bool is_signal = request->event_type == KFD_IOC_EVENT_SIGNAL ||
                           request->event_type == KFD_IOC_EVENT_DEBUG_EVENT;
    const uint32_t end = is_signal ? KFD_SIGNAL_EVENT_LIMIT : MAX_EVENTS;
    uint32_t id = is_signal ? 1 : KFD_SIGNAL_EVENT_LIMIT;
    while (id < end && (events[id].exists || events[id].waiters > 0))
        id++;
    if (id == end)
        return ENOMEM;
    events[id] = (struct event){.exists = true,
                                .resets_itself = request->auto_reset,
                                .type = request->event_type,
                                .age = 1};
    request->event_id = request->event_trigger_data = id;
    request->event_slot_index = is_signal ? id : 0;
    // Without this, ROCr gives the signal no mailbox, and the GPU never interrupts for it.
    if (is_signal)
        request->event_page_offset = EVENT_PAGE_OFFSET;
    return 0;
}

int destroy_event(uint32_t id)
{
    if (!exists(id))
        return EINVAL;
    events[id].exists = false;
    return 0;
}

int set_event(uint32_t id)
{
    if (!exists(id))
        return EINVAL;
    struct event *event = &events[id];
    event->is_set = !event->resets_itself || event->waiters == 0;
    event->age++;
    if (event->waiters > 0)
        pthread_cond_broadcast(&changed);
    return 0;
}

int reset_event(uint32_t id)
{
    if (!exists(id))
        return EINVAL;
    events[id].is_set = false;
    return 0;
}

void report_memory_fault(uint32_t gpu, uint64_t address)
{
    latest_fault = (struct kfd_hsa_memory_exception_data){
        .failure.NotPresent = 1, .va = address, .gpu_id = gpu};
    for (uint32_t id = KFD_SIGNAL_EVENT_LIMIT; id < MAX_EVENTS; id++) {
        if (events[id].type == KFD_IOC_EVENT_MEMORY)
            set_event(id);
    }
}

/// The age that the waiter saw last, or 0. Older headers lack this field, which comes first.
static uint64_t known_age(const struct kfd_event_data *data)
{
    uint64_t age = 0;
    if (events[data->event_id].type == KFD_IOC_EVENT_SIGNAL)
        memcpy(&age, data, sizeof age);
    return age;
}

/// Gives the age at which the waiter has to go on waiting, or 0 if its wait is over already.
static uint64_t start_waiting(const struct kfd_event_data *data)
{
    struct event *event = &events[data->event_id];
    const bool is_over = event->is_set || (known_age(data) && known_age(data) != event->age);
    event->is_set &= !event->resets_itself;
    event->waiters++;
    return is_over ? 0 : event->age;
}

static void stop_waiting(struct kfd_event_data *data, uint64_t age)
{
    struct event *event = &events[data->event_id];
    event->waiters--;
    if (event->age != age && event->type == KFD_IOC_EVENT_MEMORY)
        data->memory_exception_data = latest_fault;
    if (event->age != age && known_age(data))
        memcpy(data, &event->age, sizeof event->age);
}

static bool is_complete(const struct kfd_ioctl_wait_events_args *request, const uint64_t *ages)
{
    const struct kfd_event_data *list = (const void *)request->events_ptr;
    uint32_t count = 0;
    for (uint32_t i = 0; i < request->num_events; i++)
        count += events[list[i].event_id].age != ages[i];
    return request->wait_for_all ? count == request->num_events : count > 0;
}

int wait_for_events(struct kfd_ioctl_wait_events_args *request)
{
    struct kfd_event_data *list = (void *)request->events_ptr;
    for (uint32_t i = 0; i < request->num_events; i++) {
        if (!exists(list[i].event_id))
            return EINVAL;
    }
    uint64_t *ages = sim_allocate(request->num_events * sizeof *ages);
    for (uint32_t i = 0; i < request->num_events; i++)
        ages[i] = start_waiting(&list[i]);

    const uint64_t deadline_ns = deadline_after(request->timeout * NS_PER_MS);
    for (uint64_t now = clock_ns(); !is_complete(request, ages) && now < deadline_ns;
         now = clock_ns())
        sim_sleep(&changed, deadline_ns - now);

    request->wait_result =
        is_complete(request, ages) ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
    for (uint32_t i = 0; i < request->num_events; i++)
        stop_waiting(&list[i], ages[i]);
    free(ages);
    return 0;
}
