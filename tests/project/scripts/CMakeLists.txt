if(RUNTIME_SANITIZE)
    return()
endif()
set(scripts ${PROJECT_SOURCE_DIR}/scripts)
add_runtime_test(script_install-packages LABELS scripts
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-install-packages ${scripts}/install-packages)

find_program(TOOL_PYTHON python3 HINTS /usr/bin)
if(NOT TOOL_PYTHON OR NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    add_skipped_test(layers "it needs python3 and compile_commands.json" LABELS scripts)
    return()
endif()
add_runtime_test(layers LABELS scripts COMMAND ${scripts}/check-layers ${CMAKE_BINARY_DIR})
add_runtime_test(script_check-layers LABELS scripts ENVIRONMENT CC=${CMAKE_C_COMPILER}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-check-layers ${scripts}/check-layers)
add_runtime_test(script_check-fields LABELS scripts
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-check-fields ${scripts}/check-fields)
if(NOT "${PROJECT_SOURCE_DIR}${CMAKE_BINARY_DIR}" MATCHES " ")
    add_runtime_test(command_kinds LABELS scripts ENVIRONMENT CC=${CMAKE_C_COMPILER}
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-command-kinds ${PROJECT_SOURCE_DIR} ${CMAKE_BINARY_DIR})
else()
    add_skipped_test(command_kinds "a folder's name has a space" LABELS scripts)
endif()
