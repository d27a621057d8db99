#!/bin/sh
# packages.sh missing|install NEED...
#
# A NEED is a platform (amd, nvidia, cpu) or a job (check, perf, test, bench, lint). `missing`
# prints the Debian packages that this machine lacks for it. `install` installs them on Debian, and
# elsewhere names them. What counts is the tool or header, whichever package brought it.
set -eu

has_program() { command -v "$1" >/dev/null || [ -x "/usr/sbin/$1" ]; }
has_header() {
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | c++ -E -x c++ - >/dev/null 2>&1
}
has_module() { /usr/bin/python3 -c "import $1" 2>/dev/null; }
need() { "has_$2" "$3" || echo "$1"; }

platform() {
  case "${HIT_PLATFORM:-auto}" in
    auto) if [ -e /dev/nvidiactl ]; then echo nvidia; elif [ -e /dev/kfd ]; then echo amd; else echo cpu; fi ;;
    *) echo "$HIT_PLATFORM" ;;
  esac
}

hipcc_path() {
  for hipcc in "${HIP_PATH:-/-}/bin/hipcc" "${ROCM_PATH:-/-}/bin/hipcc" hipcc /opt/rocm/bin/hipcc; do
    command -v "$hipcc" && return
  done
  return 1
}

# missing_llvm PART FILE: a package of the LLVM that hipcc's own clang uses, known by one file.
missing_llvm() {
  hipcc=$(hipcc_path) || return 0
  version=$(HIP_PLATFORM=amd "$hipcc" --version 2>/dev/null | sed -n 's/.*Debian clang version \([0-9]*\).*/\1/p')
  [ -z "$version" ] || [ -e "${2%%N*}$version${2#*N}" ] || echo "llvm-$version-$1"
}

missing_for() {
  case "$1" in
    amd | nvidia)
      need g++ program c++
      need cmake program cmake
      need ninja-build program ninja
      need python3 program python3
      hipcc_path >/dev/null || echo hipcc
      ;;
    cpu)
      missing_for amd
      missing_llvm dev /usr/include/llvm-N/llvm/IR/Module.h
      need libboost-context-dev header boost/context/detail/fcontext.hpp
      ;;
    check)
      missing_for "$(platform)"
      has_header catch2/catch_all.hpp || need catch2 header catch2/catch.hpp
      ;;
    perf)
      missing_for "$(platform)"
      need libbenchmark-dev header benchmark/benchmark.h
      ;;
    test)
      HIT_PLATFORM=cpu missing_for check
      need libbenchmark-dev header benchmark/benchmark.h
      need libgtest-dev header gtest/gtest.h
      need python3-pytest module pytest
      need python3-pytest-xdist module xdist
      need python3-hypothesis module hypothesis
      need gdb program gdb
      need git program git
      need slurmctld program slurmctld
      need slurmd program slurmd
      need slurm-client program sbatch
      need munge program munged
      need chromium-driver program chromedriver
      need python3-selenium module selenium
      need python3-setuptools module setuptools
      need python3-wheel module wheel
      need python3-pip module pip
      need python3-venv module ensurepip
      ;;
    bench)
      missing_for cpu
      missing_llvm tools /usr/lib/llvm-N/build/utils/lit/lit.py
      ;;
    lint)
      missing_for test
      need clang-format program clang-format
      need clang-tidy program clang-tidy
      ;;
    *) echo "packages.sh: unknown need '$1'" >&2 && exit 2 ;;
  esac
}

missing() { for each; do missing_for "$each"; done | sort -u | xargs; }

install() {
  # The second pass learns which LLVM the first pass's hipcc uses.
  for _ in 1 2; do
    packages=$(missing "$@")
    [ -n "$packages" ] || return 0
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    if ! grep -qsx ID=debian /etc/os-release || ! has_program "${as_root:-apt-get}"; then
      echo "hit: please install what Debian calls: $packages"
      return 0
    fi
    echo "hit: installing $packages"
    $as_root apt-get -q update
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qy --no-install-recommends install $packages
  done
}

case "${1:-}" in
  missing | install) "$@" ;;
  *) echo "usage: packages.sh missing|install NEED..." >&2 && exit 2 ;;
esac
