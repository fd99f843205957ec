add_library(bench_harness OBJECT
    harness/chart.c harness/main.c harness/measure.c harness/report.c harness/run.c)
target_include_directories(bench_harness PUBLIC .)
target_link_libraries(bench_harness PUBLIC m ${CMAKE_DL_LIBS})

# Rows appear in the order of their files here.
add_executable(bench library.c peers/missing.c tiny.c
    rows/host.c
    rows/loops.c
    rows/tasks.c
    rows/launches.c
    rows/regions.c
    rows/packed.c
    rows/sequences.c
    rows/startup.c
    rows/growth.c
    rows/growth_objects.c
    rows/growth_threads.c
    rows/growth_files.c)
target_link_libraries(bench PRIVATE bench_harness runtime Threads::Threads ${CMAKE_DL_LIBS})

add_executable(bench_load load.c)
target_link_libraries(bench_load PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(bench bench_load)
target_compile_definitions(bench PRIVATE
    KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/kernels"
    LOAD_PROGRAM="$<TARGET_FILE:bench_load>")
if(TARGET anydsl)
    add_dependencies(bench anydsl)
endif()

# Python cannot load a library with sanitizers.
if(TARGET python_native AND NOT RUNTIME_SANITIZE)
    target_sources(bench PRIVATE rows/python.c)
    target_compile_definitions(bench PRIVATE
        PYTHON_CALLS="${CMAKE_CURRENT_SOURCE_DIR}/python_calls.py")
    add_dependencies(bench python_libraries)
endif()

# add_instruction_count(PLATFORM LIBRARY INCLUDE_DIR)
# In a platform's folder: builds its driver that does nothing as libLIBRARY.so.1, a program that
# launches on it, and the target count_PLATFORM_instructions.
set(count ${CMAKE_CURRENT_SOURCE_DIR}/count-instructions)
function(add_instruction_count platform library include_dir)
    # Valgrind runs no program that has sanitizers.
    if(RUNTIME_SANITIZE)
        return()
    endif()
    add_library(null_${platform} SHARED null_answers.c null_driver.c)
    set_target_properties(null_${platform} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1)
    target_include_directories(null_${platform} PRIVATE
        ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
    target_include_directories(null_${platform} SYSTEM PRIVATE ${include_dir})

    add_executable(${platform}_launches ../counted_launches.c)
    set_target_properties(${platform}_launches PROPERTIES OUTPUT_NAME launches)
    target_include_directories(${platform}_launches PRIVATE . ..)
    target_link_libraries(${platform}_launches PRIVATE runtime)
    add_dependencies(bench null_${platform} ${platform}_launches)
    add_custom_target(count_${platform}_instructions USES_TERMINAL DEPENDS null_${platform}
        COMMAND ${count} ${CMAKE_CURRENT_BINARY_DIR} $<TARGET_FILE:${platform}_launches>
            $<TARGET_FILE:runtime>)
endfunction()

add_subdirectory(cuda)
add_subdirectory(hsa)
target_sources(bench PRIVATE rows/instructions.c)
target_compile_definitions(bench PRIVATE
    COUNT_INSTRUCTIONS="${count}" BENCH_BUILD_DIR="${CMAKE_CURRENT_BINARY_DIR}")

# Peers. Sanitizers would report on them, for what they do or for what cannot be seen of it.
if(RUNTIME_SANITIZE)
    set(why_missing "is not used in builds with sanitizers")
else()
    set(why_missing "was not found when the benchmarks were built")

    find_package(OpenMP QUIET COMPONENTS C)
    if(OpenMP_C_FOUND)
        include(CheckCCompilerFlag)
        check_c_compiler_flag(-march=native HAVE_MARCH_NATIVE)
        add_library(bench_openmp OBJECT peers/openmp.c)
        target_include_directories(bench_openmp PRIVATE .)
        target_compile_options(bench_openmp PRIVATE
            -O3 $<$<BOOL:${HAVE_MARCH_NATIVE}>:-march=native>)
        target_link_libraries(bench_openmp PRIVATE OpenMP::OpenMP_C)
        target_link_libraries(bench PRIVATE bench_openmp)
    endif()

    find_package(OpenCL QUIET)
    if(OpenCL_FOUND)
        target_sources(bench PRIVATE peers/opencl.c)
        target_link_libraries(bench PRIVATE OpenCL::OpenCL)
    endif()

    find_path(PTHREADPOOL_INCLUDE_DIR pthreadpool.h)
    find_library(PTHREADPOOL_LIBRARY pthreadpool)
    if(PTHREADPOOL_INCLUDE_DIR AND PTHREADPOOL_LIBRARY)
        target_sources(bench PRIVATE peers/pthreadpool.c)
        target_include_directories(bench SYSTEM PRIVATE ${PTHREADPOOL_INCLUDE_DIR})
        target_link_libraries(bench PRIVATE ${PTHREADPOOL_LIBRARY})
    endif()

    include(CheckLanguage)
    check_language(CXX)
    if(CMAKE_CXX_COMPILER)
        enable_language(CXX)
        find_package(TBB QUIET CONFIG)
    endif()
    if(TBB_FOUND)
        target_sources(bench PRIVATE peers/tbb.cpp)
        target_link_libraries(bench PRIVATE TBB::tbb)
    endif()
endif()
set_source_files_properties(peers/missing.c PROPERTIES
    COMPILE_DEFINITIONS "WHY_MISSING=\"${why_missing}\"")
