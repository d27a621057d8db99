"""The lowering, a step at a time. Each file of lowering/ says what to run, and FileCheck judges."""

import re
from pathlib import Path

import pytest
from device_programs import run

CASES = sorted((Path(__file__).parent / "lowering").glob("*.ll"))


@pytest.fixture(scope="module")
def hipcc(cpu_prefix):
    return cpu_prefix / "bin/hipcc"


@pytest.fixture(scope="module")
def file_check(hipcc):
    tools = re.search(r"InstalledDir: (.*)", run(hipcc, "--version").stdout)[1]
    return Path(tools, "FileCheck")


@pytest.fixture(scope="module")
def step_names(hipcc):
    refusal = run(hipcc, "--hit-steps=nonsense", CASES[0]).stderr
    return re.fullmatch(r".* no step 'nonsense'; the steps are (.*)\n", refusal)[1].split(", ")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_step_gives_what_its_case_expects(hipcc, file_check, case):
    kind, options = re.search(r"^; (RUN|REFUSED): (.*)", case.read_text(), re.MULTILINE).groups()
    for_hipcc = [word for word in options.split() if word.startswith("--hit-")]
    for_file_check = [word for word in options.split() if word not in for_hipcc]
    done = run(hipcc, *for_hipcc, case)
    assert done.returncode == (kind == "REFUSED"), done.stderr
    # The first lines name the file, in which a check could find its own words.
    output = re.sub(r"(; ModuleID|source_filename) = .*\n", "", done.stdout + done.stderr)
    checked = run(file_check, *for_file_check, case, given=output)
    assert checked.returncode == 0, checked.stderr


def test_every_step_has_a_case(step_names):
    assert [name for name in step_names if not any(c.stem.startswith(name) for c in CASES)] == []


def test_a_dump_shows_each_step_and_can_be_run_on(hipcc, step_names, tmp_path):
    (tmp_path / "fill.hip").write_text("__attribute__((global)) void fill(int* out) { *out = 1; }")
    done = run(hipcc, "--genco", "fill.hip", "--hit-dump=new/dumps", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    dumps = sorted((tmp_path / "new/dumps").iterdir())
    assert [dump.name for dump in dumps] == [
        f"fill.{number:02}-{name}.ll" for number, name in enumerate(["input", *step_names])
    ]
    assert "amdgcn" in dumps[0].read_text()
    assert dumps[-1].read_text().startswith("; kernel _Z4fillPi: ")
    again = run(hipcc, f"--hit-steps={','.join(step_names)}", dumps[0])
    assert again.stdout.splitlines()[0] == dumps[-1].read_text().splitlines()[0]


def test_unreadable_ir_is_refused_with_its_line(hipcc, tmp_path):
    (tmp_path / "bad.ll").write_text("\n\nnonsense\n")
    done = run(hipcc, "--hit-steps=retarget", tmp_path / "bad.ll")
    assert done.returncode == 1
    assert "at line 3" in done.stderr


EVERY_HEADER = """
#define HIP_ENABLE_WARP_SYNC_BUILTINS
#define HIP_ENABLE_EXTRA_WARP_SYNC_TYPES
#include <hip/hip_runtime.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_bf16.h>
#endif
#if __has_include(<hip/hip_fp8.h>)
#include <hip/hip_fp8.h>
#endif
#if __has_include(<hip/hip_fp4.h>)  // hip_fp6.h can't be in the same file.
#include <hip/hip_fp4.h>
#endif
"""


@pytest.mark.parametrize("gpu", ["gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100"])
def test_no_device_function_of_the_installed_headers_is_refused(hipcc, step_names, tmp_path, gpu):
    (tmp_path / "all.hip").write_text(EVERY_HEADER)
    flags = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Xclang", "-femit-all-decls"]
    flags += ["--cuda-device-only", f"--hit-arch={gpu}"]
    done = run(hipcc, *flags, "all.hip", "-o", "all.ll", cwd=tmp_path)
    if f"{gpu} needs clang" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    module = (tmp_path / "all.ll").read_text()
    # Clang takes the C++ library's constexpr functions for device functions too.
    names = re.findall(r"^define .*? (@(?!_ZN?K?St|_ZN9__gnu_cxx)\w+)\(", module, re.MULTILINE)
    assert len(names) > 1000
    if "@__llvm_amdgcn_rcp_f16(" in module:  # HIP 5.2 lacks it, on AMD's GPUs too.
        names = [name for name in names if not re.search("hrcp|h2rcp|rcp_2f16", name)]
    table = f"[{len(names)} x ptr] [{', '.join(f'ptr {name}' for name in names)}]"
    (tmp_path / "all.ll").write_text(f"{module}@all = externally_initialized global {table}\n")
    steps = step_names[: step_names.index("refuse-unsupported") + 1]
    done = run(hipcc, f"--hit-steps={','.join(steps)}", tmp_path / "all.ll")
    assert (done.returncode, done.stderr) == (0, "")
