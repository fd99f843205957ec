# Each test uses the runtime from outside the checkout, as another project would.
if(RUNTIME_SANITIZE OR NOT is_top_level)
    return()
endif()

cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_folder)
foreach(test IN ITEMS archive deb git drop-in support wrap wrap-real)
    add_runtime_test(package_${test} LABELS package slow
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-${test} ${PROJECT_BINARY_DIR}
        ENVIRONMENT CMAKE_FOLDER=${cmake_folder} CMAKE_GENERATOR=${CMAKE_GENERATOR}
            CC=${CMAKE_C_COMPILER} VERSION=${PROJECT_VERSION})
endforeach()
