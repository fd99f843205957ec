foreach(script IN ITEMS install-packages check-layers)
    add_runtime_test(script_${script} LABELS scripts
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-${script} ${PROJECT_SOURCE_DIR}/scripts/${script})
endforeach()
