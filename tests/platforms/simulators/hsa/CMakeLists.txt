if(HSA_SIM_MISSING)
    return()
endif()

set(reader_files platforms/hsa/code_object.c platforms/hsa/elf_file.c)
list(TRANSFORM reader_files PREPEND ${PROJECT_SOURCE_DIR}/src/)
add_library(sim_hsa_kernels INTERFACE)
target_sources(sim_hsa_kernels INTERFACE dispatch.c kernel.c ${reader_files})

add_simulator_library(sim_hsa copy.c engine.c executable.c memory.c queue.c signal.c system.c)
target_include_directories(sim_hsa SYSTEM PUBLIC ${HSA_INCLUDE_DIR})
target_link_libraries(sim_hsa PUBLIC sim_common PRIVATE sim_hsa_kernels)
set_target_properties(sim_hsa PROPERTIES
    OUTPUT_NAME hsa-runtime64 SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${HSA_SIM_DIR})
configure_file(clang.in ${HSA_SIM_DIR}/clang @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                     WORLD_READ WORLD_EXECUTE)
