#!/usr/bin/env bash
# Cross-compiles the core for 64-bit Arm, runs the tests of its vector code under qemu, and checks
# that NEON gives the same labels as this x86-64 machine, bit for bit.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

ARM_BUILD=$CMG_BUILD-neon
ARM_ROOT=$ARM_BUILD/root
ARM_LIBRARIES=$ARM_ROOT/usr/lib/aarch64-linux-gnu
VECTOR_TESTS=(core_kernel_accuracy core_kernel_culling core_kernel_rows core_broadphase
    core_repeats)

# Package lists of its own spare the system a second architecture.
fetch_cmocka() {
    local state=$ARM_BUILD/apt package
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$state/lists" -o Dir::State::status=/dev/null
        -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$state/lists/partial" "$ARM_ROOT"
    "${apt[@]}" update || true
    (cd "$state" && "${apt[@]}" download libcmocka0 libcmocka-dev) ||
        die "apt offers no cmocka for arm64; add a source that does (on Ubuntu, its ports archive)"
    for package in "$state"/*.deb; do
        dpkg-deb --extract "$package" "$ARM_ROOT"
    done
    rm -r "$state"
}

on_arm() {
    qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$ARM_LIBRARIES" "$ARM_BUILD/tests/$1"
}

[[ $(uname -m) == x86_64 ]] || die "this needs an x86-64 machine; on Arm, scripts/test.sh tests NEON"
install_build_packages
install_packages libcmocka-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
[[ -e $ARM_LIBRARIES/libcmocka.so ]] || fetch_cmocka

build "$CMG_BUILD" core_kernel_builds -DCMG_TESTS=ON
PKG_CONFIG_LIBDIR=$ARM_LIBRARIES/pkgconfig PKG_CONFIG_SYSROOT_DIR=$ARM_ROOT \
    build "$ARM_BUILD" core_kernel_builds -DCMG_CORE_ONLY=ON -DCMG_WERROR=ON \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
cmake --build "$ARM_BUILD" --parallel "$JOBS" --target "${VECTOR_TESTS[@]}"

for program in "${VECTOR_TESTS[@]}"; do
    on_arm "$program"
done

x86=$("$CMG_BUILD/tests/core_kernel_builds")
arm=$(on_arm core_kernel_builds)
grep -qx 'runs here: neon' <<<"$arm" || die "the NEON kernels did not run"
x86_hash=$(grep '^hash of the labels: ' <<<"$x86")
arm_hash=$(grep '^hash of the labels: ' <<<"$arm")
printf 'x86-64 %s\nArm    %s\n' "$x86_hash" "$arm_hash"
[[ $x86_hash == "$arm_hash" ]] || die "Arm's labels differ from x86-64's"
