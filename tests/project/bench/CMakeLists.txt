# Under sanitizers, the rows would only repeat what other tests do.
if(NOT TARGET bench OR RUNTIME_SANITIZE)
    return()
endif()

add_runtime_test(bench_smoke COMMAND bench --smoke LABELS bench slow)

add_executable(bench_made_up made_up_rows.c)
target_link_libraries(bench_made_up PRIVATE bench_harness)
add_library(bench_other_build MODULE other_build.c)
target_link_options(bench_other_build PRIVATE LINKER:-z,lazy)
add_runtime_test(bench_harness LABELS bench COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-harness
    $<TARGET_FILE:bench_made_up> $<TARGET_FILE:bench_other_build>)
