if(NOT OPENCL_INCLUDE_DIR)
    message(STATUS "OpenCL is left out: CL/cl.h was not found (on Debian: opencl-c-headers)")
    return()
endif()
target_compile_definitions(runtime_objects PRIVATE HAVE_OPENCL)
target_include_directories(runtime_objects SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_sources(runtime_objects PRIVATE
    binary.c compile.c device.c driver.c environment.c launch.c loan.c mark.c memory.c module.c
    platform.c queue.c repair.c signature.c spirv.c spirv_repair.c watch.c wrapper.c)
