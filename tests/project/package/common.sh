# shellcheck shell=bash
# What the package tests share. Each takes the build folder, and works in a folder of its own whose
# name has a space.
set -euo pipefail
# shellcheck disable=SC2034 # The tests use it.
build=$1
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../../.." && pwd)
PATH=$CMAKE_FOLDER:$PATH
unset LD_LIBRARY_PATH AnyDSL_runtime_PLATFORMS_DIR
work=$(mktemp -d -t 'anydsl package.XXXXXX')
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "skipped package_${0##*/test-}: $*"
    exit 77
}

need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "there is no $program"
    done
}

# Usage: holds TEXT FILE
holds() {
    tr -s ' \n' ' ' <"$2" | grep -F -- "$1" >/dev/null || fail "'$1' is not in $2: $(cat "$2")"
}

# Usage: refuses MESSAGE COMMAND...
refuses() {
    ! "${@:2}" >refusal.txt 2>&1 || fail "this succeeded: ${*:2}"
    holds "$1" refusal.txt
}

# Usage: times_a_kernel PROGRAM
# The program must run the quickstart's kernel on the CPU, and on OpenCL if that has a device.
times_a_kernel() {
    (cd "$root/examples/kernels" && "$1") | tee timed.txt
    grep -qE '^CPU.* correct, kernel time [0-9]' timed.txt || fail "$1 timed nothing on the CPU"
    grep -qE '^OpenCL(: no devices|.* correct, kernel time [0-9])' timed.txt ||
        fail "$1 timed nothing on OpenCL"
}

# Usage: consume FOLDER CMAKE_OPTION...
# Builds a C and a C++ program with find_package, and runs them.
consume() {
    cp -r "$here/consumer" "$1-source"
    cp "$root/examples/quickstart.c" "$1-source"
    cmake -S "$1-source" -B "$1" -DVERSION="$VERSION" "${@:2}"
    cmake --build "$1"
    times_a_kernel "$work/$1/timed_c"
    times_a_kernel "$work/$1/timed_cxx"
    "$work/$1/with_own_fibers"
}
