# The library looks for its companion in its own folder.
add_library(runtime_tvm MODULE tvm_companion.c)
target_include_directories(runtime_tvm PRIVATE ../..)
set_target_properties(runtime_tvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
