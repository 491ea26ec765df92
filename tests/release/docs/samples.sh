#!/usr/bin/env bash
# Usage: samples.sh PAGE   Compiles each c, cpp and objc block of the page, alone.
# COMPILE_c, COMPILE_cpp and COMPILE_objc hold the commands.
set -euo pipefail

page=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Other spellings are refused, or their samples would go unchecked.
awk -v work="$work" '
    /^ *```/ && open { open = 0; file = ""; next }
    /^ *```/ {
        open = 1
        language = $1; sub(/^`*/, "", language)
        if (language ~ /^(c|cpp|objc)$/) {
            file = work "/" FNR "." language
            printf "#line %d \"%s\"\n", FNR + 1, FILENAME >file
        } else if (tolower(language) ~ /^(c|h|c\+\+|cc|cxx|[ch]pp|objc.*|objective-?c.*)$/) {
            print FILENAME ":" FNR ": mark this block as c, cpp or objc" >"/dev/stderr"
            exit 1
        }
        next
    }
    file { print >file }' "$page"

shopt -s nullglob
samples=("$work"/*)
for sample in "${samples[@]}"; do
    command=COMPILE_${sample##*.}
    # shellcheck disable=SC2086 # a command with its flags
    ${!command} -c "$sample" -o "$work/sample.o"
done
echo "ok ${#samples[@]} samples in $page"
