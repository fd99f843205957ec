add_test_program(sequences SOURCES suite.c program.c misuse.c random.c replay.c rule.c sources.c)
target_link_libraries(sequences PRIVATE test_support ${CMAKE_DL_LIBS})

# add_sequence_test(PLATFORM WHY_MISSING [VAR=value ...])
function(add_sequence_test platform why_missing)
    if(why_missing)
        add_skipped_test(sequences.${platform} "${why_missing}" LABELS ${platform})
        return()
    endif()
    add_runtime_test(sequences.${platform} COMMAND sequences LABELS ${platform}
        DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT TEST_PLATFORMS=${platform} ${ARGN})
endfunction()

add_sequence_test(host "")
add_sequence_test(opencl "")
add_sequence_test(cuda "${CUDA_TOOLS_MISSING}${SIM_MISSING}"
    ${SIM_CUDA_ENVIRONMENT} TEST_SIMULATED_CUDA=1 TEST_REQUIRE_DEVICES=1)
add_sequence_test(hsa "${HSA_SIM_MISSING}" LD_LIBRARY_PATH=${HSA_SIM_DIR}
    ANYDSL_CLANG=${HSA_SIM_DIR}/clang ANYDSL_HSA_GPUS_ONLY=1 TEST_REQUIRE_DEVICES=1)
