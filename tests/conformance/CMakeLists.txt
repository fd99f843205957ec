set(topics
    artifacts cache callbacks copies devices errors events failures files interop launches memory
    modules pool pressure programs regions sources streams timeline waits)
list(TRANSFORM topics APPEND .c OUTPUT_VARIABLE sources)
add_test_program(conformance SOURCES suite.c ${sources})
target_link_libraries(conformance PRIVATE test_support)

# add_conformance_tests(PREFIX PLATFORM [TOPICS ...] [LAUNCHER command ...] [LABELS ...]
#                       [ENVIRONMENT VAR=value ...])
# Adds the test PREFIX.TOPIC for each topic, by default for all.
function(add_conformance_tests prefix platform)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "TOPICS;LAUNCHER;LABELS;ENVIRONMENT")
    if(NOT arg_TOPICS)
        get_directory_property(arg_TOPICS
            DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR} DEFINITION topics)
    endif()
    foreach(topic IN LISTS arg_TOPICS)
        # These run a compiler many times, or queue thousands of commands.
        set(slow "")
        if(topic MATCHES "^(artifacts|cache|files|modules|pressure|sources)$")
            set(slow slow)
        endif()
        add_runtime_test(${prefix}.${topic}
            COMMAND ${arg_LAUNCHER} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:conformance>
            LABELS ${arg_LABELS} ${slow}
            ENVIRONMENT TEST_PLATFORMS=${platform} CK_RUN_CASE=${topic} ${arg_ENVIRONMENT})
    endforeach()
endfunction()

add_runtime_test(conformance.host COMMAND conformance ENVIRONMENT TEST_PLATFORMS=host)

# musl gives a program's threads 128 KiB. Here every thread has only that.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT RUNTIME_HAS_GLIBC)
    add_runtime_test(conformance.small_stacks ENVIRONMENT TEST_PLATFORMS=host
        COMMAND sh -c [[ulimit -Ss 128 && exec "$0"]] $<TARGET_FILE:conformance>)
endif()

# Each test starts PoCL anew, which sanitizers make slow, and those of files also compile.
if(RUNTIME_SANITIZE)
    add_conformance_tests(conformance.opencl opencl ENVIRONMENT TEST_SKIP_TWINS=1)
else()
    set(others ${topics})
    list(REMOVE_ITEM others files)
    add_conformance_tests(conformance.opencl opencl TOPICS ${others})
    add_conformance_tests(conformance.opencl opencl TOPICS files ENVIRONMENT TEST_SKIP_TWINS=1)
endif()

# Debian's PoCL takes no SPIR-V, so one test skips for all topics. See scripts/test-drivers.
add_runtime_test(conformance.levelzero COMMAND conformance LABELS slow
    ENVIRONMENT TEST_PLATFORMS=levelzero TEST_SKIP_TWINS=1)
set_tests_properties(conformance.levelzero PROPERTIES TIMEOUT 1800)

# Oclgrind is an OpenCL 1.2 device that starts nothing before a flush, and checks every access.
find_program(OCLGRIND oclgrind)
if(NOT OCLGRIND)
    message(STATUS "The Oclgrind tests are left out: oclgrind is not installed")
elseif(OPENCL_INCLUDE_DIR AND NOT RUNTIME_SANITIZE AND NOT WIN32)
    add_conformance_tests(conformance.oclgrind opencl LABELS slow
        LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind ${OCLGRIND}
        ENVIRONMENT TEST_REQUIRE_DEVICES=1)
endif()
