add_library(cpu_kernel_library MODULE library.c)
target_include_directories(cpu_kernel_library PRIVATE ${PROJECT_SOURCE_DIR}/include)

foreach(program building kernel_files registered_kernels)
    add_test_program(cpu_${program} SOURCES ${program}.c)
    target_link_libraries(cpu_${program} PRIVATE test_support)
    add_runtime_test(cpu.${program} COMMAND cpu_${program})
endforeach()

add_dependencies(cpu_kernel_files cpu_kernel_library)
target_compile_definitions(cpu_kernel_files PRIVATE
    KERNEL_LIBRARY="$<TARGET_FILE:cpu_kernel_library>"
    PUBLIC_HEADER="${PROJECT_SOURCE_DIR}/include/anydsl_runtime.h")

target_link_libraries(cpu_building PRIVATE m ${CMAKE_DL_LIBS})

add_test_program(cpu_languages SOURCES languages.c)
target_link_libraries(cpu_languages PRIVATE test_support ${CMAKE_DL_LIBS})
add_runtime_test(cpu.languages COMMAND cpu_languages ENVIRONMENT CK_RUN_CASE=languages LABELS slow)
if(RUNTIME_SANITIZE)
    # A sanitizer passes on a `throw` only to a C++ library that was there at the start.
    target_link_libraries(cpu_languages PRIVATE -Wl,--push-state,--no-as-needed,-lstdc++,--pop-state)
endif()
# TSan does not see how OpenMP's library orders its threads.
if(NOT RUNTIME_SANITIZE STREQUAL thread)
    add_runtime_test(cpu.openmp COMMAND cpu_languages ENVIRONMENT CK_RUN_CASE=openmp)
endif()

find_program(VALGRIND valgrind)
if(VALGRIND AND NOT RUNTIME_SANITIZE)
    add_executable(cpu_under_valgrind under_valgrind.c)
    target_link_libraries(cpu_under_valgrind PRIVATE runtime)
    add_runtime_test(cpu.valgrind COMMAND sh -c [["$1" && "$0" -q --tool=none "$1"]]
        ${VALGRIND} $<TARGET_FILE:cpu_under_valgrind>)
endif()
