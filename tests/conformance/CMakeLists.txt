set(topics
    artifacts cache callbacks copies devices errors events failures files interop launches memory
    pool pressure programs sources streams timeline waits)
list(TRANSFORM topics APPEND .c OUTPUT_VARIABLE sources)
add_test_program(conformance SOURCES suite.c ${sources})
target_link_libraries(conformance PRIVATE test_support)

add_runtime_test(conformance.host COMMAND conformance ENVIRONMENT TEST_PLATFORMS=host)
foreach(topic IN LISTS topics)
    # Each test starts PoCL anew, which sanitizers make slow, and those of files also compile.
    set(thrift "")
    if(RUNTIME_SANITIZE OR topic STREQUAL files)
        set(thrift TEST_SKIP_TWINS=1)
    endif()
    add_runtime_test(conformance.opencl.${topic} COMMAND conformance
        ENVIRONMENT TEST_PLATFORMS=opencl CK_RUN_CASE=${topic} ${thrift})
endforeach()

# Oclgrind is an OpenCL 1.2 device that starts nothing before a flush, and checks every access.
find_program(OCLGRIND oclgrind)
if(NOT OCLGRIND)
    message(STATUS "The Oclgrind tests are left out: oclgrind is not installed")
elseif(OPENCL_INCLUDE_DIR AND NOT RUNTIME_SANITIZE)
    foreach(topic IN LISTS topics)
        add_runtime_test(conformance.oclgrind.${topic}
            COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind ${OCLGRIND} $<TARGET_FILE:conformance>
            ENVIRONMENT TEST_PLATFORMS=opencl TEST_REQUIRE_DEVICES=1 CK_RUN_CASE=${topic})
    endforeach()
endif()
