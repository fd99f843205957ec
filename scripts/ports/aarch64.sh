# shellcheck shell=bash
# aarch64 Linux with glibc, under qemu-user. Kernels are built by the cross compiler.

install_port() {
    local qemu
    set_up build aarch64
    qemu=$(command -v qemu-aarch64) || true
    # Debian 12's version 7.2 hangs after a fork.
    if [[ -z $qemu || $("$qemu" --version) == *"version "[0-7].* ]]; then
        qemu=${prefix:?}/usr/bin/qemu-aarch64
        if ! "$qemu" --version &>/dev/null; then
            debian_apt 'deb MIRROR bookworm-backports main' download qemu-user
            dpkg-deb --fsys-tarfile "$prefix"/qemu-user_*.deb | tar -xC "$prefix" ./usr/bin/qemu-aarch64
            rm "$prefix"/qemu-user_*.deb
        fi
    fi
    # By default it emulates pointer authentication and SVE, which is slow.
    install_linux_port aarch64 aarch64-linux-gnu-gcc \
        -DCMAKE_CROSSCOMPILING_EMULATOR="$qemu;-cpu;neoverse-n1;-L;/usr/aarch64-linux-gnu"
}

test_port() {
    export TEST_UNDER_QEMU=1
    ln -sf /usr/bin/aarch64-linux-gnu-g++ "$prefix/bin/c++"
    ln -sf /usr/bin/aarch64-linux-gnu-g++ "$prefix/bin/g++"
    if [[ -n ${quick?} ]]; then
        test_linux_port
    else
        test_linux_port 'cpu.(languages|openmp)|sequences.host|reload|lifecycle.exit' \
            cpu_languages sequences reload lifecycle
    fi
}
