add_subdirectory(llvm)
