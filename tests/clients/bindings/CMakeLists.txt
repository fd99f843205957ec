# program.s and program.cl are the unedited output of `compile LANGUAGE save`, with artic 392fb69d
# or impala 5230b7e2, thorin d60f0e31 and LLVM 19.
add_test_program(test_bindings SOURCES driver.c)
target_link_libraries(test_bindings PRIVATE test_support ${CMAKE_DL_LIBS})
set_target_properties(test_bindings PROPERTIES ENABLE_EXPORTS ON)

foreach(language IN ITEMS artic impala)
    if(NOT RUNTIME_SANITIZE)
        add_runtime_test(bindings_${language}_afresh LABELS bindings COMMAND
            ${CMAKE_CURRENT_SOURCE_DIR}/compile ${language} run $<TARGET_FILE:test_bindings>)
    endif()
    if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
        add_skipped_test(bindings_${language} "the saved output is x86-64 assembly" LABELS bindings)
        continue()
    endif()
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${language}/program.s)
    configure_file(${language}/program.cl ${language}/program.cl COPYONLY)
    add_custom_command(OUTPUT ${language}/program.so DEPENDS ${source} VERBATIM
        COMMAND ${CMAKE_C_COMPILER} -shared ${source} -o ${language}/program.so)
    target_sources(test_bindings PRIVATE ${language}/program.so)
    add_runtime_test(bindings_${language} COMMAND test_bindings LABELS bindings
        DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${language})
endforeach()

find_program(BINDINGS_PYTHON python3)
if(NOT BINDINGS_PYTHON)
    add_skipped_test(bindings_in_step "there is no Python" LABELS bindings)
elseif(NOT RUNTIME_SANITIZE)
    add_runtime_test(bindings_in_step LABELS bindings
        COMMAND ${BINDINGS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/in_step.py)
endif()
