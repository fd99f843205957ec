#include "support/harness.h"

#include "platforms/simulators/common/execute.h"

#include <signal.h>

enum { ITEMS = 128, BLOCK = 32, AGENT = 3 };

static const char code[] =
    "@tile = internal addrspace(3) global [32 x i32] undef, align 4\n"
    "@rest = external addrspace(3) global [0 x i32], align 4\n"
    "declare i32 @llvm.amdgcn.workitem.id.x()\n"
    "declare i32 @llvm.amdgcn.workgroup.id.x()\n"
    "declare void @llvm.amdgcn.s.barrier()\n"
    "define amdgpu_kernel void @reverse(ptr addrspace(1) %data, i32 %addend) {\n"
    "  %item = call i32 @llvm.amdgcn.workitem.id.x()\n"
    "  %block = call i32 @llvm.amdgcn.workgroup.id.x()\n"
    "  %at = getelementptr [32 x i32], ptr addrspace(1) %data, i32 %block, i32 %item\n"
    "  %value = load i32, ptr addrspace(1) %at, align 4\n"
    "  %mine = getelementptr i32, ptr addrspace(3) @tile, i32 %item\n"
    "  store i32 %value, ptr addrspace(3) %mine, align 4\n"
    "  %old = atomicrmw xchg ptr addrspace(3) @rest, i32 %addend syncscope(\"agent\") monotonic\n"
    "  call void @llvm.amdgcn.s.barrier()\n"
    "  %mirror = sub i32 31, %item\n"
    "  %other = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror\n"
    "  %theirs = load i32, ptr addrspace(3) %other, align 4\n"
    "  %added = load atomic i32, ptr addrspace(3) @rest monotonic, align 4\n"
    "  %sum = add i32 %theirs, %added\n"
    "  store i32 %sum, ptr addrspace(1) %at, align 4\n"
    "  ret void\n"
    "}\n";

static struct sim_launch launch;
static struct sim_block *data;
static struct sim_actor first, second;
static struct {
    uintptr_t data;
    uint32_t addend;
} arguments;

static void set_up(void)
{
    launch = (struct sim_launch){.agent = AGENT,
                                 .grid = {ITEMS, 1, 1},
                                 .block = {BLOCK, 1, 1},
                                 .dynamic_shared_bytes = sizeof(uint32_t),
                                 .arguments = &arguments,
                                 .argument_bytes = sizeof arguments};
    struct sim_module *module = sim_module_build(SIM_IR_TRANSLATOR, code, strlen(code));
    ck_assert(sim_module_find(module, "reverse", &launch.kernel));
    sim_expect_violations();
    sim_lock();
    sim_actor_open(&first);
    sim_actor_open(&second);
    data = sim_block_create(SIM_DEVICE_MEMORY, ITEMS * sizeof(uint32_t));
    data->agents = 1 << AGENT;
    arguments.data = data->address;
    arguments.addend = 1000;
}

static enum sim_outcome step(struct sim_actor *actor)
{
    actor->step++;
    return sim_execute(&launch, actor);
}

START_TEST(kernels_run_with_barriers_and_shared_memory)
{
    uint32_t values[ITEMS];
    for (uint32_t i = 0; i < ITEMS; i++)
        values[i] = i;
    ck_assert(sim_copy(&first, data->address, (uintptr_t)values, sizeof values));
    ck_assert_int_eq(step(&first), SIM_FINISHED);
    ck_assert(sim_copy(&first, (uintptr_t)values, data->address, sizeof values));
    for (uint32_t i = 0; i < ITEMS; i++)
        ck_assert_uint_eq(values[i], 1000 + (i ^ (BLOCK - 1)));
    ck_assert_str_eq(sim_take_violation(), "");
}
END_TEST

START_TEST(kernels_fault_outside_their_memory)
{
    launch.grid[0] += BLOCK;
    ck_assert_int_eq(step(&first), SIM_BAD_ADDRESS);
    launch.grid[0] = ITEMS;
    launch.agent++;
    ck_assert_int_eq(step(&first), SIM_BAD_ADDRESS);
    launch.agent--;
    launch.dynamic_shared_bytes = 0;
    ck_assert_int_eq(step(&first), SIM_BAD_ADDRESS);
    launch.dynamic_shared_bytes = sizeof(uint32_t);
    ck_assert_int_eq(step(&first), SIM_FINISHED);
    sim_block_destroy(data);
    ck_assert_int_eq(step(&first), SIM_BAD_ADDRESS);
}
END_TEST

START_TEST(unordered_steps_race)
{
    step(&first);
    step(&second);
    ck_assert_str_eq(sim_take_violation(), "race");
}
END_TEST

START_TEST(steps_ordered_through_the_host_do_not_race)
{
    step(&first);
    struct sim_past *done = sim_actor_past(&first);
    sim_host_learn(done);
    sim_past_release(done);
    struct sim_past *seen = sim_host_past();
    sim_actor_learn(&second, seen);
    sim_past_release(seen);
    step(&second);
    ck_assert_str_eq(sim_take_violation(), "");
}
END_TEST

START_TEST(copies_are_checked)
{
    char bytes[8] = "";
    uintptr_t address = data->address;
    ck_assert(!sim_copy(&first, (uintptr_t)bytes, address + data->size - 1, sizeof bytes));
    ck_assert_str_eq(sim_take_violation(), "bounds");
    sim_copy(&first, address, address + 1, sizeof bytes);
    ck_assert_str_eq(sim_take_violation(), "overlap");
    sim_block_destroy(data);
    ck_assert(!sim_copy(&first, (uintptr_t)bytes, address, sizeof bytes));
    ck_assert_str_eq(sim_take_violation(), "lifetime");
}
END_TEST

START_TEST(the_host_cannot_read_device_memory)
{
    signal(SIGSEGV, SIG_DFL);
    ck_abort_msg("read %d", *(volatile char *)data->address);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("simulator");
    TCase *all = add_case(suite, "common");
    tcase_add_checked_fixture(all, set_up, sim_unlock);
    tcase_add_test(all, kernels_run_with_barriers_and_shared_memory);
    tcase_add_test(all, kernels_fault_outside_their_memory);
    tcase_add_test(all, unordered_steps_race);
    tcase_add_test(all, steps_ordered_through_the_host_do_not_race);
    tcase_add_test(all, copies_are_checked);
    tcase_add_test_raise_signal(all, the_host_cannot_read_device_memory, SIGSEGV);
    return suite;
}
