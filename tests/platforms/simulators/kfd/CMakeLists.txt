if(HSA_SIM_MISSING)
    return()
endif()

add_custom_command(OUTPUT ${KFD_DIR}/topology/generation_id DEPENDS topology.py VERBATIM
    COMMAND ${SIM_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/topology.py ${KFD_DIR}/topology)
add_simulator_library(sim_kfd code.c compute.c drm.c events.c files.c memory.c queue.c requests.c
    sdma.c ${KFD_DIR}/topology/generation_id)
target_compile_definitions(sim_kfd PRIVATE KFD_DIR="${KFD_DIR}")
# The kernel's kfd_ioctl.h includes a header of libdrm that Debian keeps elsewhere, for its integers.
file(CONFIGURE OUTPUT ${KFD_DIR}/include/drm/drm.h CONTENT "#include <linux/types.h>\n")
target_include_directories(sim_kfd SYSTEM PRIVATE ${HSA_INCLUDE_DIR} ${KFD_DIR}/include)
target_link_libraries(sim_kfd PRIVATE sim_common sim_hsa_kernels)
set_target_properties(sim_kfd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${KFD_DIR})
configure_file(with-rocr.in ${KFD_LAUNCHER} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                     WORLD_READ WORLD_EXECUTE)
