# shellcheck shell=bash
# conda-forge's build of Intel's CPU runtime for OpenCL, about 500 MB.

install_driver() {
    conda_install 'etc/OpenCL/vendors/*.icd' intel-opencl-rt
}

test_driver() {
    test_opencl
}
