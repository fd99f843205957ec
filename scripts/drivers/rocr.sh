# shellcheck shell=bash
# AMD's ROCr from conda-forge, about 200 MB, over the stand-in for the kernel driver in
# tests/platforms/simulators/kfd.

install_driver() {
    conda_install lib/libhsa-runtime64.so.1 rocr-runtime=6.3.3
}

test_driver() {
    set_up build hsa test
    configure
    cmake --build "${build:?}" --target rocr_tests
    run_tests '^(rocr\..*|program_.*_amdgpu)$' TEST_ROCR_DIR="${prefix:?}/lib"
}
