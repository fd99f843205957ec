// Memory of other libraries, made with the calls that HIP makes.
#include "platforms/hsa/rocr/suite.h"

#include "base/numbers.h"

#include <sys/mman.h>

// The library that this program is linked with lacks these.
#pragma weak hsa_amd_memory_lock
#pragma weak hsa_amd_svm_attributes_set

// So do the headers of ROCm 5.
struct access {
    hsa_access_permission_t permission;
    hsa_agent_t agent;
};
#define VMEM(name, ...)                                                                            \
    __attribute__((weak)) hsa_status_t vmem_##name(__VA_ARGS__) __asm__("hsa_amd_vmem_" #name)
VMEM(address_reserve, char **address, size_t size, uint64_t wanted, uint64_t flags);
VMEM(handle_create, hsa_amd_memory_pool_t pool, size_t size, int type, uint64_t flags,
     uint64_t *memory);
VMEM(map, void *address, size_t size, size_t offset, uint64_t memory, uint64_t flags);
VMEM(set_access, void *address, size_t size, const struct access *list, size_t count);

#define PAGE (4 * KIB)
#define CHUNK (2 * MIB)

static void assert_usable_on_gpu(void *memory)
{
    uint32_t items[ITEMS];
    fill_with_indices(items);
    anydsl_copy(ANYDSL_HOST, items, 0, GPU, memory, 0, BUFFER_BYTES);
    launch_affine(GPU, memory, 3, 1);
    void *own = anydsl_alloc(GPU, BUFFER_BYTES);
    anydsl_copy_async(GPU, memory, 0, GPU, own, 0, BUFFER_BYTES);
    launch_affine(GPU, own, 2, 0);
    anydsl_copy_async(GPU, own, 0, GPU, memory, 0, BUFFER_BYTES);
    assert_buffer(GPU, memory, 6, 2);

    void *far = anydsl_alloc(OTHER_GPU, BUFFER_BYTES);
    anydsl_copy_async(GPU, memory, 0, OTHER_GPU, far, 0, BUFFER_BYTES);
    launch_affine(OTHER_GPU, far, 1, 1);
    anydsl_copy_async(OTHER_GPU, far, 0, GPU, memory, 0, BUFFER_BYTES);
    assert_buffer(GPU, memory, 6, 3);

    const anydsl_region_t even = {GPU, memory, 0, 8, 0}, odd = {GPU, memory, 4, 8, 0};
    assert_ok(anydsl_enqueue_fill(GPU, memory, 0, BUFFER_BYTES, &(uint32_t){4}, 4));
    assert_buffer(GPU, memory, 0, 4);
    assert_ok(anydsl_enqueue_fill(GPU, memory, 0, BUFFER_BYTES, (uint32_t[]){5, 6}, 8));
    assert_ok(anydsl_enqueue_copy_3d(&even, &odd, (int64_t[]){4, ITEMS / 2, 1}));
    assert_buffer(GPU, memory, 0, 5);
    anydsl_copy(OTHER_GPU, far, 0, GPU, memory, 0, BUFFER_BYTES);
}

