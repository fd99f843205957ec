# `cpack` in the build folder makes an archive, and a .deb where the system has dpkg.
set(CPACK_PACKAGE_NAME anydsl-runtime)
set(CPACK_PACKAGE_VENDOR "The project's contributors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}" CACHE STRING "The maintainer of the packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Portable device runtime with AnyDSL's interface")
set(CPACK_PACKAGE_DESCRIPTION "Runs kernels on CPUs, OpenCL, CUDA and HSA, with streams and events.
Holds the libraries, their headers, the CMake package and the anydsl command.")
set(CPACK_PACKAGE_FILE_NAME ${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build[^/]*/" /__pycache__/)

find_program(DPKG dpkg)
if(DPKG)
    list(APPEND CPACK_GENERATOR DEB)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    # dpkg-shlibdeps would also require MPI, which only a search under mpirun loads.
    execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
    string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc})")
    if(TARGET anydsl)
        string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libjansson4")
    endif()
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev, ocl-icd-libopencl1 | libopencl1")
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-19, lld-19, pocl-opencl-icd | opencl-icd")
endif()

include(CPack)
