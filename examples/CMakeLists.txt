foreach(example IN ITEMS quickstart pipeline)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE runtime)
endforeach()

# The runtime looks for a kernel file beside the executable, so the examples run from anywhere.
foreach(extension IN ITEMS c cl cu amdgpu)
    configure_file(kernels/saxpy.${extension} saxpy.${extension} COPYONLY)
endforeach()
