# shellcheck shell=bash
# NVIDIA's own libcuda from conda-forge, about 200 MB. It needs no GPU, and is shown none.

install_driver() {
    conda_install cuda-compat/libcuda.so.1 --no-deps cuda-compat-impl
}

test_driver() {
    set_up build test
    configure
    cmake --build "${build:?}" --target cuda_libcuda ||
        die "cannot build the test, which needs the headers of a CUDA toolkit"
    run_tests '^cuda\.libcuda$' TEST_REAL_LIBCUDA=1 CUDA_VISIBLE_DEVICES= \
        LD_LIBRARY_PATH="${prefix:?}/cuda-compat"
}
