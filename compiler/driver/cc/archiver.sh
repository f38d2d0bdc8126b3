#!/bin/sh
# Runs the archiver that understands the compiler's objects for link-time
# optimisation. CMake takes "stencil-" for the prefix of a toolchain, so beside
# stencil-cc it looks for stencil-gcc-ar, stencil-llvm-ranlib and their like.
# This script is installed under each of those names.
set -eu

wrapper=$(dirname "$0")/stencil-cc
if [ -z "${STENCILC_CC:-}" ] && [ -n "${STENCILC_CXX:-}" ]; then
  wrapper=$(dirname "$0")/stencil-c++
fi
tool=${0##*-}

case ${0##*/} in
*gcc-*)
  plugin=$("$wrapper" -print-file-name=liblto_plugin.so)
  if [ -f "$plugin" ]; then
    set -- --plugin "$plugin" "$@"
  fi
  ;;
*)
  if program=$(command -v "$("$wrapper" "-print-prog-name=llvm-$tool")"); then
    exec "$program" "$@"
  fi
  ;;
esac
exec "$("$wrapper" "-print-prog-name=$tool")" "$@"
