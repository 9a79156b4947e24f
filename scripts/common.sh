# shellcheck shell=bash
# Sourced by the other scripts: stops at the first error, goes to the top of the checkout, and installs packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Installs those of the named Debian or Ubuntu packages that are missing.
need() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# The CMake preset: "release" has CUDA if nvcc is found, and "host" never has.
# shellcheck disable=SC2034
preset=${TADPOLE_PRESET:-release}

need_build_tools() {
  need g++ make cmake ninja-build ccache pkgconf libhwy-dev libboost-dev libgtest-dev libgmock-dev zlib1g-dev
}

# Configures the preset that is the first argument. The others go to CMake. A newer compiler's warnings must not stop a
# user's build, so they are errors only where TADPOLE_WERROR=ON, as in CI.
configure() {
  need_build_tools
  cmake --no-warn-unused-cli --preset "$@" -DTADPOLE_WERROR="${TADPOLE_WERROR:-OFF}"
}

# Installs a JDK and Maven unless there are some already, and tells CMake where the JDK is.
need_java() {
  command -v javac >/dev/null || need default-jdk-headless
  command -v mvn >/dev/null || need maven
  export JAVA_HOME=${JAVA_HOME:-$(dirname "$(dirname "$(realpath "$(command -v javac)")")")}
}