static char *new_pages(size_t count)
{
    void *pages =
        mmap(NULL, count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(pages != MAP_FAILED);
    return pages;
}

START_TEST(device_memory_works_within_its_bounds)
{
    raw_start();
    char *foreign = raw_alloc(gpu, COARSE_POOL);
    assert_usable_on_gpu(foreign + 64);
    assert_buffer(OTHER_GPU, foreign + 64, 6, 3);

    uint32_t items[ITEMS] = {0};
    capture_errors();
    assert_reports(anydsl_copy(GPU, foreign, RAW_BYTES - 4, ANYDSL_HOST, items, 0, 8),
                   ANYDSL_INVALID_ARGUMENT, "allocation of 4096 bytes");
    assert_reports(anydsl_copy(GPU, items, 0, GPU, foreign, 0, 8), ANYDSL_INVALID_ARGUMENT,
                   "not memory of an HSA device");
    assert_device_works(GPU);
}
END_TEST

START_TEST(host_memory_works_with_or_without_access)
{
    raw_start();
    uint32_t *items = _i ? raw_shared(FINE_POOL) : raw_alloc(cpu, FINE_POOL);
    anydsl_copy(GPU, new_buffer(GPU), 0, ANYDSL_HOST, items, 0, BUFFER_BYTES);
    assert_items(items, 1, 0);
}
END_TEST

// With SVM, ROCr keeps no record of a lock. Without, the GPU has an address of its own for it.
START_TEST(locked_memory_works)
{
    const bool has_svm = _i;
    setenv("HSA_USE_SVM", has_svm ? "1" : "0", 1);
    raw_start();
    char *pages = new_pages(3), *on_gpu = NULL;
    assert_hsa(hsa_amd_memory_lock(pages, PAGE, &gpu, 1, (void **)&on_gpu));
    ck_assert_int_eq(on_gpu == pages, has_svm);
    ck_assert_ptr_eq(anydsl_get_device_ptr(GPU, pages + 64), on_gpu + 64);
    assert_usable_on_gpu(on_gpu + 64);
    assert_items((uint32_t *)(pages + 64), 6, 3);

    uint32_t *half_locked = (uint32_t *)(pages + PAGE - BUFFER_BYTES / 2);
    anydsl_copy(GPU, new_buffer(GPU), 0, ANYDSL_HOST, half_locked, 0, BUFFER_BYTES);
    assert_items(half_locked, 1, 0);

    capture_errors();
    assert_reports(anydsl_get_device_ptr(GPU, pages + 2 * PAGE), ANYDSL_INVALID_ARGUMENT, "pinned");
    if (has_svm)
        assert_reports(anydsl_get_device_ptr(OTHER_GPU, pages), ANYDSL_INVALID_ARGUMENT, "pinned");
}
END_TEST

// As from hipMallocManaged.
START_TEST(managed_memory_works_within_its_bounds)
{
    raw_start();
    char *pages = new_pages(2);
    hsa_amd_svm_attribute_pair_t access = {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, gpu.handle};
    assert_hsa(hsa_amd_svm_attributes_set(pages, PAGE, &access, 1));
    assert_usable_on_gpu(pages + PAGE - BUFFER_BYTES);
    assert_items((uint32_t *)(pages + PAGE - BUFFER_BYTES), 6, 3);

    capture_errors();
    assert_reports(anydsl_copy(GPU, pages, PAGE - 4, GPU, new_buffer(GPU), 0, 8),
                   ANYDSL_INVALID_ARGUMENT, "not memory of an HSA device");
    assert_device_works(GPU);
}
END_TEST

static void map_chunk(char *address, bool is_accessible)
{
    uint64_t memory = 0;
    assert_hsa(vmem_handle_create(raw_pool(gpu, COARSE_POOL), CHUNK, 0, 0, &memory));
    assert_hsa(vmem_map(address, CHUNK, 0, memory, 0));
    if (is_accessible)
        assert_hsa(
            vmem_set_access(address, CHUNK, &(struct access){HSA_ACCESS_PERMISSION_RW, gpu}, 1));
}

// As from hipMallocAsync. The host cannot touch it, whichever id it comes with.
START_TEST(mapped_memory_works_within_its_bounds)
{
    raw_start();
    char *range = NULL;
    assert_hsa(vmem_address_reserve(&range, 4 * CHUNK, 0, 0));
    map_chunk(range, true);
    map_chunk(range + CHUNK, true);
    assert_usable_on_gpu(range + 64);

    char *across = range + CHUNK - BUFFER_BYTES / 2;
    void *buffer = new_buffer(GPU);
    anydsl_copy(GPU, buffer, 0, ANYDSL_HOST, across, 0, BUFFER_BYTES);
    assert_buffer(GPU, across, 1, 0);
    anydsl_copy(GPU, buffer, 0, GPU, range, 2 * CHUNK - BUFFER_BYTES, BUFFER_BYTES);

    capture_errors();
    assert_reports(anydsl_copy(GPU, buffer, 0, GPU, range, 2 * CHUNK - 4, 5),
                   ANYDSL_INVALID_ARGUMENT, "not all mapped");
    assert_reports(anydsl_copy(OTHER_GPU, range, 0, OTHER_GPU, new_buffer(OTHER_GPU), 0, 4),
                   ANYDSL_INVALID_ARGUMENT, "not all mapped");
    // This copy would have to be staged, and core would read the host's end.
    char *managed = new_pages(1);
    hsa_amd_svm_attribute_pair_t access = {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, gpu.handle};
    assert_hsa(hsa_amd_svm_attributes_set(managed, PAGE, &access, 1));
    assert_reports(anydsl_copy(ANYDSL_HOST, range, 0, GPU, managed, 0, 4), ANYDSL_INVALID_ARGUMENT,
                   "pass that GPU's id");
    map_chunk(range + 2 * CHUNK, false);
    assert_reports(anydsl_copy(GPU, buffer, 0, GPU, range, 2 * CHUNK, 4), ANYDSL_INVALID_ARGUMENT,
                   "not all mapped");
    assert_device_works(GPU);
}
END_TEST

void add_memory_tests(TCase *topic)
{
    tcase_add_test(topic, device_memory_works_within_its_bounds);
    tcase_add_loop_test(topic, host_memory_works_with_or_without_access, 0, 2);
    tcase_add_loop_test(topic, locked_memory_works, 0, 2);
    tcase_add_test(topic, managed_memory_works_within_its_bounds);
    tcase_add_test(topic, mapped_memory_works_within_its_bounds);
}
