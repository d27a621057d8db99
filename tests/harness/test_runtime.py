"""The CPU device's runtime: its GoogleTest tests under sanitizers, its library and its manual."""

import ctypes.util
import fnmatch
import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent
MANUAL = HERE.parent.parent / "docs" / "cpu-functions.md"
LIBRARY = "lib/libamdhip64.so"
HEADERS = ["hip_runtime.h", "hip_ext.h", "hiprtc.h", "hip_gl_interop.h", "hip_deprecated.h"]
HEADERS += ["amd_detail/hip_runtime_prof.h", "amd_detail/hip_storage.h"]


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


def exported(prefix, kinds, *options):
    """The library's functions: the real ones are strong (T), the refusing ones weak (W)."""
    symbols = run("nm", "--dynamic", "--defined-only", *options, Path(prefix) / LIBRARY)
    return set(re.findall(rf" [{kinds}] (\w+)", symbols))


def syntax_trees(prefix, source, part_of_name):
    """Clang's reading of each declaration that has this in its name."""
    dump = ["-Xclang", "-ast-dump=json", "-Xclang", f"-ast-dump-filter={part_of_name}"]
    text = run(Path(prefix) / "bin/hipcc", "--cuda-host-only", "-fsyntax-only", "-w", *dump, source)
    return map(json.loads, re.findall(r"^\{$.*?^\}$", text, re.MULTILINE | re.DOTALL))


@pytest.fixture(scope="module")
def declared(cpu_prefix, tmp_path_factory):
    """The name of each host function that the headers leave to the library, by its symbol."""
    source = tmp_path_factory.mktemp("declared") / "all.hip"
    present = [name for name in HEADERS if Path(cpu_prefix, "include/hip", name).exists()]
    source.write_text("".join(f"#include <hip/{name}>\n" for name in present))
    names, supplied = {}, set()
    for part in ("hip", "amd_dbgapi"):
        for tree in syntax_trees(cpu_prefix, source, part):
            if tree["kind"] == "FunctionDecl" and "mangledName" in tree:
                names[tree["mangledName"]] = tree["name"]
                if {"CompoundStmt", "CUDADeviceAttr"} & {
                    x.get("kind") for x in tree.get("inner", [])
                }:
                    supplied.add(tree["mangledName"])
    return {symbol: name for symbol, name in names.items() if symbol not in supplied}


def test_every_declared_function_links(cpu_prefix, declared):
    assert {"hipMalloc", "hipExtModuleLaunchKernel", "hiprtcVersion"} < set(declared.values())
    assert set(declared) - exported(cpu_prefix, "TW") == set()


def test_each_unsupported_function_names_itself(cpu_prefix, declared):
    symbols = sorted(set(declared) & exported(cpu_prefix, "W"))
    script = "import ctypes, sys\nfor name in sys.argv[2:]: ctypes.CDLL(sys.argv[1])[name]()"
    said = run(sys.executable, "-c", script, Path(cpu_prefix) / LIBRARY, *symbols).splitlines()
    assert said == [f"hit CPU device: {declared[each]} is not supported" for each in symbols] != []


def test_the_manual_lists_the_unsupported_functions(cpu_prefix):
    version = (Path(cpu_prefix) / "include/hip/hip_version.h").read_text()
    if tuple(map(int, re.findall(r"define HIP_VERSION_M\w+ (\d+)", version))) > (7, 2):
        pytest.skip("the manual goes up to HIP 7.2")
    section = MANUAL.read_text(encoding="utf-8").split("\n## Unsupported functions\n")[1]
    patterns = re.findall(r"`([\w*]+)`", "".join(re.findall(r"^\|.*", section, re.MULTILINE)))
    functions = exported(cpu_prefix, "TW", "-C")
    listed = {name for pattern in patterns for name in fnmatch.filter(functions, pattern)}
    assert listed == exported(cpu_prefix, "W", "-C")


def test_errors_have_the_names_and_texts_that_rocms_library_gives(cpu_prefix):
    rocms = ctypes.util.find_library("amdhip64")
    if rocms is None:
        pytest.skip("ROCm's library isn't on the loader's path")
    script = textwrap.dedent("""
        import ctypes, sys
        library = ctypes.CDLL(sys.argv[1])
        for function in library.hipGetErrorName, library.hipGetErrorString:
            function.restype = ctypes.c_char_p
            for code in range(1100):
                print(code, function(code))
    """)
    ours = run(sys.executable, "-c", script, Path(cpu_prefix) / LIBRARY).splitlines()
    theirs = run(sys.executable, "-c", script, rocms).splitlines()
    # ROCm 6.4 has no names for two of the codes that its header declares.
    named = [line for line in theirs if "unknown" not in line.lower()]
    assert len(named) > 100
    assert set(named) - set(ours) == set()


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
