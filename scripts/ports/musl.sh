# shellcheck shell=bash
# x86-64 Linux with Debian's musl. Nothing is emulated.

install_port() {
    set_up build musl
    install_linux_port x86_64 musl-gcc
}

test_port() {
    echo "skipped cpu.languages, cpu.openmp: Debian has no C++ or OpenMP library for musl"
    if [[ -n ${quick?} ]]; then
        test_linux_port 'conformance.small_stacks'
    else
        local tests='conformance.small_stacks|lifecycle.(exit|fork|reports)|sequences.host'
        test_linux_port "$tests|reload|cache|formats.so|packed|utilities.*" lifecycle sequences reload \
            cache_test saved_artifacts packed test_{classify,print,random,time,handle_table}
    fi
}
