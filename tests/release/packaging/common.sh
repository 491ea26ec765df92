#!/usr/bin/env bash
# Sourced by the packaging tests: a folder outside the checkout, and their shared steps.
set -euo pipefail
unset MAKEFLAGS MFLAGS MAKELEVEL LD_LIBRARY_PATH

here=$PWD/tests/release/packaging
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "$*"; }
}

# Programs that were linked to 0.1 ask the loader for this name, so it must never change.
needs_shared() { readelf -d "$1" | grep 'NEEDED.*\[libtenure\.so\.0\]' >/dev/null; }

# Usage: build_consumer BUILD_DIR CMAKE_ARGUMENT...
build_consumer() {
    local build=$1
    shift
    cp -r "$here/consumer" "$work/"
    quietly cmake -S "$work/consumer" -B "$build" "$@"
    quietly cmake --build "$build"
    quietly ctest --test-dir "$build" --output-on-failure --no-tests=error
    needs_shared "$build/uses_shared" || fail "tenure::tenure is not libtenure.so.0"
    if needs_shared "$build/uses_static"; then fail "tenure::static needs the shared library"; fi
}
