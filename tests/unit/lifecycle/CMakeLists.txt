foreach(program list_devices use_after_release)
    add_executable(${program} ${program}.c)
    target_link_libraries(${program} PRIVATE runtime)
endforeach()

# Not linked against the library, so that it can close it.
add_executable(reopen reopen.c)
target_include_directories(reopen PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(reopen PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

string(COMPARE NOTEQUAL "${RUNTIME_SANITIZE}" "" is_sanitized)
add_test_program(lifecycle SOURCES drivers.c exit.c fork.c reports.c suite.c)
target_link_libraries(lifecycle PRIVATE test_support)
target_compile_definitions(lifecycle PRIVATE
    IS_SANITIZED=${is_sanitized}
    LIST_DEVICES_PROGRAM="$<TARGET_FILE:list_devices>"
    REOPEN_PROGRAM="$<TARGET_FILE:reopen>"
    RUNTIME_LIBRARY="$<TARGET_FILE:runtime>")
add_dependencies(lifecycle list_devices reopen)
foreach(topic drivers exit fork reports)
    add_runtime_test(lifecycle.${topic} COMMAND lifecycle ENVIRONMENT CK_RUN_CASE=${topic})
endforeach()
set_tests_properties(lifecycle.exit lifecycle.reports PROPERTIES LABELS slow)

if(RUNTIME_SANITIZE MATCHES address)
    add_runtime_test(lifecycle.use_after_release COMMAND use_after_release)
    set_tests_properties(lifecycle.use_after_release PROPERTIES
        PASS_REGULAR_EXPRESSION "heap-use-after-free")
endif()

# Sanitizers replace the allocator, and add memory of their own.
if(RUNTIME_SANITIZE)
    return()
endif()

foreach(program allocations footprint)
    add_test_program(${program} SOURCES ${program}.c)
    target_link_libraries(${program} PRIVATE test_support)
    add_runtime_test(lifecycle.${program} COMMAND ${program})
endforeach()
set_tests_properties(lifecycle.footprint PROPERTIES LABELS slow)

find_program(VALGRIND valgrind)
if(VALGRIND)
    add_runtime_test(lifecycle.use_after_release
        COMMAND ${VALGRIND} $<TARGET_FILE:use_after_release>)
    set_tests_properties(lifecycle.use_after_release PROPERTIES
        PASS_REGULAR_EXPRESSION "Invalid read of size 1.*free'd")
else()
    message(STATUS "The Valgrind test is left out: valgrind is not installed")
endif()
