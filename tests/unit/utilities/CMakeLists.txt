# The calls that need no device: printing, random numbers, classification and time.
foreach(topic IN ITEMS classify print random time)
    add_test_program(test_${topic} SOURCES ${topic}.c)
endforeach()
foreach(topic IN ITEMS classify random time)
    add_runtime_test(utilities_${topic} COMMAND test_${topic} LABELS utilities)
endforeach()

# A locale with a decimal comma. localedef exits with 1 over the categories that it leaves out.
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
file(MAKE_DIRECTORY ${locales})
execute_process(OUTPUT_QUIET ERROR_QUIET
    COMMAND localedef --force -i ${CMAKE_CURRENT_SOURCE_DIR}/comma.locale ${locales}/comma)
add_runtime_test(utilities_print COMMAND test_print LABELS utilities ENVIRONMENT LOCPATH=${locales})

add_test_program(test_handle_table INTERNAL SOURCES handle_table.c)
add_runtime_test(utilities_handle_table COMMAND test_handle_table LABELS utilities)
