# shellcheck shell=bash
# What the scripts share: where things are, Debian and Ubuntu packages, and building. Source it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CMG_BUILD=$(realpath -m "${CMG_BUILD:-$ROOT/build}")
export CMG_BUILD
JOBS=$(env -u OMP_NUM_THREADS nproc)
# Debian's python3-* packages serve only its own interpreter, which may not be first on PATH.
export CMG_PYTHON=${CMG_PYTHON:-/usr/bin/python3}
# Outside the checkout, since an installed program goes on using it.
MUJOCO_3=${XDG_DATA_HOME:-$HOME/.local/share}/cmg-batch/mujoco

if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

is_installed() {
    dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

is_offered() {
    [[ $(LC_ALL=C apt-cache policy "$1" 2>/dev/null) == *'Candidate: '[0-9]* ]]
}

can_be_root() {
    ((EUID == 0)) || command -v sudo >/dev/null
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@"
}

# Installs those of the packages that are missing, and asks for no privileges if none is.
install_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; going on as if these were installed: $*" >&2
        return
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    can_be_root || die "sudo is missing; run this as root: apt-get install ${missing[*]}"
    echo "Installing ${missing[*]}" >&2
    # One unreachable source need not stop us: the packages may well come from another.
    apt_get update >&2 || true
    apt_get install -y --no-install-recommends "${missing[@]}" >&2
}

install_build_packages() {
    install_packages gcc libc6-dev make cmake pkgconf libopenmpi-dev openmpi-bin libhdf5-dev \
        libjansson-dev libxxhash-dev libxml2-dev liblzf-dev libdeflate-dev libqhull-dev libpng-dev \
        libassimp-dev libzip-dev zlib1g-dev
    install_mujoco
}

# Prints the path of micromamba, mamba or conda, and fails if the machine has none.
conda_tool() {
    local tool
    for tool in micromamba "${MAMBA_EXE:-mamba}" "${CONDA_EXE:-conda}"; do
        type -P "$tool" && return
    done
}

# conda_environment PREFIX PACKAGE... makes it, from conda-forge alone, unless it is there already.
conda_environment() {
    [[ $(cat "$1/cmg-packages" 2>/dev/null) != "${*:2}" ]] || return 0
    echo "Installing ${*:2} into $1" >&2
    "$(conda_tool)" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
        "${@:2}" >&2 && echo "${*:2}" >"$1/cmg-packages"
}

# Debian has only MuJoCo 2, which lacks some of today's MJCF. It is installed all the same, for the
# shared library, where conda-forge's MuJoCo needs a newer C++ runtime than the system has.
install_mujoco() {
    if conda_tool >/dev/null && ! conda_environment "$MUJOCO_3" libmujoco=3.12; then
        echo "Going on without MuJoCo 3." >&2
    fi
    if ! is_installed libmujoco-dev &&
        ! { can_be_root && is_offered libmujoco-dev && install_packages libmujoco-dev; }; then
        echo "Going on without libmujoco-dev, which only MuJoCo models need." >&2
    fi
}

install_test_packages() {
    install_packages libcmocka-dev python3 python3-pytest python3-pytest-xdist python3-numpy \
        python3-scipy python3-h5py python3-xarray python3-netcdf4 python3-h5netcdf python3-pandas \
        graphviz hdf5-tools time
}

# build DIRECTORY TARGET [CMAKE_OPTION]...
build() {
    local mujoco=()
    # A build that has chosen its MuJoCo keeps it.
    if [[ -e $MUJOCO_3/cmg-packages ]] && ! grep -qs '^CMG_MUJOCO_ROOT:' "$1/CMakeCache.txt"; then
        mujoco=("-DCMG_MUJOCO_ROOT=$MUJOCO_3")
    fi
    # Scripts that run side by side take turns.
    mkdir -p "$1"
    flock "$1" cmake -S "$ROOT" -B "$1" --log-level=WARNING "${mujoco[@]}" "${@:3}"
    flock "$1" cmake --build "$1" --parallel "$JOBS" --target "$2"
}

run_unit_tests() {
    (cd "$1" && ctest --parallel "$JOBS" --output-on-failure --no-tests=error)
}

run_pytest() {
    (cd "$ROOT" && PYTHONPATH=tests/e2e "$CMG_PYTHON" -m pytest -q -rs "$@")
}

# documented PAGE START... prints the commands of a page of the manual that start so.
documented() {
    "$CMG_PYTHON" "$ROOT/tests/e2e/pages.py" "$ROOT/docs/$1" "${@:2}"
}

# Runs those commands in one shell, and says yes when apt asks whether to go on.
run_documented() {
    local commands
    commands=$(documented "$@")
    bash -exc "$commands" <<<y
}

require_root() {
    ((EUID == 0)) || die "this test needs root; run it with sudo"
}

# Runs a function of this script in new network, process, mount and host-name namespaces. Nothing
# outside can be reached from there, and when it returns the kernel ends whatever it started.
isolated() {
    ROOT=$ROOT unshare --net --pid --uts --fork --mount-proc --kill-child \
        bash -euo pipefail -c "$(declare -f); $1" "$0"
}

# Prints a command as one would type it, and runs it.
show_and_run() {
    printf '\n$ %s\n' "$*"
    "$@"
}
