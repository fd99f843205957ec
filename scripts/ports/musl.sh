# shellcheck shell=bash
# x86-64 Linux with Debian's musl. Nothing is emulated.

install_port() {
    set_up build musl
    install_linux_port x86_64 musl-gcc
}

test_port() {
    echo "skipped cpu.languages, cpu.openmp: Debian has no C++ or OpenMP library for musl"
    test_linux_port 'lifecycle.(exit|fork|reports)|utilities_.*|sequences.host|reload|cache|packed' lifecycle test_{classify,print,random,time,handle_table} sequences reload cache_test packed
}
