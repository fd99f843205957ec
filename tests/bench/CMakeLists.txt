if(TARGET bench)
    add_runtime_test(bench_smoke COMMAND bench --smoke LABELS bench)
endif()
