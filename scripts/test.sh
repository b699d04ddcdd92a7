#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the unit and end-to-end tests.
# Arguments go to CMake. CMG_BUILD names another build directory.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_build_packages
install_test_packages
build "$CMG_BUILD" all -DCMG_TESTS=ON "$@"
run_unit_tests "$CMG_BUILD"

# Each test starts ranks of its own, so more workers than this gain nothing.
run_pytest --numprocesses $((JOBS < 8 ? JOBS : 8)) tests/e2e
