#!/bin/sh
# packages.sh missing|advise|install NEED...
#
# A NEED is a platform (amd, nvidia, cpu) or a job (check, perf, test, test-cpu, toolchains, bench,
# lint). `missing` prints the Debian packages that this machine lacks for it, and `advise` says in
# words what to install. `install` installs them on Debian and its descendants, and advises on the
# rest; it leaves it to the build to fail. What counts is the tool or header, whichever package
# brought it.
set -euf

checkout=$(cd "$(dirname "$0")/.." && pwd)
python=${HIT_PYTHON:-python3}
seconds_for_a_password=120

has_program() { command -v "$1" >/dev/null || [ -x "/usr/sbin/$1" ]; }
has_header() {
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | c++ -E -x c++ - >/dev/null 2>&1
}
has_module() { /usr/bin/python3 -c "import $1" 2>/dev/null; }
has_file() { [ -e "$1" ]; }
is_at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -n 1)" = "$2" ]; }

# What is lacking is a line: a package, with other names for it after `|`, or advice after `#`.
need() { "has_$2" "$3" || echo "$1"; }

# lacking_for_platform PLATFORM [--llvm-tools]
lacking_for_platform() {
  need g++ program c++
  need ninja-build program ninja
  if ! has_program cmake; then
    echo cmake
  elif ! is_at_least "$(cmake --version | sed -n 's/.*version //p')" 3.25; then
    echo "# $(command -v cmake) is older than 3.25: get a newer one from Kitware, or by pip"
  fi
  # Only hit knows which GPU and which ROCm it will take, so the rest waits for Python.
  if ! has_program "$python" || ! "$python" -c 'import ctypes, tempfile' 2>/dev/null; then
    echo python3
  elif ! is_at_least "$("$python" -c 'import sys; print(sys.version)' | head -n 1)" 3.10; then
    echo "# $(command -v "$python") is older than 3.10: put a newer python3 on PATH"
  else
    PYTHONPATH=$checkout${PYTHONPATH:+:$PYTHONPATH} "$python" -m hit.platforms.packages "$@"
    "$python" -c 'import tomllib' 2>/dev/null || "$python" -c 'import tomli' 2>/dev/null ||
      echo python3-tomli
  fi
}

lacking_for() {
  case "$1" in
    check)
      lacking_for_platform "${HIT_PLATFORM:-auto}"
      has_header catch2/catch_all.hpp || need 'catch2|libcatch2-dev' header catch2/catch.hpp
      ;;
    perf)
      lacking_for_platform "${HIT_PLATFORM:-auto}"
      need libbenchmark-dev header benchmark/benchmark.h
      ;;
    test-cpu)
      (HIT_PLATFORM=cpu && lacking_for check)
      lacking_for_platform cpu --llvm-tools
      need libgtest-dev header gtest/gtest.h
      need libgmock-dev header gmock/gmock.h
      need librocprim-dev header rocprim/rocprim.hpp
      need python3-pytest module pytest
      need python3-pytest-xdist module xdist
      need python3-hypothesis module hypothesis
      need gdb program gdb
      ;;
    test)
      lacking_for test-cpu
      need libbenchmark-dev header benchmark/benchmark.h
      need git program git
      need zsh program zsh
      need fish program fish
      need slurmctld program slurmctld
      need slurmd program slurmd
      need slurm-client program sbatch
      need munge program munged
      need 'chromium-driver|chromium-chromedriver' program chromedriver
      need python3-selenium module selenium
      need python3-setuptools module setuptools
      need python3-wheel module wheel
      need python3-pip module pip
      need python3-venv module ensurepip
      ;;
    toolchains)
      need debootstrap program debootstrap
      need debian-archive-keyring file /usr/share/keyrings/debian-archive-keyring.gpg
      need python3 program python3
      need git program git
      need util-linux program unshare
      ;;
    bench)
      lacking_for_platform cpu --llvm-tools
      need librocprim-dev header rocprim/rocprim.hpp
      need ocl-icd-opencl-dev header CL/cl.h
      need pocl-opencl-icd file /etc/OpenCL/vendors/pocl.icd
      ;;
    lint)
      lacking_for test
      need ocl-icd-opencl-dev header CL/cl.h
      need clang-format program clang-format
      need clang-tidy program clang-tidy
      ;;
    amd | nvidia | cpu) lacking_for_platform "$1" ;;
    *) echo "packages.sh: unknown need '$1'" >&2 && exit 2 ;;
  esac
}

# Sets `packages` and `advice`.
survey() {
  lacking=$(for each; do lacking_for "$each"; done)
  packages=$(echo "$lacking" | grep -v '^#' | sort -u | xargs)
  advice=$(echo "$lacking" | sed -n 's/^# /hit: /p' | sort -u)
}

first_names() { echo "$1" | sed 's/|[^ ]*//g'; }

report() {
  [ -z "$packages" ] || echo "hit: please install what Debian calls: $(first_names "$packages")"
  [ -z "$advice" ] || echo "$advice"
}

missing() {
  survey "$@"
  first_names "$packages"
  [ -z "$advice" ] || echo "$advice" >&2
}

advise() {
  survey "$@"
  report
}

descends_from_debian() {
  grep -Eqs '^ID(_LIKE)?=.*\b(debian|ubuntu)\b' "${HIT_SYSTEM_ROOT:-}/etc/os-release" &&
    has_program apt-get
}

# Sets `as_root`. It asks for a password only where someone could give one.
can_become_root() {
  as_root=
  [ "$(id -u)" != 0 ] || return 0
  as_root="sudo -n"
  has_program sudo || return 1
  sudo -n true 2>/dev/null || { [ -t 0 ] && timeout --foreground $seconds_for_a_password sudo -v; }
}

apt_get() {
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=120 "$@" </dev/null
}

can_install() { apt-get -qs --no-install-recommends install "$@" >/dev/null 2>&1; }

# A hipcc from backports or experimental may have brought an LLVM that only that suite completes.
suite_of_hipcc() {
  apt-cache policy hipcc 2>/dev/null | awk '$1 == "***" { getline; sub("/.*", "", $3); print $3 }'
}

# Prints the name under which apt has each package, and leaves out those that it lacks.
# shellcheck disable=SC2046
installable() {
  if can_install $(first_names "$*"); then
    first_names "$*"
    return
  fi
  suite=$(suite_of_hipcc)
  for package; do
    for name in $(echo "$package" | tr '|' ' ') ${suite:+"${package%%|*}/$suite"}; do
      if can_install "$name"; then
        echo "$name"
        break
      fi
    done
  done | xargs
}

# shellcheck disable=SC2086
install() {
  survey "$@"
  if [ -n "$packages" ] && descends_from_debian && can_become_root; then
    apt_get update || true # One broken source need not stop the others.
    # Python tells of hipcc, and hipcc of its LLVM, so each round may show more.
    tried=
    while [ -n "$packages" ] && [ "$packages" != "$tried" ]; do
      tried=$packages
      names=$(installable $packages)
      [ -n "$names" ] || break
      echo "hit: installing $names"
      apt_get -y --no-install-recommends install $names || break
      survey "$@"
    done
    case " $packages " in
      *" hipcc "*)
        echo "hit: apt gave no hipcc. Ubuntu has one from 24.04 on, in universe; or install AMD's ROCm"
        ;;
    esac
  fi
  report
}

case "${1:-}" in
  missing | advise | install) "$@" ;;
  *) echo "usage: packages.sh missing|advise|install NEED..." >&2 && exit 2 ;;
esac
