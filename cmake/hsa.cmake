# Finds ROCr's headers, which are all that the library needs of it. HSA_MISSING is empty, or the
# reason that the platform is left out.
option(RUNTIME_HSA "Build the HSA platform, where ROCr's headers are installed" ON)

find_path(HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS $ENV{ROCM_PATH} /opt/rocm PATH_SUFFIXES include)
set(HSA_MISSING "")
if(NOT RUNTIME_HSA)
    set(HSA_MISSING "RUNTIME_HSA is off")
elseif(WIN32)
    set(HSA_MISSING "HSA has no driver for Windows")
elseif(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(HSA_MISSING "ROCr's headers are for x86-64")
elseif(NOT HSA_INCLUDE_DIR)
    set(HSA_MISSING "ROCr's headers were not found (install libhsa-runtime-dev, or set ROCM_PATH)")
endif()
if(HSA_MISSING)
    message(STATUS "HSA is left out: ${HSA_MISSING}")
endif()
