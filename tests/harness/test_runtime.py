"""The CPU device's runtime: its GoogleTest tests under sanitizers, its library and its manual."""

import os
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MANUAL = HERE.parent.parent / "docs" / "cpu-functions.md"


def run(*command, **variables):
    """The output of a command that must succeed, and that sees no inherited device mask."""
    inherited = {k: v for k, v in os.environ.items() if not k.endswith("_VISIBLE_DEVICES")}
    done = subprocess.run(
        command,
        env=inherited | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def expect_tests_to_pass(program):
    output = run(program, HIT_CPU_DEVICES="2", HIT_CPU_MEMORY_MIB="64")
    assert re.search(r"PASSED +\] [1-9]\d* tests", output)


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_the_runtimes_own_tests_pass_under(sanitizer, tmp_path):
    run("cmake", "-S", HERE / "runtime", "-B", tmp_path, "-GNinja", f"-DHIT_SANITIZER={sanitizer}")
    run("cmake", "--build", tmp_path, "--parallel", "2")
    expect_tests_to_pass(tmp_path / "runtime_tests")


def test_the_runtimes_tests_with_kernels_pass(cpu_prefix, tmp_path):
    source, program = HERE / "runtime/kernel_test.hip", tmp_path / "kernel_test"
    flags = ["-std=c++17", "-O1", "-Wno-deprecated-declarations", "-lgtest_main", "-lgtest"]
    run(Path(cpu_prefix) / "bin/hipcc", source, "-o", program, *flags)
    expect_tests_to_pass(program)


def exported(prefix, kind):
    """The library's HIP functions: the real ones are strong (T), the refusing ones weak (W)."""
    symbols = run("nm", "--dynamic", "--defined-only", "-C", Path(prefix) / "lib/libamdhip64.so")
    return set(re.findall(rf" {kind} (hip\w+)", symbols))


def documented(heading):
    section = MANUAL.read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return set(re.findall(r"`(hip\w+)`", section[section.index("\n### ") :]))


def test_the_manual_lists_the_supported_functions(cpu_prefix):
    assert documented("Supported functions") == exported(cpu_prefix, "T")


def test_the_manual_lists_the_unsupported_functions(cpu_prefix):
    version = (Path(cpu_prefix) / "include/hip/hip_version.h").read_text()
    if not re.search(r"HIP_VERSION_MAJOR 5\n.*HIP_VERSION_MINOR 2\n", version):
        pytest.skip("the manual lists the functions of HIP 5.2")
    assert documented("Unsupported functions") == exported(cpu_prefix, "W")


def test_a_c_program_gets_the_cpu_device_and_never_rocms_library(cpu_prefix, tmp_path):
    source, program, lib = tmp_path / "name.c", tmp_path / "name", f"{cpu_prefix}/lib"
    source.write_text("""
        #include <hip/hip_runtime_api.h>
        #include <stdio.h>
        int main(void) {
          char name[64];
          return hipDeviceGetName(name, sizeof name, 0) != hipSuccess || puts(name) < 0;
        }
    """)
    flags = [
        "-D__HIP_PLATFORM_AMD__",
        f"-I{cpu_prefix}/include",
        f"-L{lib}",
        "-lamdhip64",
    ]
    run("cc", source, "-o", program, *flags)
    assert run(program, LD_LIBRARY_PATH=lib) == "hit CPU device\n"
    lost = subprocess.run(program, env={}, capture_output=True, text=True, check=False)
    assert "libamdhip64-cpu.so: cannot open" in lost.stderr
