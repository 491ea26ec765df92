#!/usr/bin/env bash
# Sourced by the script of each platform. Downloads are kept outside the checkout.
set -euo pipefail
unset MAKEFLAGS MFLAGS MAKELEVEL

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenure
out=$PWD/target/cross/$(basename "$0" .sh)
mkdir -p "$cache" "$out"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

has_rust_targets() {
    local target
    for target in "$@"; do
        [ -d "$(rustc --print sysroot)/lib/rustlib/$target/lib" ] || return 1
    done
}

# Installs the oldest supported Rust from conda-forge, and puts it first on the PATH.
use_conda_rust() {
    local version target verb=create packages=()
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    local prefix=$cache/rust-$version
    for target in "$@"; do
        if [[ $target == *windows* ]]; then
            # conda-forge has no standard library for this target, so cargo builds one.
            export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
            packages+=("rust-src=$version")
        else
            packages+=("rust-std-$target=$version")
        fi
    done
    [ ! -d "$prefix" ] || verb=install
    micromamba $verb --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        "rust=$version" "${packages[@]}"
    export PATH=$prefix/bin:$PATH
}

# Makes `cargo` one that can build for these targets. CROSS_RUST=conda skips rustup.
need_rust() {
    if [ "${CROSS_RUST-}" != conda ]; then
        has_rust_targets "$@" && return
        command -v rustup >/dev/null && rustup target add "$@" && has_rust_targets "$@" && return
    fi
    command -v micromamba >/dev/null ||
        fail "no Rust standard library for $*. Install rustup or micromamba and run this again."
    use_conda_rust "$@"
}

# Builds through CMakeLists.txt, as a user's cross build would, and installs into $out/prefix.
build_with_cmake() {
    scripts/need cmake
    cmake -S . -B "$out/build" -DCMAKE_BUILD_TYPE=Release -DTENURE_CARGO="$(command -v cargo)" \
        -DCMAKE_INSTALL_PREFIX="$out/prefix" -DCMAKE_INSTALL_LIBDIR=lib "$@" >/dev/null
    cmake --build "$out/build"
    cmake --install "$out/build" >/dev/null
}

# Usage: run_c_programs COMPILER RUNNER...
# Runs the portable C tests and examples on the shared library, and a consumer on the static one.
run_c_programs() {
    local compiler=$1 source program failed=() passed=0 lib=$out/prefix/lib
    local flags=(-std=c99 -O1 -Wall -Wextra -Werror "-I$out/prefix/include")
    shift
    shopt -s nullglob
    for source in tests/c/*/*.c c_examples/*/*.c; do
        case $source in
        */posix_* | */servers/* | */memory/* | */sanitizer/* | */soak/*) continue ;;
        esac
        program=$out/${source//\//-}.exe
        if "$compiler" "${flags[@]}" "$source" -o "$program" "-L$lib" -ltenure &&
            "$@" "$program" >"$program.log" 2>&1; then
            passed=$((passed + 1))
        else
            failed+=("$source")
            tail -n 5 "$program.log" >&2 || true
        fi
    done
    [ ${#failed[@]} = 0 ] || fail "${failed[*]}"
    [ $passed -gt 0 ] || fail "found no C program"

    # shellcheck disable=SC2046 # the flags are meant to be split
    "$compiler" "${flags[@]}" tests/release/packaging/consumer/plain.c -o "$out/static.exe" \
        "$lib/libtenure.a" $(sed -n 's/^Libs.private: //p' "$lib/pkgconfig/tenure.pc")
    "$@" "$out/static.exe"
    echo "ok ran $passed C programs and a static consumer under $1"
}
