#!/usr/bin/env bash
# Measures cmg-batch beside its peers and prints a Markdown table. See --help.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

BENCH=$ROOT/scripts/bench
WORK=$CMG_BUILD/bench
PEERS=$(realpath -m "${CMG_PEERS:-$WORK/peers}")
PACKAGES=(python=3.12 numpy scipy h5py jax=0.10 'jaxlib=0.10=cpu*' coal=3.0 eigen
    mujoco-python=3.12 libpinocchio=3.8 newton=1.6 'warp-lang=*=cpu*')

usage() {
    cat <<'END'
Usage: scripts/benchmark.sh [--quick] [SECTION]...

Runs cmg-batch and its peers on the same rows, checks that their answers agree, and prints a table.
It fails if they disagree, but not for a missed target. It needs two idle cores and 10 GB of disk.

  --quick      small sizes, to see that it works; the figures mean little

Sections (default: all):
  replay       five recordings, beside MuJoCo's kinematics and collision from C
  maniskill    a ManiSkill recording, beside Pinocchio with Coal from C++
  kinematics   the poses of the Stack model's bodies, beside mj_kinematics
  models       episodes that each have their own model, beside a replay that compiles each
  kitchen      a kitchen's bytes a row, and its memory
  cores        a kitchen on 2 ranks, and 2 threads, beside two unrelated runs
  crowd        3,000 moving bodies against 300
  hulls        the worst case: concentric round hulls
  earlier      dense labels and the readers, beside an earlier release
  memory       the step catalog in memory, beside JAX and Coal
  binding      the Python package, beside the C call that it makes
  command      the whole command, beside JAX and a plain read, write and sync
  growth       time and memory for ten times the rows
  formations   a million distinct formations against a hundred
  compound     10 bodies of 20 boxes on a table
  broadphase   beside Newton's broad phases
  reading      gzip chunks and short episodes, beside h5py
  analyze      analyze, beside h5py's reading of the same datasets
  events       events and select, likewise

Environment:
  CMG_BUILD       the build folder (default: build)
  CMG_PEERS       where the peers from conda-forge are, or will go (default: CMG_BUILD/bench/peers)
  CMG_SCRATCH     a folder on the disk to be measured (default: CMG_BUILD/bench)
  CMG_RECORDINGS  the public recordings, for which the pick demo otherwise stands in
  CMG_EARLIER     the program of release 1.0.0, without which earlier is skipped
END
}

install_peers() {
    conda_tool >/dev/null || die "the peers come from conda-forge; install micromamba or conda first"
    conda_environment "$PEERS" "${PACKAGES[@]}"
}

# build_cpp_driver NAME OPTION... These take a minute, so one that is up to date is kept.
build_cpp_driver() {
    local source=$BENCH/$1_driver.cpp library=$WORK/lib$1_driver.so
    [[ $library -nt $source ]] ||
        "${CXX:-c++}" -std=c++17 -O3 -DNDEBUG -Wall -Wextra -shared -fPIC \
            -isystem "$PEERS/include" -isystem "$PEERS/include/eigen3" \
            -o "$library" "$source" "${@:2}"
}

build_drivers() {
    local c=("${CC:-cc}" -std=c11 -O2 -Wall -Wextra -D_GNU_SOURCE -I"$ROOT")
    "${c[@]}" -shared -fPIC -o "$WORK/libcmg_driver.so" "$BENCH/cmg_driver.c" \
        "$CMG_BUILD/core/libcmg.a" -lm
    "${c[@]}" -shared -fPIC -isystem "$PEERS/include" -o "$WORK/libreplay_driver.so" \
        "$BENCH/replay_driver.c" "$PEERS/lib/libmujoco.so"
    "${c[@]}" -shared -fPIC -isystem "$PEERS/include" -o "$WORK/libkinematics_driver.so" \
        "$BENCH/kinematics_driver.c" "$CMG_BUILD/core/libcmg.a" "$PEERS/lib/libmujoco.so" -lm
    "${c[@]}" -pthread -o "$WORK/plain_io" "$BENCH/plain_io.c"
    "${c[@]}" -o "$WORK/peak_memory" "$BENCH/peak_memory.c"
    build_cpp_driver coal "$PEERS/lib/libcoal.so"
    build_cpp_driver pinocchio "$PEERS"/lib/lib{coal,pinocchio_{default,parsers,collision}}.so \
        -DPINOCCHIO_WITH_HPP_FCL -DPINOCCHIO_WITH_URDFDOM -DPINOCCHIO_ENABLE_TEMPLATE_INSTANTIATION \
        -DCOAL_{DISABLE_HPP_FCL_WARNINGS,BACKWARD_COMPATIBILITY_WITH_HPP_FCL} \
        -DBOOST_MPL_LIMIT_{LIST,VECTOR}_SIZE=30
}

if [[ " $* " == *" --help "* || " $* " == *" -h "* ]]; then
    usage
    exit
fi
mkdir -p "$WORK"
# Standard output is kept for the table.
{
    install_build_packages
    install_packages g++
    install_peers
    build "$CMG_BUILD" cmg-batch
    build_drivers
} >&2
export WARP_CACHE_PATH=$WORK/warp CMG_SCRATCH=${CMG_SCRATCH:-$WORK}
export CMG_RECORDINGS=${CMG_RECORDINGS:-$ROOT/../shared/datasets}
exec "$PEERS/bin/python" "$BENCH/main.py" "$@"
