#!/usr/bin/env bash
# scripts/new-boost unpacks a Boost only where it is needed, and overwrites none.
source tests/release/scripts/common.sh

# Usage: put_boost FOLDER VERSION
put_boost() {
    mkdir -p "$1/boost"
    echo "#define BOOST_VERSION $2" >"$1/boost/version.hpp"
}
export -f put_boost

stand_in apt-cache <<'SCRIPT'
printf 'libboost1.%s-dev - Boost\n' $OFFERED
SCRIPT
stand_in apt-get <<'SCRIPT'
echo "$*" >>"$scratch/calls"
[[ $* != *download* ]] || : >boost.deb
SCRIPT
stand_in dpkg-deb <<'SCRIPT'
put_boost "$3/usr/include" 108800
SCRIPT

a_new_system_boost_is_enough() {
    put_boost "$scratch/include" 108100
    run scripts/new-boost "$scratch/private"
    left_apt_alone
}

too_old_an_offer_is_refused() {
    put_boost "$scratch/include" 107400
    if OFFERED=74 run scripts/new-boost "$scratch/private"; then fail "it settled for 1.74"; fi
    said NEW_BOOST=
}

the_newest_is_unpacked_once() {
    OFFERED="74 88 83" run scripts/new-boost "$scratch/private"
    grep -q 'download libboost1.88-dev' "$scratch/calls" || fail "it did not take the newest"
    if grep -w install "$scratch/calls"; then fail "it installed something"; fi
    [ "$(ls "$scratch/private")" = boost ] || fail "it left more than the headers"
    run scripts/new-boost "$scratch/private"
    left_apt_alone
}

a_users_folder_is_not_overwritten() {
    put_boost "$scratch/own" 107500
    if OFFERED=88 run scripts/new-boost "$scratch/own"; then fail "it accepted 1.75"; fi
    said "too old"
    left_apt_alone
}

for step in a_new_system_boost_is_enough too_old_an_offer_is_refused the_newest_is_unpacked_once \
    a_users_folder_is_not_overwritten; do
    $step
    echo "ok $step"
done
