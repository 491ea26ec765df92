#!/usr/bin/env bash
# Usage: links.sh PAGE...   Every relative link leads to a file, and to a heading if it names one.
set -euo pipefail

prose() { awk '/^ *```/ { fenced = !fenced; next } !fenced' "$1"; }

targets() {
    # shellcheck disable=SC2016 # the backticks are Markdown's
    prose "$1" | sed 's/`[^`]*`//g' |
        { grep -oE '\]\([^) ]+|^\[[^]]+\]: +[^ ]+|(src|href)="[^"]+' || true; } |
        sed -E 's/^(\]\(|\[[^]]+\]: +|[a-z]+=")//'
}

anchors() {
    prose "$1" | sed -n 's/^##* //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

status=0 checked=0
for page in "$@"; do
    while read -r link; do
        [[ $link =~ ^[a-z]+: ]] && continue
        file=$(dirname "$page")/${link%%#*}
        [[ $link == '#'* ]] && file=$page
        checked=$((checked + 1))
        if [ ! -e "$file" ]; then
            echo "$page: the link $link leads to no file" >&2
            status=1
        elif [[ $file == *.md && $link == *'#'* ]] &&
            ! grep -qxF -- "${link#*#}" <(anchors "$file"); then
            echo "$page: the link $link leads to no heading" >&2
            status=1
        fi
    done < <(targets "$page")
done
[ $status != 0 ] || echo "ok $checked links in $# pages"
exit $status
