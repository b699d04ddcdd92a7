#!/usr/bin/env bash
# Installs a fresh clone of the last commit in each of the manual's three ways, with the manual's own
# commands. Then it removes the clone, and uses what was installed. It needs root and micromamba, and
# removes the package again. Arguments go to CMake.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

require_root
install_build_packages
install_test_packages
install_packages git dpkg-dev file man-db sudo
if is_installed cmg-batch; then
    die "the package cmg-batch is installed, and this test would remove it"
fi

work=$(mktemp -d)
clean_up() {
    rm -rf "$work"
    if is_installed cmg-batch; then
        dpkg --purge cmg-batch
    fi
}
trap clean_up EXIT

# install_from_clone HOME START... runs the manual's commands that start so.
install_from_clone() {
    git clone --quiet "$ROOT" "$work/clone"
    mkdir "$1"
    (
        cd "$work/clone"
        # A compiler cache, if one is in use, can then serve the clone from the main build's objects.
        export HOME=$1 CCACHE_BASEDIR=$PWD
        # The settings wait in the cache, so that the commands stay as they are.
        mkdir build
        printf '%s\n' "${settings[@]#-D}" >build/CMakeCache.txt
        run_documented cluster.md "${@:2}"
    )
}

settings=("$@" CMG_TESTS=OFF "CMG_MUJOCO_ROOT=$MUJOCO_3")
install_from_clone "$work/a home" 'cmake -B build &&' 'cmake --install' '(cd build && cpack)'
# Container images tell dpkg to drop manuals.
dpkg --path-include='*' --install "$work"/clone/build/cmg-batch_*.deb
rm -rf "$work/clone"
CMG_PREFIX=/usr run_pytest tests/system/test_installed.py
dpkg --purge cmg-batch
CMG_PREFIX="$work/a home/.local" run_pytest tests/system/test_installed.py

settings=("$@")
install_from_clone "$work/home" 'micromamba create' 'export PKG_CONFIG_PATH=~/cmg-libraries' \
    'cmake -B build -DCMG_TESTS=OFF' 'cmake --install'
rm -rf "$work/clone"
CMG_PREFIX=$work/home/.local CMG_LIBRARIES=$work/home/cmg-libraries \
    run_pytest tests/system/test_installed.py
