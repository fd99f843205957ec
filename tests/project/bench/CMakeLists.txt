if(NOT TARGET bench)
    return()
endif()

# ThreadSanitizer by default sleeps a second as each contender exits.
add_runtime_test(bench_smoke
    COMMAND bench --smoke LABELS bench ENVIRONMENT TSAN_OPTIONS=atexit_sleep_ms=0)

add_executable(bench_made_up made_up_rows.c)
target_link_libraries(bench_made_up PRIVATE bench_harness)
add_runtime_test(bench_harness
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-harness $<TARGET_FILE:bench_made_up> LABELS bench)
