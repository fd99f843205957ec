# shellcheck shell=bash
# What quickstart and test share. Sourcing it moves to the top of the project.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# set_up GROUP...
set_up() {
    # The tools may have come from elsewhere than apt, and CMake says so if one is really absent.
    scripts/install-packages "$@" || echo "Going on with what is installed." >&2
    if command -v ninja >/dev/null; then
        export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
}
