# Headers that the library is built with. It links nothing but libc and libm.
find_package(Threads REQUIRED)

find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_path(UTHASH_INCLUDE_DIR uthash.h)
if(NOT XXHASH_INCLUDE_DIR OR NOT UTHASH_INCLUDE_DIR)
    message(FATAL_ERROR
        "The headers of xxHash and uthash are needed (on Debian: libxxhash-dev, uthash-dev).")
endif()
include_directories(SYSTEM ${XXHASH_INCLUDE_DIR} ${UTHASH_INCLUDE_DIR})

find_path(OPENCL_INCLUDE_DIR CL/cl.h)
