"""Finding the GPU toolchains, and building with them where there is no GPU."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hit.platforms import cache
from hit.platforms.devices import gpu_vendors_present

KERNEL = "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
needs_no_gpu = pytest.mark.skipif(bool(gpu_vendors_present()), reason="needs a machine with no GPU")


def build_for(hit, platform, *arguments, env=None):
    return hit.run("--build-only", *arguments, "--platform", platform, env=env)


def test_amd_compiles_and_links_for_the_architecture_asked(hit, tree):
    tree.source("a $b/k.cpp", "BUILD: %t %s", "TEST: %t", body=KERNEL)
    tree.source(
        "c.c",
        "BUILD_CMD: %t %cc -I%hip-path/include %S/%s %hip-path/lib/libamdhip64.so -o %T/%t",
        body="#include <hip/hip_runtime_api.h>\nint main() { return hipFree(0); }",
    )
    outcome = build_for(hit, "amd", tree, env={"OFFLOAD_ARCH_STR": " --offload-arch=gfx1030 "})
    assert (outcome.status, len(outcome.report["built"])) == (0, 2)
    assert b"amdhsa--gfx1030" in (hit.build / "directed_tests/a $b/k").read_bytes()


@needs_no_gpu
def test_a_gpu_that_is_present_but_unusable_is_no_reason_to_fall_back(hit, tree):
    tree.script("a", "echo PASSED")
    assert "platform cpu" in hit("run", tree, "-B", hit.build).stdout
    tree.write("bin/nvidia-smi", "#!/bin/sh\necho 'GPU 0: Some GPU'").chmod(0o755)
    path = {"PATH": f"{tree / 'bin'}:{os.environ['PATH']}"}
    outcome = hit("run", tree, "-B", hit.build, env=path)
    assert outcome.status == 2
    assert "nvidia GPU is present, but cannot be used" in outcome.stderr


@pytest.mark.parametrize(
    ("options", "variables", "message"),
    [
        (["--platform", "amd"], {"HIP_PATH": "/nowhere"}, "HIP_PATH is /nowhere"),
        (["--platform", "amd", "--arch", "sm_90"], {}, "no amd architecture"),
        (["--platform", "amd", "--sanitize", "race", "--build-only"], {}, "not supported on amd"),
        ([], {"HIP_VISIBLE_DEVICES": "5"}, "HIP_VISIBLE_DEVICES='5'"),
    ],
)
def test_an_unusable_platform_names_the_cause(hit, tree, options, variables, message):
    tree.script("a", "echo PASSED")
    outcome = hit.run(tree, *options, env=variables)
    assert outcome.status == 2 and message in outcome.stderr


def test_doctor_runs_a_kernel_or_says_what_is_wrong(hit):
    outcome = hit("doctor", "--platform", "cpu")
    assert outcome.status == 0 and "gave the right values" in outcome.stdout
    outcome = hit("doctor", "--platform", "nvidia", env={"CUDA_PATH": "/nowhere"})
    assert outcome.status == 2 and "CUDA_PATH" in outcome.stderr


def test_a_cache_entry_is_made_once_and_never_by_halves(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    made = []

    def killed(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    def make(folder):
        made.append(folder)
        (folder / "whole").touch()

    with pytest.raises(KeyboardInterrupt):
        cache.cached("thing", [1], killed)
    with ThreadPoolExecutor(4) as pool:
        (entry,) = set(pool.map(lambda _: cache.cached("thing", [1], make), range(4)))
    assert (len(made), list(map(Path, os.listdir(entry)))) == (1, [Path("whole")])
    assert cache.cached("thing", [2], make) != entry


@pytest.mark.parametrize("compiler", ["/opt/rocm/bin/hipcc", "env c++"])
def test_our_tools_are_built_whatever_a_project_keeps_in_cxx(tree, monkeypatch, compiler):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tree / "cache"))
    monkeypatch.setenv("CXX", compiler)
    monkeypatch.setenv("CXXFLAGS", "--offload-arch=gfx906" * ("hipcc" in compiler))
    tree.write("tool/a.cpp", "int main() {}")
    lists = "cmake_minimum_required(VERSION 3.25)\nproject(a CXX)\nadd_executable(a a.cpp)\n"
    tree.write("tool/CMakeLists.txt", lists + "install(TARGETS a)")
    assert (cache.installed_project("tool", tree / "tool", []) / "bin/a").is_file()
    cache.run_or_explain([*cache.cxx(), "-fsyntax-only", tree / "tool/a.cpp"], "compile")
