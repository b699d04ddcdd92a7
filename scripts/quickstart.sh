#!/usr/bin/env bash
# Installs what is missing, builds cmg-batch, makes both demos and labels them under mpirun.
# Arguments go to CMake. CMG_BUILD names another build directory.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
build "$CMG_BUILD" cmg-batch "$@"

here=$(realpath --relative-base="$PWD" "$CMG_BUILD")
show_and_run "$here/cmg-batch" demo "$here/demo.h5" --force
show_and_run mpirun "$here/cmg-batch" "$here/demo.h5" --force
show_and_run "$here/cmg-batch" show "$here/demo.cmg.h5" --row 100

if [[ $("$here/cmg-batch" --version) =~ MuJoCo\ [0-9] ]]; then
    show_and_run "$here/cmg-batch" demo "$here/pick.h5" --task pick --force
    show_and_run mpirun "$here/cmg-batch" "$here/pick.h5" --force
    show_and_run "$here/cmg-batch" events "$here/pick.cmg.h5"
else
    printf '\nThe pick demo is left out, as it needs MuJoCo; see "Choosing MuJoCo" in docs/scenes.md.\n'
fi

printf '\nFor a dataset of your own, start with: %s inspect DATASET.h5\n' "$here/cmg-batch"
