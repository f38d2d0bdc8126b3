# shellcheck shell=bash
# Installs what the other scripts need, from Debian or from conda-forge. They
# source this file in the project's root, and call `provide`.

# The packages for each job. Debian's optional ones are installed where that
# removes nothing.
declare -A debian_packages=(
  [build]='g++ (>= 4:12), cmake (>= 3.25), ninja-build, python3 (>= 3.11), clang-19, llvm-19-dev,
    llvm-19-tools, libclang-19-dev, libclang-cpp19-dev, libisl-dev (>= 0.25),
    libfftw3-dev (>= 3.3.9), libhwloc-dev (>= 2.5), nlohmann-json3-dev (>= 3.11),
    libeigen3-dev (>= 3.4), libgtest-dev (>= 1.12)'
  [test]='make, pkg-config, git, lld-19, libclang-rt-19-dev'
  [lint]='clang-format-19, clang-tidy-19, python3-venv, shellcheck, git'
)
debian_optional_packages=(ccache dpkg-dev file g++-aarch64-linux-gnu libomp-19-dev libopenmpi-dev
  meson qemu-user verilator yosys)

# Users' programs have the libraries of `runtime` on their run path, so it holds
# nothing else. The Clang without a configuration uses the system's C library.
# The formatter is version 19 everywhere, since versions differ in their layout.
# Eigen 5's headers draw warnings from GCC.
declare -A conda_packages=(
  [runtime]='fftw>=3.3.9=nompi* libhwloc>=2.5 libstdcxx'
  [tools]='cmake>=3.25 ninja python>=3.11 clangdev=22 llvmdev=22 clang=22=*nocfg* lld=22 lit
    isl>=0.25 nlohmann_json>=3.11 eigen=3.4 gtest>=1.12 make pkg-config git meson ccache'
  [compiler]='gxx=12 sysroot_linux-64=2.28'
  [lint]='clang-tools=19 shellcheck ruff=0.8 mypy=1.14'
)
conda_folder=$PWD/build/conda

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

apt() {
  DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 --no-remove \
    --no-install-recommends "$@"
}

# Prints the packages that apt would install to satisfy a list, and fails if it cannot.
apt_plan() {
  apt satisfy --simulate "${1//$'\n'/}" 2>/dev/null | awk '$1 == "Inst" { printf " %s", $2 }'
}

# Installs a list of Debian packages. Fails, with no change, if some are not to
# be had, if another would have to go, or if that needs root and we are not.
install_debian() {
  local plan
  command -v apt-get >/dev/null || return
  if plan=$(apt_plan "$1") && [[ -z $plan ]]; then
    return
  fi
  ((EUID == 0)) || return
  if [[ ! -v apt_is_updated ]]; then
    apt update || echo "Some package lists are out of date; going on with them." >&2
    apt_is_updated=1
  fi
  plan=$(apt_plan "$1") || return
  echo "Installing from Debian:$plan"
  apt satisfy --yes "${1//$'\n'/}" >/dev/null || fail "apt-get could not install those packages."
}

install_optional_debian() {
  local package
  install_debian "$(IFS=, && echo "${debian_optional_packages[*]}")" && return
  for package in "${debian_optional_packages[@]}"; do
    install_debian "$package" ||
      echo "Going on without $package, which needs root, is not to be had, or would remove another."
  done
}

# An initialised shell has these as functions, and names the programs in variables.
find_conda() {
  { type -P micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}" || true; } | grep -m1 .
}

# Makes the environment build/conda/NAME, unless it already has its packages.
install_conda() {
  local prefix=$conda_folder/$1 conda packages
  read -rd '' -a packages <<<"${conda_packages[$1]}" || true
  [[ -f $prefix/packages.txt && $(<"$prefix/packages.txt") == "${packages[*]}" ]] && return
  conda=$(find_conda) || fail \
    "stencilc's dependencies must come from conda-forge here, but there is no conda, mamba or" \
    "micromamba on the PATH. Install one of them (none needs root), and run this again." \
    "docs/installing.md has the other ways: Debian's packages, as root, or libraries of your own."
  echo "Installing from conda-forge into build/conda/$1: ${packages[*]}"
  rm -rf "$prefix"
  mkdir -p "$conda_folder"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${packages[@]}" >"$prefix.log" 2>&1 ||
    fail "$(tail -n 20 "$prefix.log")" "$conda could not install those packages; see $prefix.log."
  echo "${packages[*]}" >"$prefix/packages.txt"
}

has_recent_compiler() {
  printf '#if _GLIBCXX_RELEASE < 12\n#error\n#endif\n' |
    "${CXX:-c++}" -std=c++20 -include version -fsyntax-only -x c++ - 2>/dev/null
}

use_conda() {
  command -v "${STENCILC_CC:-cc}" >/dev/null ||
    fail "stencilc works through your C compiler, but there is no ${STENCILC_CC:-cc} on the PATH."
  install_conda runtime
  install_conda tools
  cmake_options+=("-DCMAKE_PREFIX_PATH=$conda_folder/runtime;$conda_folder/tools")
  # The system's compiler is preferred, since it suits the system's MPI.
  if ! has_recent_compiler; then
    [[ $HOSTTYPE == x86_64 ]] || conda_packages[compiler]="gxx=12 sysroot_linux-$HOSTTYPE=2.28"
    install_conda compiler
    cmake_options+=("-DCMAKE_C_COMPILER=$conda_folder/compiler/bin/$HOSTTYPE-conda-linux-gnu-gcc"
      "-DCMAKE_CXX_COMPILER=$conda_folder/compiler/bin/$HOSTTYPE-conda-linux-gnu-g++")
  fi
  # Only these come before the system's programs: conda's linker must not.
  mkdir -p "$conda_folder/bin"
  ln -sf ../tools/bin/{cmake,cpack,ctest,ninja,python3} "$conda_folder/bin"
  PATH=$conda_folder/bin:$PATH:$conda_folder/tools/bin
}

# Prints debian, conda or system. A build folder keeps to its first choice.
choose_source() {
  if [[ -n ${STENCILC_DEPENDENCIES:-} ]]; then
    echo "$STENCILC_DEPENDENCIES"
  elif [[ -f build/dependencies.txt ]]; then
    cat build/dependencies.txt
  elif ((EUID != 0)) && find_conda >/dev/null; then
    echo conda
  elif install_debian "${debian_packages[build]}" >&2; then
    echo debian
  else
    echo conda
  fi
}

# provide JOB...: installs what the jobs (build, test, lint) need. Sets `origin`
# to where that came from, `cmake_options`, and PATH.
provide() {
  local job
  cmake_options=()
  origin=$(choose_source)
  case $origin in
  debian)
    for job; do
      install_debian "${debian_packages[$job]}" || fail \
        "Debian's packages cannot be installed: that needs root, or one is not to be had, or" \
        "another would have to go. STENCILC_DEPENDENCIES=conda takes them from conda-forge." \
        "The list is: ${debian_packages[$job]}"
      [[ $job != test ]] || install_optional_debian
    done
    ;;
  conda)
    use_conda
    [[ " $* " != *' lint '* ]] || install_conda lint
    ;;
  system) ;;
  *) fail "STENCILC_DEPENDENCIES must be debian, conda or system, not '$origin'." ;;
  esac

  # CMake remembers where it found each library.
  mkdir -p build
  if [[ -f build/dependencies.txt && $(<build/dependencies.txt) != "$origin" ]]; then
    rm -rf build/{.,lint}/{CMakeCache.txt,CMakeFiles,CPackConfig.cmake} build/test/bin
  fi
  echo "$origin" >build/dependencies.txt
}
