#!/usr/bin/env bash
# Labels across two network namespaces that stand for two hosts, joined only by TCP. It needs root.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

run_on_two_hosts() {
    # The namespaces' names are kept under /run, so a private one takes them away with it.
    mount -t tmpfs tmpfs /run
    local host
    for host in 1 2; do
        ip netns add "host$host"
    done
    ip link add wire netns host1 type veth peer name wire netns host2
    for host in 1 2; do
        ip -n "host$host" address add "192.0.2.$host/24" dev wire
        ip -n "host$host" link set lo up
        ip -n "host$host" link set wire up
    done
    run_pytest tests/system/test_two_hosts.py
}

require_root
install_build_packages
install_test_packages
install_packages iproute2 hostname mount
build "$CMG_BUILD" all
isolated run_on_two_hosts
