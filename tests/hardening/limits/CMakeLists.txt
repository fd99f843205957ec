# Sanitizers reserve more address space than any cap allows.
if(RUNTIME_SANITIZE)
    return()
endif()

add_test_program(limits_calls SOURCES calls.c caps.c)
if(DLPACK_INCLUDE_DIR)
    target_compile_definitions(limits_calls PRIVATE HAVE_DLPACK)
    target_include_directories(limits_calls SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
endif()
add_test_program(limits_files INTERNAL SOURCES files.c caps.c ../../support/scratch.c)
target_compile_definitions(limits_files PRIVATE
    $<TARGET_PROPERTY:runtime_objects,COMPILE_DEFINITIONS>
    CODE_OBJECT="${PROJECT_SOURCE_DIR}/tests/hardening/fuzz/seeds/code_object/version-5")
add_test_program(limits_numbering INTERNAL SOURCES numbering.c caps.c)
add_test_program(limits_counts SOURCES counts.c caps.c)
add_test_program(limits_compilers SOURCES compilers.c caps.c ../../support/scratch.c)
if(NOT CUDA_TOOLS_MISSING)
    target_compile_definitions(limits_compilers PRIVATE HAVE_NVRTC)
endif()
foreach(topic IN ITEMS calls compilers counts files numbering)
    add_runtime_test(limits.${topic} COMMAND limits_${topic} LABELS limits slow)
endforeach()

find_program(TOOL_PYTHON python3 HINTS /usr/bin)
if(TARGET anydsl AND TOOL_PYTHON)
    set(support ${PROJECT_SOURCE_DIR}/tests/clients/tool)
    add_runtime_test(limits.command COMMAND ${TOOL_PYTHON} -B ${support}/run.py test_command
        LABELS limits slow
        ENVIRONMENT ANYDSL=$<TARGET_FILE:anydsl> PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR})
endif()
