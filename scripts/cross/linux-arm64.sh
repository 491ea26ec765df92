#!/usr/bin/env bash
# Builds for 64-bit Arm Linux and runs the C programs under qemu.
source scripts/cross/common.sh

scripts/need gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user clang
need_rust aarch64-unknown-linux-gnu

build_with_cmake -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
NM=aarch64-linux-gnu-nm tests/release/abi/exports.sh "$out/prefix/lib/libtenure.so"
run_c_programs aarch64-linux-gnu-gcc \
    qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$out/prefix/lib"
