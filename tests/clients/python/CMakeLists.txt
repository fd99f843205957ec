# Python cannot load a library with sanitizers, and one compiler's build shows all there is to see.
if(RUNTIME_SANITIZE OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    return()
endif()

if(NOT TARGET python_native)
    add_skipped_test(python.package "it needs Python 3.10 and its headers" LABELS python)
    return()
endif()

set(in_venv ${CMAKE_CURRENT_SOURCE_DIR}/environment ${RUNTIME_TEST_CACHE}/python)
set(pytest ${in_venv} python -m pytest --quiet -p no:cacheprovider)
set(package PYTHONPATH=${PROJECT_BINARY_DIR}/python)

add_runtime_test(python.package COMMAND ${pytest} LABELS python slow
    DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ENVIRONMENT ${package})
add_runtime_test(python.install COMMAND ${in_venv} ${CMAKE_CURRENT_SOURCE_DIR}/check-install
    $<$<TARGET_EXISTS:anydsl>:--has-jansson> LABELS python slow)

if(CUDA_TOOLS_MISSING OR SIM_MISSING)
    add_skipped_test(python.cuda "it needs the simulated CUDA driver" LABELS python cuda)
else()
    add_runtime_test(python.cuda
        COMMAND ${pytest} cuda_dlpack.py cuda_kernels.py cuda_tools.py test_arrays.py test_dlpack.py
            test_kernels.py test_launches.py test_modules.py test_sequences.py test_tools.py
            test_views.py -k cuda
        LABELS python cuda slow DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        ENVIRONMENT ${package} ${SIM_CUDA_ENVIRONMENT} SIM_SCHEDULE=lazy TEST_PLATFORMS=cuda
            TEST_REQUIRE_DEVICES=1)
endif()
