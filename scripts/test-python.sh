#!/usr/bin/env bash
# Installs the Python package from a clone's git URL, and again from the wheel that this built, into
# fresh environments. Then it removes the clone and tests both. It needs root, and micromamba or
# conda. Arguments go to CMake.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

BASE=$(realpath -m "${CMG_PYTHON_BASE:-$CMG_BUILD/python}")

conda_tool >/dev/null || die "the packages come from conda-forge; install micromamba or conda first"
install_build_packages
install_packages git sudo
run_documented python.md 'sudo apt-get install gcc'
conda_environment "$BASE" python=3.12 pip scikit-build-core libmujoco=3.12 h5py pandas scipy \
    pytest mypy xarray netcdf4 h5netcdf
build "$CMG_BUILD" cmg-batch

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# pip_install ENVIRONMENT WHAT runs the manual's command for it, with no index to ask and with MPI and
# HDF5 hidden from CMake. To pip, a 0 turns the isolation off.
pip_install() {
    local command
    command=$(documented python.md 'pip install')
    "$BASE/bin/python" -m venv --system-site-packages --without-pip "$work/$1"
    PIP_QUIET=1 PIP_NO_INDEX=1 PIP_NO_BUILD_ISOLATION=0 PIP_CACHE_DIR=$work/cache \
        bash -exc "\"\$0\" -m ${command/git+URL/\"\$1\"}" "$work/$1/bin/python" "$2"
}

export CC=${CC:-cc} CMAKE_BUILD_PARALLEL_LEVEL=$JOBS
export CMAKE_ARGS="$* -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON -DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON"
git clone --quiet "$ROOT" "$work/clone"
# pip keeps the wheel of a commit that is named in full. It builds within TMPDIR, and paths that are
# relative to that let a compiler cache, if one is in use, serve it from the main build's objects.
TMPDIR=$work CCACHE_BASEDIR=$work SKBUILD_BUILD_DIR=build \
    pip_install from-git "git+file://$work/clone@$(git -C "$work/clone" rev-parse HEAD)"
rm -rf "$work/clone"
pip_install from-wheel "$(find "$work/cache" -name 'cmg_labels-*.whl')"

export CMG_INSTALLED=1
CMG_PYTHON=$work/from-git/bin/python run_pytest tests/system/test_wheel.py \
    tests/e2e/test_python_catalog.py -k 'environments_own or known_gaps or commands_bits'
CMG_PYTHON=$work/from-wheel/bin/python run_pytest tests/system/test_wheel.py \
    tests/e2e/test_python_*.py
