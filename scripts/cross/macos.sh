#!/usr/bin/env bash
# Links a universal libtenure.dylib, and C programs to it and to the archive. Nothing can be run.
source scripts/cross/common.sh

scripts/need clang lld llvm
need_rust aarch64-apple-darwin x86_64-apple-darwin

# Apple's SDK may not be passed on, but Zig's package has C headers and a stub of libSystem.
make_sdk() {
    local version=0.17.1
    local zig=$cache/ziglang-$version
    if [ ! -d "$zig" ]; then
        python3 -m pip --version >/dev/null || scripts/need python3-pip
        python3 -m pip install --quiet --no-deps --target "$zig" "ziglang==$version"
    fi
    mkdir -p "$1/usr/lib"
    ln -sfn "$zig/ziglang/lib/libc/include/any-darwin-any" "$1/usr/include"
    # The stub names only variants of arm64, which lld does not take for it.
    sed -E 's/arm64e(\.x1)?-/arm64-/g' "$zig/ziglang/lib/libc/darwin/libSystem.tbd" \
        >"$1/usr/lib/libSystem.tbd"
}
make_sdk "$out/sdk"

# Clang and CMake look for Apple's tools under Apple's names.
llvm=$(llvm-config --bindir)
mkdir -p "$out/bin"
ln -sf "$PWD/scripts/cross/lipo" "$out/bin/lipo"
ln -sf "$llvm/llvm-install-name-tool" "$out/bin/install_name_tool"
# CMake uses @rpath only if this says that the system is new enough.
printf '#!/bin/sh\necho 11.0\n' >"$out/bin/sw_vers"
chmod +x "$out/bin/sw_vers"
export PATH=$out/bin:$PATH:$llvm

toolchain=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_OSX_SYSROOT="$out/sdk"
    -DCMAKE_OSX_ARCHITECTURES='arm64;x86_64' -DCMAKE_OSX_DEPLOYMENT_TARGET=11.0
    -DCMAKE_C_COMPILER=clang -DCMAKE_C_COMPILER_TARGET=arm64-apple-macos11)
export LDFLAGS=-fuse-ld=lld
build_with_cmake "${toolchain[@]}"

dylib=$out/prefix/lib/libtenure.dylib
llvm-lipo "$dylib" -verify_arch arm64 x86_64 || fail "the library is not universal"
for arch in arm64 x86_64; do
    llvm-lipo "$dylib" -thin $arch -output "$out/$arch.dylib"
    NM=llvm-nm tests/release/abi/exports.sh "$out/$arch.dylib"
done

cmake -S tests/release/packaging/consumer -B "$out/consumer" "${toolchain[@]}" -DONLY_C=ON \
    -Dtenure_DIR="$out/prefix/lib/cmake/tenure" >/dev/null
cmake --build "$out/consumer"
for arch in arm64 x86_64; do
    [[ $(llvm-otool -arch $arch -L "$out/consumer/uses_shared") == *@rpath/libtenure.* ]] ||
        fail "the $arch consumer does not load the library through @rpath"
done
echo "ok linked $dylib and its consumers"
