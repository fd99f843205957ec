# What only Windows needs tested, and what stands in under Wine for its compiler and its drivers.
add_library(neighbour SHARED neighbour.c)
add_library(dll_kernels SHARED dll_kernels.c)
target_link_libraries(dll_kernels PRIVATE neighbour)
set_target_properties(neighbour dll_kernels PROPERTIES
    PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/dlls)

add_test_program(windows SOURCES suite.c exit.c files.c jit.c kernels.c threads.c)
target_link_libraries(windows PRIVATE test_support runtime_jit_artic)
target_compile_definitions(windows PRIVATE FIXTURES="${PROJECT_SOURCE_DIR}/tests/project/formats")
add_dependencies(windows dll_kernels)
add_runtime_test(windows COMMAND windows)

add_executable(unload unload.c)
target_include_directories(unload PRIVATE ${PROJECT_SOURCE_DIR}/include)
add_dependencies(unload runtime)
add_runtime_test(windows.unload COMMAND unload)
set_tests_properties(windows.unload PROPERTIES PASS_REGULAR_EXPRESSION "^unloaded\nwork done\n$")

if(NOT CMAKE_CROSSCOMPILING)
    return()
endif()

add_runtime_test(windows.package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-package
    ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})

# add_stand_in(NAME COMPILER)
function(add_stand_in name compiler)
    string(MAKE_C_IDENTIFIER stand_in_${name} target)
    add_executable(${target} stand_in.c)
    target_compile_definitions(${target} PRIVATE COMPILER="${compiler}")
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-ins)
endfunction()

string(REPLACE -gcc -g++ cxx_compiler ${CMAKE_C_COMPILER})
add_stand_in(gcc ${CMAKE_C_COMPILER})
add_stand_in(g++ ${cxx_compiler})
add_stand_in(clang clang-19)
set(RUNTIME_LINUX_ARTIC "" CACHE FILEPATH "An artic for Linux, with which the JIT is tested")
if(RUNTIME_LINUX_ARTIC)
    add_stand_in(artic ${RUNTIME_LINUX_ARTIC})
endif()

if(TARGET anydsl)
    add_runtime_test(windows.command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-command
        ${PROJECT_BINARY_DIR}/bin)
    add_runtime_test(windows.tune COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test-tune
        ${PROJECT_BINARY_DIR}/bin)
endif()

set(RUNTIME_SIMULATOR_DIR "" CACHE PATH "The folder of the simulated CUDA driver, built for Linux")
if(CUDA_MISSING OR NOT RUNTIME_SIMULATOR_DIR)
    return()
endif()

# add_bridge(NAME LIBRARY)
# Builds NAME.dll, with the functions of a Linux library.
function(add_bridge name library)
    execute_process(COMMAND nm -D --defined-only ${library} OUTPUT_VARIABLE symbols
        COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL " T (cu|nvrtc)[A-Za-z0-9_]+" functions "${symbols}")
    list(TRANSFORM functions REPLACE " T (.+)" "X(\\1)\n")
    string(JOIN "" functions ${functions})
    file(CONFIGURE OUTPUT ${name}.h CONTENT "${functions}")
    add_library(${name} SHARED bridge.c)
    target_compile_definitions(${name} PRIVATE
        LIBRARY="${library}" FUNCTIONS="${CMAKE_CURRENT_BINARY_DIR}/${name}.h")
    set_target_properties(${name} PROPERTIES PREFIX "")
endfunction()

file(REAL_PATH ${RUNTIME_SIMULATOR_DIR}/libnvrtc.so nvrtc)
string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "\\1" major ${nvrtc})
add_bridge(nvcuda ${RUNTIME_SIMULATOR_DIR}/libcuda.so.1)
add_bridge(nvrtc64_${major}0_0 ${nvrtc})
set(preload ${CMAKE_CURRENT_BINARY_DIR}/bridge_preload.so)
add_custom_command(OUTPUT ${preload} DEPENDS bridge_preload.c bridge.h
    COMMAND cc -shared -fPIC -o ${preload} ${CMAKE_CURRENT_SOURCE_DIR}/bridge_preload.c)
add_custom_target(bridge_preload ALL DEPENDS ${preload})
set_property(TEST windows APPEND PROPERTY ENVIRONMENT TEST_WINE_PRELOAD=${preload})
add_conformance_tests(cuda.conformance cuda ENVIRONMENT TEST_REQUIRE_DEVICES=1
    TEST_WINE_PRELOAD=${preload} CUDA_PATH=${CUDA_TOOLKIT} LD_LIBRARY_PATH=${CUDA_TOOLKIT}/lib64)
