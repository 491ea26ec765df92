#!/usr/bin/env bash
# The installed tenure-port makes a stand-in engine's CMake build link and run.
source tests/release/packaging/common.sh

prefix="$work/my tools"
game="$work/a game"
quietly make install PREFIX="$prefix" LIBDIR=lib64
cp -r tests/port/game "$game"
mkdir "$game/cocos2d/cocos/base"
touch "$game"/cocos2d/cocos/base/CC{Ref,AutoreleasePool,Scheduler}.{h,cpp}
quietly "$prefix/bin/tenure-port" "$game"

# One build folder, so that the sources are compiled once.
for shared in OFF ON; do
    quietly cmake -S "$game" -B "$work/build" -DBUILD_SHARED_LIBS=$shared
    quietly cmake --build "$work/build"
    "$work/build/game"
    linked=OFF
    if needs_shared "$work/build/game"; then linked=ON; fi
    [ $linked = $shared ] || fail "with BUILD_SHARED_LIBS=$shared, the wrong tenure is linked"
    echo "ok BUILD_SHARED_LIBS=$shared"
done
