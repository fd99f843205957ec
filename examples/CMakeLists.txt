foreach(example IN ITEMS quickstart pipeline tridiagonal)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE runtime)
endforeach()

# The runtime looks for a kernel file beside the executable, so the examples run from anywhere.
foreach(extension IN ITEMS c cl cu amdgpu)
    configure_file(kernels/saxpy.${extension} saxpy.${extension} COPYONLY)
endforeach()

add_executable(device_context device_context.c)
target_link_libraries(device_context PRIVATE runtime)
configure_file(kernels/scale.c scale.c COPYONLY)
configure_file(kernels/accelerator.h accelerator.h COPYONLY)

foreach(extension IN ITEMS c cl cu)
    configure_file(kernels/tridiagonal.${extension} tridiagonal.${extension} COPYONLY)
endforeach()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
    add_executable(halo halo.c)
    target_link_libraries(halo PRIVATE runtime MPI::MPI_C)
    foreach(extension IN ITEMS c cl cu)
        configure_file(kernels/smooth.${extension} smooth.${extension} COPYONLY)
    endforeach()
endif()
