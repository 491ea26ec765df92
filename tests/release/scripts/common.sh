#!/usr/bin/env bash
# Sourced by the tests of scripts/. They run on a PATH that has a few basic tools, the compilers,
# and stand-ins for Debian's tools, so nothing reaches the real apt.
set -euo pipefail
unset CC CXX CFLAGS CXXFLAGS

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export scratch

mkdir "$scratch/bin"
for tool in bash c++ cat env flock grep mkdir mktemp mv rm sed sort tail; do
    ln -s "$(type -P $tool)" "$scratch/bin"
done

fail() {
    echo "FAILED: $*" >&2
    cat "$scratch/output" >&2
    exit 1
}

# Usage: stand_in NAME <SCRIPT
stand_in() {
    { echo '#!/usr/bin/env bash' && cat; } >"$scratch/bin/$1"
    chmod +x "$scratch/bin/$1"
}

# Usage: run SCRIPT ARGUMENT...   The stand-ins note their calls in $scratch/calls.
run() {
    : >"$scratch/calls"
    PATH=$scratch/bin "$@" >"$scratch/output" 2>&1
}

said() { grep -qF -- "$1" "$scratch/output" || fail "expected to read: $1"; }
left_apt_alone() { [ ! -s "$scratch/calls" ] || fail "apt ran: $(<"$scratch/calls")"; }

# The compiler sees only the headers in $scratch/include.
mkdir "$scratch/include"
export CXXFLAGS="-nostdinc -isystem $scratch/include"
