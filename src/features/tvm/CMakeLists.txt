if(DLPACK_INCLUDE_DIR)
    target_include_directories(runtime_objects SYSTEM PRIVATE ${DLPACK_INCLUDE_DIR})
    set_source_files_properties(packed_tensor.c TARGET_DIRECTORY runtime_objects
        PROPERTIES COMPILE_DEFINITIONS HAVE_DLPACK)
else()
    message(STATUS "Packed calls take no tensors: DLPack's header was not found (libdlpack-dev)")
endif()

# The library looks for its companion in its own folder.
add_library(runtime_tvm MODULE tvm_companion.c)
target_include_directories(runtime_tvm PRIVATE ../..)
set_target_properties(runtime_tvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
