if(CUDA_MISSING)
    return()
endif()
target_sources(runtime_objects PRIVATE
    compile.c cubin.c device.c driver.c headers.c memory.c module.c nvrtc.c nvvm.c platform.c ptx.c queue.c
    toolkit.c)
target_include_directories(runtime_objects SYSTEM PUBLIC ${CUDA_INCLUDE_DIR} ${NVVM_INCLUDE_DIR})
target_compile_definitions(runtime_objects PRIVATE HAVE_CUDA CUDA_BUILD_TOOLKIT="${CUDA_TOOLKIT}")
target_sources(runtime_objects PRIVATE graph.c wrapper.c)
