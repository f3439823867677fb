# shellcheck shell=bash
# Functions that the scripts share. Sourcing this sets $root and $job_count.

# shellcheck disable=SC2034
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034
job_count=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

has_command() { command -v "$1" > /dev/null; }

# Prints the comment at the top of the running script and exits, if the first argument is -h or --help.
handle_help_option() {
  [[ ${1:-} == -h || ${1:-} == --help ]] || return 0
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
  exit 0
}

# Writes a command's output to the file `log`, and shows it only if the command fails.
run_quietly() { "$@" > log 2>&1 || { cat log; die "failed: $*"; }; }

stage_lines=()
failed_stages=()

# Usage: run_stage NAME COMMAND... Records the command's duration and status for report_stages.
run_stage() {
  local name=$1 start=$SECONDS status=passed
  shift
  echo "=== $name"
  "$@" || { status=FAILED; failed_stages+=("$name"); }
  stage_lines+=("$(printf '%-26s %s %5d s' "$name" $status $((SECONDS - start)))")
  echo "=== ${stage_lines[${#stage_lines[@]} - 1]}"
}

report_stages() {
  printf '%s\n' '' "${stage_lines[@]}" "$(printf '%-33s %5d s' total $SECONDS)"
  [ ${#failed_stages[@]} = 0 ] || die "failed: ${failed_stages[*]}"
}

# Prints REGRESS_TEST_DATA_DIR as an absolute path, or nothing if it is not set.
get_test_data_directory() {
  [ -z "${REGRESS_TEST_DATA_DIR:-}" ] || (cd "$REGRESS_TEST_DATA_DIR" && pwd) ||
    die "REGRESS_TEST_DATA_DIR is not a directory: $REGRESS_TEST_DATA_DIR"
}

# Usage: ensure_conda_environment NAME PACKAGE[=VERSION[=BUILD]]...
# Prints the prefix of a conda-forge environment, after installing the packages unless it has those versions.
# CONDA_SUBDIR selects another platform than this machine's.
ensure_conda_environment() {
  local cache=${XDG_CACHE_HOME:-$HOME/.cache}/regress name=$1 package pattern action=create
  shift
  for package in "$@"; do
    pattern="$package-[0-9]"
    [[ $package != *=* ]] || pattern="$(cut -d '=' -f 1,2 <<< "$package" | tr '=' -)[.-]"
    compgen -G "$cache/$name/conda-meta/$pattern*.json" > /dev/null && continue
    has_command micromamba || die "micromamba is needed to install $*; see https://mamba.readthedocs.io"
    echo "Installing from conda-forge into $cache/$name: $*" >&2
    [ -d "$cache/$name/conda-meta" ] && action=install
    micromamba "$action" --yes --quiet --root-prefix "$cache/mamba" --prefix "$cache/$name" \
      --override-channels --channel conda-forge "$@" >&2 || die "could not install $*"
    break
  done
  echo "$cache/$name"
}

# Prints the directory of g++'s runtime files, from which Clang's --gcc-install-dir derives its libstdc++.
get_gcc_install_directory() { (cd "$(dirname "$(g++ -print-libgcc-file-name)")" && pwd); }

# Exits with an explanation unless the compiler and CMake are recent enough. It installs neither, because
# the packages of a stable distribution are too old.
check_toolchain() {
  local compiler_command output required_version installed_version
  read -ra compiler_command <<< "${CXX:-c++} ${CXXFLAGS:-}"
  has_command "${compiler_command[0]}" || die "${compiler_command[0]} was not found; install GCC 16 or Clang 22, and set CXX"
  # c++2b is the name of C++23 that old compilers accept too, so they reach the header's message.
  output=$("${compiler_command[@]}" -std=c++2b -fsyntax-only -xc++ - \
    <<< "#include \"$root/include/regress/core/language.hpp\"" 2>&1) ||
    die "cannot use ${compiler_command[*]} (set CXX to select another compiler):" \
      "$(grep -om 1 'regress needs [^"]*' <<< "$output" || echo "$output")"

  required_version=$(sed -n 's/^cmake_minimum_required(VERSION \([0-9]*\.[0-9]*\).*/\1/p' "$root/CMakeLists.txt")
  has_command cmake || die "cmake was not found; install CMake $required_version or later"
  installed_version=$(cmake --version | sed -n 's/^cmake version //p')
  printf '%s\n' "$required_version" "$installed_version" | sort -CV ||
    die "regress needs CMake $required_version or later, but $(command -v cmake) is $installed_version"
}

# Succeeds if CMake finds the package, wherever and however it was installed.
is_cmake_package_installed() {
  local probe status=0
  probe=$(mktemp -d)
  printf 'cmake_minimum_required(VERSION 4.4)\nproject(probe CXX)\nfind_package(%s REQUIRED)\n' "$1" \
    > "$probe/CMakeLists.txt"
  cmake -S "$probe" -B "$probe/build" > /dev/null 2>&1 || status=1
  rm -rf "$probe"
  return $status
}

# Prints the apt and the Homebrew package of a requirement, if it is missing.
find_missing_package() {
  case $1 in
    make) has_command make || echo make make ;;
    eigen) is_cmake_package_installed "Eigen3 NO_MODULE" || echo libeigen3-dev eigen ;;
    catch2) is_cmake_package_installed Catch2 || echo catch2 catch2 ;;
    json) is_cmake_package_installed nlohmann_json || echo nlohmann-json3-dev nlohmann-json ;;
    *) die "unknown requirement $1" ;;
  esac
}

install_with_apt() {
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  # One unreachable source fails the update, although the others may have all that is needed.
  $sudo apt-get update -qq || true
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Installs those of the Debian packages that are missing.
ensure_debian_packages() {
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Missing packages: ${missing[*]}"
  install_with_apt "${missing[@]}"
}

# Prints which of the requirements are missing, and installs them.
install_missing_requirements() {
  local requirement packages column=1 missing=()
  [ "$(uname)" = Darwin ] && column=2
  for requirement in "$@"; do
    packages=$(find_missing_package "$requirement")
    [ -z "$packages" ] || missing+=("$(cut -d ' ' -f $column <<< "$packages")")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Missing packages: ${missing[*]}"
  if [ $column = 2 ] && has_command brew; then
    brew install "${missing[@]}"
  elif [ $column = 1 ] && has_command apt-get; then
    install_with_apt "${missing[@]}"
  else
    die "neither apt nor Homebrew was found; install these packages manually, and run this again"
  fi
}

# Checks the toolchain and installs the given libraries. make comes first, because the probes need it.
ensure_dependencies() {
  check_toolchain
  install_missing_requirements make
  install_missing_requirements "$@"
}
