if(CUDA_TOOLS_MISSING)
    return()
endif()
add_simulator_library(sim_cuda capture.c device.c driver.c event.c graph.c memory.c module.c
    print.c refused.c stream.c)
set_target_properties(sim_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(sim_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
target_compile_definitions(sim_cuda PRIVATE
    SIM_PTXAS="${CUDA_PTXAS}" SIM_PTX_TRANSLATOR="${CMAKE_CURRENT_SOURCE_DIR}/ptx_to_host.py")
target_link_libraries(sim_cuda PRIVATE sim_common)

string(REGEX REPLACE ".*\\.so\\." "" nvrtc_version ${CUDA_NVRTC})
add_simulator_library(sim_nvrtc nvrtc.c)
set_target_properties(sim_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION ${nvrtc_version})
target_include_directories(sim_nvrtc SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
target_compile_definitions(sim_nvrtc PRIVATE SIM_REAL_NVRTC="${CUDA_NVRTC}")
add_dependencies(sim_cuda sim_nvrtc)
