#!/usr/bin/env bash
# Tests the report's page in Chromium and Firefox, with the program that is built already. Its
# arguments go to pytest: -k firefox tests one of them.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

FIREFOX=$(dirname "$MUJOCO_3")/firefox

install_test_packages
install_packages chromium chromium-driver python3-selenium
# Debian has Firefox, but no driver for it.
if ! command -v geckodriver >/dev/null; then
    conda_tool >/dev/null || die "Firefox needs geckodriver; install it, or micromamba to fetch it"
    conda_environment "$FIREFOX" firefox geckodriver
    PATH=$PATH:$FIREFOX/bin
fi
run_pytest tests/browser "$@"
