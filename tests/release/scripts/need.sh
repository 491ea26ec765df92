#!/usr/bin/env bash
# scripts/need installs only what is absent, and removes nothing.
source tests/release/scripts/common.sh

stand_in id <<<'echo 0'
stand_in dpkg-query <<'SCRIPT'
grep -qxF -- "${!#}" "$scratch/installed" && echo installed
SCRIPT

# Like the real one, it settles a conflict by removing a package unless it is told not to.
stand_in apt-get <<'SCRIPT'
echo "$*" >>"$scratch/calls"
[[ " $* " == *" install "* ]] || exit 0
if [[ " $* " == *" libboost-dev "* ]] && grep -qx libboost1.81-dev "$scratch/installed"; then
    [[ " $* " != *" --no-remove "* ]] || exit 100
    sed -i /libboost1.81-dev/d "$scratch/installed"
fi
for word in "$@"; do
    [[ $word =~ ^(-|DPkg|install$) ]] || echo "$word" >>"$scratch/installed"
done
SCRIPT

has_packages() {
    [ "$(xargs <"$scratch/installed")" = "$1" ] || fail "installed: $(xargs <"$scratch/installed")"
}

a_header_from_another_package_counts() {
    echo libboost1.81-dev >"$scratch/installed"
    mkdir "$scratch/include/boost"
    touch "$scratch/include/boost/asio.hpp"
    run scripts/need libboost-dev || fail "it refused the user's Boost"
    left_apt_alone
    rm -r "$scratch/include/boost"
}

a_tool_from_no_package_counts() {
    stand_in dot </dev/null
    stand_in cmake </dev/null
    run scripts/need graphviz cmake
    left_apt_alone
}

only_what_is_absent_is_installed_and_only_once() {
    echo known-only-to-dpkg >"$scratch/installed"
    run scripts/need graphviz libev-dev known-only-to-dpkg unheard-of
    has_packages "known-only-to-dpkg libev-dev unheard-of"
    said "packages: libev-dev unheard-of"
    run scripts/need libev-dev unheard-of
    left_apt_alone
}

a_conflict_is_refused() {
    echo libboost1.81-dev >"$scratch/installed"
    if run scripts/need libboost-dev; then fail "it installed a package that conflicts"; fi
    has_packages libboost1.81-dev
    said "Could not install libboost-dev"
}

asking_for_nothing_does_nothing() {
    run scripts/need
    left_apt_alone
}

without_apt_it_names_only_what_is_absent() {
    rm "$scratch/bin"/{apt-get,dpkg-query,flock}
    run scripts/need graphviz libev-dev
    said "equivalents of: libev-dev"
}

for step in a_header_from_another_package_counts a_tool_from_no_package_counts \
    only_what_is_absent_is_installed_and_only_once a_conflict_is_refused \
    asking_for_nothing_does_nothing without_apt_it_names_only_what_is_absent; do
    $step
    echo "ok $step"
done
