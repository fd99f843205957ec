if(CUDA_MISSING)
    return()
endif()
target_sources(bench PRIVATE ../rows/cuda.c)
target_include_directories(bench SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
target_link_libraries(bench PRIVATE ${CMAKE_DL_LIBS})

# Valgrind runs no program that has sanitizers.
if(RUNTIME_SANITIZE)
    return()
endif()
add_library(null_cuda SHARED null_answers.c null_driver.c)
set_target_properties(null_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(null_cuda PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(null_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})

add_executable(cuda_launches launches.c)
target_include_directories(cuda_launches PRIVATE ..)
target_link_libraries(cuda_launches PRIVATE runtime)
add_dependencies(bench null_cuda cuda_launches)

set(count ${PROJECT_SOURCE_DIR}/bench/count-instructions)
target_compile_definitions(bench PRIVATE
    COUNT_INSTRUCTIONS="${count}" CUDA_BENCH_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_custom_target(count_cuda_instructions USES_TERMINAL DEPENDS null_cuda
    COMMAND ${count} ${CMAKE_CURRENT_BINARY_DIR} $<TARGET_FILE:cuda_launches>)
