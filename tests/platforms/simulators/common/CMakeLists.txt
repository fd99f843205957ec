add_simulator_library(sim_common execute.c memory.c module.c order.c sim.c)
target_compile_definitions(sim_common
    PRIVATE
        SIM_PYTHON="${SIM_PYTHON}" SIM_CLANG="${SIM_CLANG}" SIM_CACHE="${RUNTIME_TEST_CACHE}/sim"
    PUBLIC SIM_IR_TRANSLATOR="${CMAKE_CURRENT_SOURCE_DIR}/ir_to_host.py")
file(MAKE_DIRECTORY ${RUNTIME_TEST_CACHE})

add_test_program(sim_common_test SOURCES test.c)
target_link_libraries(sim_common_test PRIVATE sim_common)
add_runtime_test(sim_common COMMAND sim_common_test)
