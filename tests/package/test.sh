#!/usr/bin/env bash
# Builds and runs the programs of consumer/ outside the checkout, against Tadpole in one of the ways that it ships.
# Usage: test.sh installed BUILD_FOLDER | deb BUILD_FOLDER | fetched [CMAKE_OPTION...]
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/consumer" "$work"

fail() {
  echo "$1" >&2
  exit 1
}

expect_answer() {
  [[ $("$1") == "1 0 1" ]] || fail "$1 did not print 1 0 1"
}

with_cmake() {
  cmake -S "$work/consumer" -B "$work/build" --log-level=WARNING "$@"
  cmake --build "$work/build" --parallel "$(nproc)"
  expect_answer "$work/build/from_cpp"
  expect_answer "$work/build/from_c"
}

# The argument is the prefix.
use_installation() {
  with_cmake -DCMAKE_PREFIX_PATH="$1"
  grep -q "^tadpole_DIR:PATH=$1/" "$work/build/CMakeCache.txt" || fail "CMake found another installation"

  local flags libdir name
  PKG_CONFIG_PATH=$(dirname "$(find "$1" -name tadpole.pc)")
  export PKG_CONFIG_PATH
  libdir=$(pkg-config --variable=libdir tadpole)
  read -ra flags < <(pkg-config --cflags --libs tadpole)
  cc -std=c99 "$work/consumer/main.c" "${flags[@]}" -Wl,-rpath,"$libdir" -o "$work/from_pkg_config"
  expect_answer "$work/from_pkg_config"

  nm --dynamic --defined-only --demangle "$libdir/libtadpole.so" |
    sed -E 's/^[^ ]+ . //; s/[(<[].*//; s/.*(::~?| )//' | sort -u >"$work/exports"
  while read -r name; do
    grep -rqwF "$name" "$1/include" || fail "The library exports $name, which no installed header declares"
  done <"$work/exports"
}

case $1 in
  installed)
    cmake --install "$2" --prefix "$work/first" >/dev/null
    mv "$work/first" "$work/moved"
    use_installation "$work/moved"
    ;;
  deb)
    cpack --config "$2/CPackConfig.cmake" -B "$work/packages"
    dpkg-deb --field "$work"/packages/*.deb Package Version Depends
    dpkg-deb --extract "$work"/packages/*.deb "$work/root"
    use_installation "$work/root/usr"
    ;;
  fetched)
    top=$(git -C "$here" rev-parse --show-toplevel)
    with_cmake -DTADPOLE_GIT="file://$top" -DTADPOLE_TAG="$(git -C "$top" rev-parse HEAD)" "${@:2}"
    for folder in tests examples benchmarks; do
      [[ ! -e $work/build/_deps/tadpole-build/$folder ]] || fail "The user's build has Tadpole's $folder"
    done
    ;;
  *) fail "The first argument is $1; expected installed, deb or fetched" ;;
esac
