add_test_program(stress SOURCES
    builds.c growth.c host_work.c lanes.c load.c modules.c process.c programs.c races.c random.c suite.c
    usage.c waits.c)
target_link_libraries(stress PRIVATE test_support ${CMAKE_DL_LIBS})
string(COMPARE NOTEQUAL "${RUNTIME_SANITIZE}" "" is_sanitized)
target_compile_definitions(stress PRIVATE IS_SANITIZED=${is_sanitized})

# All platforms run in one process, CUDA and HSA on the simulated drivers.
set(folders "")
set(drivers "")
set(required "")
if(TARGET sim_cuda)
    string(REPLACE LD_LIBRARY_PATH= "" folders ${SIM_CUDA_ENVIRONMENT})
    string(APPEND required 1)
    add_dependencies(stress sim_cuda)
endif()
if(TARGET sim_hsa)
    list(APPEND folders ${HSA_SIM_DIR})
    list(APPEND drivers ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1)
    string(APPEND required 3)
    add_dependencies(stress sim_hsa)
endif()
if(folders)
    list(JOIN folders : path)
    list(APPEND drivers LD_LIBRARY_PATH=${path} STRESS_REQUIRED_PLATFORMS=${required})
endif()

# add_stress_test(NAME TOPIC [VAR=value ...])
function(add_stress_test name topic)
    add_runtime_test(stress.${name} COMMAND stress LABELS stress
        ENVIRONMENT CK_RUN_CASE=${topic} ${drivers} ${ARGN})
endfunction()

add_stress_test(waits waits)
add_stress_test(modules modules)
add_stress_test(process process)
add_stress_test(random random)
if(RUNTIME_SANITIZE MATCHES thread)
    add_stress_test(traced random ANYDSL_TRACE=trace.json ANYDSL_PROFILE=full STRESS_SEED=100)
endif()
# Check has a time limit of its own, which follows STRESS_SECONDS.
set_tests_properties(stress.random PROPERTIES TIMEOUT 0)
set_tests_properties(stress.process stress.random PROPERTIES LABELS "stress;slow")

add_test_program(stress_cycles SOURCES cycles.c parties.c)
target_link_libraries(stress_cycles PRIVATE test_support)
target_compile_definitions(stress_cycles PRIVATE IS_SANITIZED=${is_sanitized})
add_runtime_test(stress.cycles COMMAND stress_cycles LABELS stress)

# Not linked against the library, so that it can close it.
add_executable(stress_reopen reopen.c usage.c)
target_include_directories(stress_reopen PRIVATE ../.. ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(stress_reopen PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(stress_reopen runtime)
add_runtime_test(stress.reopen COMMAND stress_reopen $<TARGET_FILE:runtime> LABELS stress)

if(RUNTIME_SANITIZE)
    return()
endif()
add_stress_test(builds builds)
add_stress_test(growth growth)
add_stress_test(reloads reloads)
set_tests_properties(stress.builds stress.growth stress.reloads PROPERTIES LABELS "stress;slow")

find_program(TOOL_PYTHON python3 HINTS /usr/bin)
if(TARGET anydsl AND TOOL_PYTHON)
    add_executable(kill_at kill_at.c)
    add_runtime_test(stress.kills LABELS stress slow
        COMMAND ${TOOL_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/clients/tool/run.py test_kills
        ENVIRONMENT ANYDSL=$<TARGET_FILE:anydsl> KILL_AT=$<TARGET_FILE:kill_at>
            PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR})
else()
    add_skipped_test(stress.kills "the anydsl command needs Jansson, and its tests python3")
endif()
