#!/usr/bin/env bash
# Fuzzes the readers of scenes, lists and npz files on one core. Needs clang and libclang-rt-dev.
# Usage: tests/fuzz/run.sh [SECONDS]    (default 600)
# The corpus grows in build-fuzz/corpus, and an input that fails is saved beside it.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
build=$root/build-fuzz

cmake -S "$root" -B "$build" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS_RELEASE=-O1 \
    -DCMG_FUZZ=ON -DCMG_MUJOCO=OFF
cmake --build "$build" --target fuzz_scenes
mkdir -p "$build/corpus"
cd "$here/seeds" # where a scene finds its robot
time nice -n 19 "$build/tests/fuzz_scenes" "$build/corpus" "$here/seeds" \
    -dict="$here/scene.dict" -max_total_time="${1:-600}" -max_len=4096 -timeout=60 \
    -artifact_prefix="$build/" -print_final_stats=1
