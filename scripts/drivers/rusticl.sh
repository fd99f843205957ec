# shellcheck shell=bash
# Mesa's rusticl on llvmpipe, from Debian unstable, with all that it loads: about 400 MB.

# Runs apt on lists of its own, as for a machine with nothing installed.
private_apt() {
    apt-get -qq -y -o Dir::Etc::SourceList="${prefix:?}/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State="$prefix/apt" -o Dir::State::Status=/dev/null -o Dir::Cache="$prefix/apt" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "$@"
}

install_driver() {
    local mirror package
    has_file installed && return
    # shellcheck disable=SC2016
    mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)}
    [[ -n $mirror ]] || die "apt knows no Debian mirror: run apt-get update, or set DEBIAN_MIRROR"
    mkdir -p "${prefix:?}"/apt/{lists,archives}/partial
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" \
        >"$prefix/apt/sources.list"
    private_apt update --error-on=any
    private_apt install --download-only --no-install-recommends mesa-opencl-icd
    for package in "$prefix"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$prefix"
    done
    rm -r "${prefix:?}/apt"
    touch "$prefix/installed"
}

# It needs a newer C library, and names /usr/lib/clc. So the tests, and nothing else, see its files
# laid over /usr/lib.
test_driver() {
    # shellcheck disable=SC2016
    local overlay='cd "$0" && mount -t overlay -o lowerdir=usr/lib:/usr/lib overlay /usr/lib &&
        cd "$OLDPWD" && exec "$@"'
    test_opencl RUSTICL_ENABLE=llvmpipe MESA_SHADER_CACHE_DIR="$prefix/cache" \
        unshare --map-root-user --mount sh -c "$overlay" "$prefix"
}
