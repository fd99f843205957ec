#include "platforms/hsa/raw.h"

enum { QUEUE_PACKETS = 64 };

hsa_agent_t cpu, gpu, other_gpu;

static hsa_status_t note_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    *(!cpu.handle ? &cpu : !gpu.handle ? &gpu : &other_gpu) = agent;
    return HSA_STATUS_SUCCESS;
}

void raw_start(void)
{
    assert_hsa(hsa_init());
    assert_hsa(hsa_iterate_agents(note_agent, NULL));
}

struct pool_search {
    uint32_t flags;
    hsa_amd_memory_pool_t found;
};

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *argument)
{
    struct pool_search *search = argument;
    uint32_t flags = 0;
    bool allocates = false;
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &allocates);
    if (allocates && flags == search->flags)
        search->found = pool;
    return HSA_STATUS_SUCCESS;
}

hsa_amd_memory_pool_t raw_pool(hsa_agent_t agent, uint32_t flags)
{
    struct pool_search search = {.flags = flags};
    assert_hsa(hsa_amd_agent_iterate_memory_pools(agent, note_pool, &search));
    return search.found;
}

void *raw_alloc(hsa_agent_t owner, uint32_t flags)
{
    void *pointer = NULL;
    assert_hsa(hsa_amd_memory_pool_allocate(raw_pool(owner, flags), RAW_BYTES, 0, &pointer));
    return pointer;
}

void *raw_shared(uint32_t flags)
{
    void *pointer = raw_alloc(cpu, flags);
    assert_hsa(hsa_amd_agents_allow_access(1, &gpu, NULL, pointer));
    return memset(pointer, 0, RAW_BYTES);
}

hsa_signal_t raw_signal(void)
{
    hsa_signal_t signal;
    assert_hsa(hsa_amd_signal_create(1, 0, NULL, 0, &signal));
    return signal;
}

hsa_signal_value_t raw_wait(hsa_signal_t signal)
{
    hsa_signal_value_t value = 1;
    while (value == 1)
        value = hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
                                          HSA_WAIT_STATE_BLOCKED);
    return value;
}

hsa_queue_t *raw_queue(hsa_agent_t agent, hsa_queue_type32_t type)
{
    hsa_queue_t *queue = NULL;
    assert_hsa(
        hsa_queue_create(agent, QUEUE_PACKETS, type, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue));
    return queue;
}

uint16_t raw_header(hsa_packet_type_t type)
{
    return type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
           HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
           HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

union raw_packet raw_barrier(hsa_signal_t awaited, hsa_signal_t completion)
{
    return (union raw_packet){.barrier = {.header = raw_header(HSA_PACKET_TYPE_BARRIER_AND),
                                          .dep_signal = {awaited},
                                          .completion_signal = completion}};
}

uint64_t raw_write(hsa_queue_t *queue, union raw_packet packet)
{
    uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    union raw_packet *slot = (union raw_packet *)queue->base_address + index % queue->size;
    const size_t body = sizeof packet.first_word;
    memcpy((char *)slot + body, (char *)&packet + body, sizeof packet - body);
    __atomic_store_n(&slot->first_word, packet.first_word, __ATOMIC_RELEASE);
    return index;
}

void raw_submit(hsa_queue_t *queue, union raw_packet packet)
{
    hsa_signal_store_screlease(queue->doorbell_signal, (int64_t)raw_write(queue, packet));
}

hsa_signal_t raw_finish(hsa_queue_t *queue)
{
    hsa_signal_t done = raw_signal();
    raw_submit(queue, raw_barrier((hsa_signal_t){0}, done));
    ck_assert_int_eq(raw_wait(done), 0);
    return done;
}
