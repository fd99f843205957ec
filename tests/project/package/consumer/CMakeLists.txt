# Written as AnyDSL's users write theirs.
cmake_minimum_required(VERSION 3.13)
project(Consumer CXX)

find_package(AnyDSL_runtime ${VERSION} REQUIRED)
find_package(AnyDSL_runtime REQUIRED) # A second folder of a project may ask again.

foreach(header IN ITEMS anydsl_runtime.h anydsl_runtime.hpp anydsl_runtime_config.h)
    find_file(path_of_${header} ${header} PATHS ${AnyDSL_runtime_INCLUDE_DIRS} NO_DEFAULT_PATH
        REQUIRED)
endforeach()
file(READ ${path_of_anydsl_runtime_config.h} config)
foreach(feature IN ITEMS CUDA OPENCL HSA LEVELZERO PAL TBB LLVM JIT)
    set(name AnyDSL_runtime_HAS_${feature}_SUPPORT)
    set(macro FALSE)
    if(config MATCHES "#define ${name}")
        set(macro TRUE)
    endif()
    if(NOT "${${name}}" STREQUAL macro)
        message(FATAL_ERROR "${name} is '${${name}}' in CMake, and ${macro} in the header")
    endif()
endforeach()

add_executable(timed_c quickstart.c)
target_link_libraries(timed_c runtime)

add_executable(timed_cxx timed.cpp)
target_link_libraries(timed_cxx ${AnyDSL_runtime_LIBRARIES})
target_compile_definitions(timed_cxx PRIVATE "PACKAGE_VERSION=\"${AnyDSL_runtime_VERSION}\"")

add_library(own_fibers STATIC own_fibers.c)
add_executable(with_own_fibers with_own_fibers.c)
target_link_libraries(with_own_fibers ${AnyDSL_runtime_LIBRARIES} own_fibers)
