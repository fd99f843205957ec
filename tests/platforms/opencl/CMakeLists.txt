if(NOT OPENCL_INCLUDE_DIR OR NOT OPENCL_LOADER)
    message(STATUS "The OpenCL tests are left out: they need its headers and an ICD loader")
    return()
endif()

foreach(program gpus level_zero liberties mirrors modules native poses references refusals sources)
    add_test_program(opencl_${program} SOURCES ${program}.c)
    target_link_libraries(opencl_${program} PRIVATE test_support ${CMAKE_DL_LIBS})
endforeach()
target_include_directories(opencl_native SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(opencl_native PRIVATE ${OPENCL_LOADER})
foreach(program gpus liberties mirrors modules refusals)
    target_include_directories(opencl_${program} PRIVATE ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(opencl_${program} SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
    target_compile_definitions(opencl_${program} PRIVATE REAL_LOADER="${OPENCL_LOADER}")
endforeach()
target_compile_definitions(opencl_gpus PRIVATE PROGRAMS="${PROJECT_SOURCE_DIR}/tests/clients/programs")
add_runtime_test(opencl.native COMMAND opencl_native ENVIRONMENT
    "TSAN_OPTIONS=atexit_sleep_ms=0 suppressions='${CMAKE_CURRENT_SOURCE_DIR}/driver_deadlocks.txt'")
add_runtime_test(opencl.sources COMMAND opencl_sources)
add_test_program(opencl_legalize INTERNAL SOURCES legalize.c)
target_include_directories(opencl_legalize SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
add_runtime_test(opencl.legalize COMMAND opencl_legalize)

set(shim_folder ${CMAKE_CURRENT_BINARY_DIR}/shim)
add_library(opencl_shim SHARED shim.c shim_census.c shim_gpus.c shim_strict.c shim_usm.c)
set_target_properties(opencl_shim PROPERTIES
    OUTPUT_NAME OpenCL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${shim_folder})
target_include_directories(opencl_shim PRIVATE
    ../.. ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(opencl_shim SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(opencl_shim PRIVATE REAL_LOADER="${OPENCL_LOADER}")
target_link_libraries(opencl_shim PRIVATE ${CMAKE_DL_LIBS})
add_runtime_test(opencl.poses COMMAND opencl_poses ENVIRONMENT LD_LIBRARY_PATH=${shim_folder})

if(NOT RUNTIME_SANITIZE)
    foreach(program gpus references)
        add_runtime_test(opencl.${program} COMMAND opencl_${program} LABELS slow
            ENVIRONMENT LD_LIBRARY_PATH=${shim_folder})
    endforeach()
endif()

# A pose changes which calls the runtime makes, but not how its threads meet.
if(RUNTIME_SANITIZE STREQUAL thread)
    return()
endif()

foreach(program level_zero liberties mirrors modules refusals)
    add_runtime_test(opencl.${program} COMMAND opencl_${program} LABELS slow
        ENVIRONMENT LD_LIBRARY_PATH=${shim_folder})
endforeach()

# Runs some topics of the conformance suite on one device that the shim gives these poses.
function(add_posed_conformance poses)
    string(REPLACE " " "_" name "${poses}")
    add_conformance_tests(opencl.${name} opencl TOPICS ${ARGN} LABELS slow
        ENVIRONMENT LD_LIBRARY_PATH=${shim_folder} "OPENCL_SHIM=${poses}" POCL_DEVICES=pthread)
endfunction()

add_posed_conformance(zero timeline events)
add_posed_conformance(reversed timeline)
add_posed_conformance(2.0 memory copies regions programs)
add_posed_conformance("2.0 coarse discrete" memory regions)
add_posed_conformance("1.2 discrete" memory copies regions)
add_posed_conformance("coarse discrete" memory)
add_conformance_tests(opencl.level_zero levelzero TOPICS memory LABELS slow
    ENVIRONMENT LD_LIBRARY_PATH=${shim_folder} "OPENCL_SHIM=spirv coarse usm listing"
        POCL_DEVICES=pthread TEST_REQUIRE_DEVICES=1)
