find_package(PkgConfig)
if(PkgConfig_FOUND)
    pkg_check_modules(CHECK IMPORTED_TARGET check)
endif()
if(NOT TARGET PkgConfig::CHECK)
    message(STATUS "The tests are left out: they need Check and pkg-config")
    return()
endif()

add_library(harness OBJECT support/files.c support/harness.c)
target_include_directories(harness PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(harness PUBLIC PkgConfig::CHECK Threads::Threads m)
if(WIN32)
    target_sources(harness PRIVATE support/windows/children.c support/windows/posix.c)
    target_compile_options(harness PUBLIC "SHELL:-include support/windows/posix.h")
    target_link_libraries(harness PUBLIC pthread)
    target_link_options(harness INTERFACE LINKER:--wrap=main,--wrap=_tcase_add_test)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin) # Beside the DLL.
endif()

# add_test_program(NAME [INTERNAL] SOURCES ...)
# Builds a Check program. An INTERNAL one links the library's objects, and so sees inside it.
function(add_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "INTERNAL" "" "SOURCES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE harness)
    if(arg_INTERNAL)
        target_link_libraries(${name} PRIVATE runtime_objects)
    else()
        target_link_libraries(${name} PRIVATE runtime)
    endif()
endfunction()

# add_runtime_test(NAME COMMAND ... [LABELS ...] [ENVIRONMENT VAR=value ...] [DIRECTORY dir])
# Runs a command with two PoCL devices and with caches inside the build folder. Exit status 77
# means skipped. The label `slow` keeps it out of `scripts/test quick`: it is for a test that takes
# over three seconds with warm caches, or repeats another on a further driver.
function(add_runtime_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "DIRECTORY" "COMMAND;LABELS;ENVIRONMENT")
    add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY "${arg_DIRECTORY}")
    set(environment
        "POCL_DEVICES=pthread pthread"
        "POCL_CACHE_DIR=${RUNTIME_TEST_CACHE}/pocl"
        "ANYDSL_CACHE_DIR=${RUNTIME_TEST_CACHE}/anydsl"
        "LSAN_OPTIONS=print_suppressions=0 suppressions='${PROJECT_SOURCE_DIR}/tests/support/driver_leaks.txt'"
        # GCC 12's leak checker can crash on the thread-locals of a driver, unless it leaves them to
        # its scan of the loader's memory. LLVM replaces the signal stack that ASan means to free.
        "ASAN_OPTIONS=allocator_may_return_null=1 intercept_tls_get_addr=0 use_sigaltstack=0"
        "TSAN_OPTIONS=allocator_may_return_null=1 atexit_sleep_ms=0 die_after_fork=0 suppressions='${PROJECT_SOURCE_DIR}/tests/support/unseen_locks.txt'"
        ${arg_ENVIRONMENT})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${environment}" LABELS "${arg_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

set(RUNTIME_TEST_CACHE ${PROJECT_BINARY_DIR}/cache CACHE PATH "Where tests keep compiled kernels")

find_library(OPENCL_LOADER libOpenCL.so.1)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h)

include(${PROJECT_SOURCE_DIR}/cmake/programs.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/simulators.cmake)

add_subdirectory(support)
add_subdirectory(conformance)
if(WIN32)
    add_subdirectory(windows)
    return()
endif()
# The platforms come first, since other tests ask which simulators were built.
foreach(group IN ITEMS platforms unit clients hardening project)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${group}/*/CMakeLists.txt)
    foreach(file IN LISTS files)
        cmake_path(GET file PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endforeach()
