# shellcheck shell=bash
# conda-forge's PoCL 7, about 500 MB.

install_driver() {
    conda_install 'etc/OpenCL/vendors/*.icd' pocl-cpu=7
}

test_driver() {
    test_opencl
}
