# shellcheck shell=bash
# Windows x86-64, built with MinGW-w64 and run under Wine. With a CUDA toolkit, the simulated driver
# is built for Linux in $BUILD_DIR. TEST_WINDOWS_GCC may name the folder of a gcc.exe for Windows,
# and ANYDSL_ARTIC an artic for Linux, with which the JIT is tested.

compiler=x86_64-w64-mingw32-gcc-win32
toolchain=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 -DCMAKE_C_COMPILER="$compiler")

# Its own build takes longer to configure than this takes to compile.
build_jansson() {
    debian_apt 'deb-src MIRROR bookworm main' source --download-only jansson
    mkdir -p "${prefix:?}/jansson"
    tar -xf "$prefix"/jansson_*.orig.tar.gz -C "$prefix/jansson" --strip-components=1
    cp "$prefix"/jansson/{src/jansson.h,android/jansson_config.h} "$prefix/include"
    echo '#define HAVE_STDINT_H 1' >"$prefix/jansson/src/jansson_private_config.h"
    (cd "$prefix/jansson" && "$compiler" -c -DHAVE_CONFIG_H -DINITIAL_HASHTABLE_ORDER=3 -Isrc -I../include src/*.c &&
        x86_64-w64-mingw32-ar rcs ../lib/libjansson.a ./*.o)
}

install_port() {
    set_up build opencl windows
    link_headers /usr/include/{xxhash.h,ut{hash,list}.h,CL}
    build_check "${toolchain[@]}"
    rm -f "${prefix:?}/lib/libcheck.dll.a" # So that the tests need no DLL of Check.
    [[ -f $prefix/lib/libjansson.a ]] || build_jansson
}

find_cuda() {
    local linux=${BUILD_DIR:-${build:?}/linux}
    cmake -S . -B "$linux" --log-level=WARNING
    [[ -f $linux/tests/platforms/simulators/cuda/cmake_install.cmake ]] &&
        grep -q '^CUDA_PTXAS:FILEPATH=/' "$linux/CMakeCache.txt" || return 0
    cmake --build "$linux" --target sim_cuda
    mapfile -t cuda < <(sed -nE 's/^(CUDA|NVVM)_INCLUDE_DIR:/-D&/p' "$linux/CMakeCache.txt")
    cuda+=(-DRUNTIME_SIMULATOR_DIR="$(realpath "$linux/tests/platforms/simulators/cuda")")
}

test_port() {
    local cuda=() libraries status=0
    find_cuda
    ((${#cuda[@]})) || echo "skipped CUDA: the simulated driver needs a toolkit and clang-19"
    configure "${toolchain[@]}" "${cuda[@]}" -DCMAKE_FIND_ROOT_PATH="${prefix:?}" \
        -DCMAKE_INCLUDE_PATH=/include -DCMAKE_LIBRARY_PATH=/lib -DRUNTIME_LINUX_ARTIC="${ANYDSL_ARTIC:-}" \
        -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY \
        -DCMAKE_CROSSCOMPILING_EMULATOR="$PWD/tests/windows/under-wine"
    cmake --build "$build"

    libraries=$(dirname "$("$compiler" -print-file-name=libstdc++-6.dll)")
    export WINEPREFIX=$prefix/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    export WINEPATH=${TEST_WINDOWS_GCC:-$build/stand-ins;$libraries}
    unset CC CXX DISPLAY ANYDSL_ARTIC ANYDSL_CLANG
    # Wine's own processes would hold a test's output open, so they start here, and stay.
    mkdir -p "$WINEPREFIX"
    wineserver --persistent
    wineboot &>"$build/wine.log"
    # Wine takes long to start each test's process, so a quick run has few of the drivers' topics.
    run_tests "^(windows|conformance\\.host|(conformance\\.opencl|cuda\\.conformance)\\.${quick:+(launches|events)})" ||
        status=1
    wineserver --kill
    return "$status"
}
