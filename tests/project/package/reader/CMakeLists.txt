# Reads the package as AnyDSL's users do, and writes what it saw to `seen.txt`.
cmake_minimum_required(VERSION 3.13)
project(Reader C)

# ROOT stands in for the machine's /dev and /opt, and `modules` for CMake's own searches.
set(CMAKE_SYSROOT "${ROOT}")
set(CMAKE_MODULE_PATH "${ROOT}/modules")
find_package(AnyDSL_runtime REQUIRED)
unset(CMAKE_SYSROOT)

set(features "")
set(checks "")
foreach(feature IN ITEMS CUDA OPENCL LEVELZERO HSA PAL TBB LLVM JIT)
    set(name AnyDSL_runtime_HAS_${feature}_SUPPORT)
    string(APPEND features "${feature}=${${name}} ")
    string(APPEND checks "#if defined(${name}) != ${${name}}\n#error ${name}\n#endif\n")
endforeach()
file(GENERATE OUTPUT seen.txt CONTENT "${features} RV=${Thorin_HAS_RV_SUPPORT} flags=${OPT_FLAGS}.
python=${Python3_EXECUTABLE}.")

# The macros agree, by whichever way a program gets the headers.
file(CONFIGURE OUTPUT macros.c CONTENT "#include <anydsl_runtime.h>
enum { STANDARD = 1 / (AnyDSL_runtime_CUDA_CXX_STANDARD == ${AnyDSL_runtime_CUDA_CXX_STANDARD}) };
#define TRUE 1\n${checks}")
foreach(way IN ITEMS by_target by_jit by_folders)
    add_library(${way} OBJECT ${CMAKE_BINARY_DIR}/macros.c)
endforeach()
target_link_libraries(by_target PRIVATE ${AnyDSL_runtime_TARGET_NAME})
target_link_libraries(by_jit PRIVATE ${AnyDSL_runtime_ARTIC_JIT_LIBRARIES})
target_include_directories(by_folders PRIVATE ${AnyDSL_runtime_INCLUDE_DIRS})

find_path(HEADERS anydsl_jit.h REQUIRED)
find_library(JIT runtime_jit_artic REQUIRED)
add_executable(jit EXCLUDE_FROM_ALL ../wrapped/jit.c)
target_include_directories(jit PRIVATE ${HEADERS})
target_link_libraries(jit PRIVATE ${JIT})
