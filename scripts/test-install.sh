#!/usr/bin/env bash
# Builds a fresh clone of the last commit, installs it into a prefix and from a .deb, removes the
# clone, and uses what was installed. It needs root, and removes the package again.
# Arguments go to CMake.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

require_root
install_build_packages
install_test_packages
install_packages git dpkg-dev file man-db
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

git clone --quiet "$ROOT" "$work/clone"
# A compiler cache, if one is in use, can then serve the clone from the main build's objects.
CCACHE_BASEDIR=$work/clone ROOT=$work/clone build "$work/clone/build" all -DCMG_TESTS=OFF "$@"
cmake --install "$work/clone/build" --prefix "$work/a home/.local" >/dev/null
(cd "$work/clone/build" && cpack -B "$work")
rm -rf "$work/clone"

CMG_PREFIX="$work/a home/.local" run_pytest tests/system/test_installed.py

# Container images tell dpkg to drop manuals.
dpkg --path-include='*' --install "$work"/cmg-batch_*.deb
CMG_PREFIX=/usr run_pytest tests/system/test_installed.py
