# The simulated GPU drivers build kernels for the host with Python and clang. SIM_MISSING is empty,
# or the reason that their tests are skipped.
find_program(SIM_CLANG clang-19)
find_program(SIM_PYTHON python3 HINTS /usr/bin)
set(SIM_MISSING "")
if(NOT SIM_CLANG OR NOT SIM_PYTHON)
    set(SIM_MISSING "the simulated GPU drivers need clang-19 and python3")
endif()
