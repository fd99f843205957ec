add_subdirectory(llvm)
add_subdirectory(cpu)
add_subdirectory(opencl)
target_sources(runtime_objects PRIVATE table.c)
