# The simulated GPU drivers build kernels for the host with Python and clang. SIM_MISSING is empty,
# or the reason that their tests are skipped.
find_program(SIM_CLANG clang-19)
find_program(SIM_PYTHON python3 HINTS /usr/bin)
set(SIM_MISSING "")
if(NOT SIM_CLANG OR NOT SIM_PYTHON)
    set(SIM_MISSING "the simulated GPU drivers need clang-19 and python3")
endif()

# The simulated ROCr also needs the headers, and the linker that makes code objects.
set(HSA_SIM_DIR ${PROJECT_BINARY_DIR}/sim/hsa)
set(HSA_SIM_MISSING "${HSA_MISSING}")
if(NOT HSA_SIM_MISSING)
    set(HSA_SIM_MISSING "${SIM_MISSING}")
endif()
if(NOT HSA_SIM_MISSING)
    file(REAL_PATH ${SIM_CLANG} real_clang)
    cmake_path(GET real_clang PARENT_PATH clang_folder)
    if(NOT EXISTS ${clang_folder}/ld.lld)
        set(HSA_SIM_MISSING "code objects are linked by lld-19, which is not installed")
    endif()
endif()

# A command after KFD_LAUNCHER gets AMD's own ROCr, over the stand-in for the kernel driver.
set(KFD_DIR ${PROJECT_BINARY_DIR}/sim/kfd)
set(KFD_LAUNCHER ${KFD_DIR}/with-rocr)

# CUDA_TOOLS_MISSING is the same for the toolkit's compilers, which all CUDA tests need.
set(CUDA_TOOLS_MISSING "${CUDA_MISSING}")
if(NOT CUDA_MISSING)
    find_program(CUDA_PTXAS ptxas HINTS ${CUDA_TOOLKIT}/bin)
    find_library(CUDA_NVRTC NAMES libnvrtc.so.13 libnvrtc.so.12 libnvrtc.so.11.2 NAMES_PER_DIR
        HINTS ${CUDA_TOOLKIT}/lib64 ${CUDA_TOOLKIT}/lib)
    if(NOT CUDA_PTXAS OR NOT CUDA_NVRTC)
        set(CUDA_TOOLS_MISSING "the CUDA toolkit lacks ptxas or NVRTC")
    endif()
endif()

# In this environment, a program gets the simulated CUDA driver.
set(SIM_CUDA_DIR ${PROJECT_BINARY_DIR}/tests/platforms/simulators/cuda)
get_filename_component(nvrtc_folder "${CUDA_NVRTC}" DIRECTORY)
set(SIM_CUDA_ENVIRONMENT LD_LIBRARY_PATH=${SIM_CUDA_DIR}:${nvrtc_folder})
