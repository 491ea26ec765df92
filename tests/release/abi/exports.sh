#!/usr/bin/env bash
# Usage: exports.sh LIBRARY   The library exports the functions of tenure.h and nothing else.
set -euo pipefail

exported() {
    case $1 in
    *.dylib) "${NM:-nm}" -gUj "$1" | sed -n 's/^_//p' ;;
    *.dll) "${OBJDUMP:-objdump}" -p "$1" | sed -n '/Name Pointer\] Table/,/^$/s/.*[0-9]\] //p' ;;
    *.a) "${NM:-nm}" -g --defined-only "$1" | awk 'NF == 3 { print $3 }' ;;
    *) "${NM:-nm}" -D --defined-only "$1" | awk '{ print $3 }' ;;
    esac
}

declared=$(scripts/abi describe include/tenure.h | awk '$1 == "function" { print $2 }')
[ -n "$declared" ]
diff -u --label declared --label "exported by $1" <(sort <<<"$declared") <(exported "$1" | sort -u)
echo "ok $(basename "$1") exports exactly the $(wc -l <<<"$declared") declared functions"
