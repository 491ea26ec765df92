#!/usr/bin/env bash
# scripts/abi must refuse each kind of break, and accept growth once it is recorded.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/old.h" <<'HEADER'
#include <stdint.h>
#define TN_FLAG 1
typedef uint64_t tn_id;
typedef void (*tn_fn)(tn_id id);
typedef struct tn_spec { uint32_t size; tn_id first; tn_id second; uint32_t last; } tn_spec;
tn_id tn_start(const tn_spec *spec);
void tn_stop(tn_id id);
HEADER
scripts/abi record "$work/old.h" "$work/old.txt"

edit() {
    sed "$1" "$work/old.h" >"$work/new.h"
    cp "$work/old.txt" "$work/new.txt"
}

refuses() {
    local verb=$1 expected=$2 output
    if output=$(scripts/abi "$verb" "$work/new.h" "$work/new.txt" 2>&1) ||
        [[ $output != *"$expected"* ]]; then
        echo "abi $verb should have failed with '$expected'; it said: $output" >&2
        exit 1
    fi
    cmp "$work/old.txt" "$work/new.txt"
}

breaks() {
    edit "$1"
    refuses check "$2"
    refuses record "$2"
}

grows() {
    edit "$1"
    refuses check "$2"
    scripts/abi record "$work/new.h" "$work/new.txt"
    scripts/abi check "$work/new.h" "$work/new.txt"
    [ -z "$(LC_ALL=C comm -23 "$work/old.txt" "$work/new.txt")" ]
}

breaks '/tn_stop/d' 'removed: function tn_stop'
breaks 's/tn_stop(tn_id/tn_stop(uint32_t/' 'removed: function tn_stop'
breaks 's/TN_FLAG 1/TN_FLAG 2/' 'removed: constant TN_FLAG'
breaks 's/uint64_t tn_id/int64_t tn_id/' 'removed: typedef tn_id'
breaks 's/void (\*tn_fn)/int (*tn_fn)/' 'removed: typedef tn_fn'
breaks 's/first; tn_id second/second; tn_id first/' 'removed: field tn_spec first'
breaks 's/last;/last; uint32_t more;/' 'inside the recorded size: field tn_spec more'
grows 's/last;/last; uint64_t more;/' 'field tn_spec more at 32'
grows 's/void tn_stop/void tn_pause(void); &/' 'function tn_pause'
echo "ok the ABI check refuses breaks and records growth"
