#!/usr/bin/env bash
# Builds a DLL with MinGW and runs the C programs under wine.
source scripts/cross/common.sh

scripts/need gcc-mingw-w64-x86-64-win32 wine wine64 clang
need_rust x86_64-pc-windows-gnu

build_with_cmake -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc
OBJDUMP=x86_64-w64-mingw32-objdump tests/release/abi/exports.sh "$out/prefix/bin/tenure.dll"

# The overrides keep wine from offering to download Mono and Gecko.
export WINEPREFIX=$cache/wine WINEDEBUG=-all,err+module WINEDLLOVERRIDES='mscoree,mshtml='
cp "$out/prefix/bin/tenure.dll" "$out"
x86_64-w64-mingw32-gcc -shared scripts/cross/bcryptprimitives.c -o "$out/bcryptprimitives.dll"
run_c_programs x86_64-w64-mingw32-gcc wine
