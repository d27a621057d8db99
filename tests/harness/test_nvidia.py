"""Finding CUDA, and building for NVIDIA GPUs where there is none."""

import shutil
import subprocess
from pathlib import Path

import pytest

from hit.errors import HitError
from hit.platforms.cuda import find_cuda
from hit.platforms.installation import find_installation
from hit.platforms.nvcc_flags import adapt_for_nvcc
from hit.resources import NVIDIA_BRIDGE

HEADER = "include/hip/nvidia_detail/nvidia_hip_runtime_api.h"
BRIDGE_PROBE = (Path(__file__).parent / "test_common/bridge.cpp").read_text()
KERNEL = "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
CODE_OBJECT = "BUILD_CMD: %t %hc --genco %S/%s -o %T/%t.code"


@pytest.fixture(scope="module")
def cuda():
    try:
        return find_cuda()
    except HitError as error:
        pytest.skip(f"needs the CUDA toolkit: {error}")


@pytest.fixture(scope="module")
def cuda_13(cuda):
    if cuda.version.startswith("12."):
        pytest.skip("needs CUDA 13")


@pytest.fixture(scope="module")
def hip(cuda):
    installed = find_installation()
    if not (installed.root / HEADER).exists():
        pytest.skip(f"HIP {installed.version} is installed without its NVIDIA headers")
    return installed


@pytest.fixture
def moved(hip, tmp_path):
    """A copy of HIP, whose headers a test may change."""
    root = tmp_path / "moved"
    shutil.copytree(hip.root / "include/hip", root / "include/hip", symlinks=True)
    (root / "bin").mkdir()
    for program in hip.hipcc.parent.glob("hip[cv]*"):
        shutil.copy(program, root / "bin")
    return root


def build(hit, tree, **variables):
    options = ["--build-only", "--platform", "nvidia", "--arch", "sm_80"]
    return hit.run(tree, *options, env={name: str(value) for name, value in variables.items()})


def test_a_relocated_hip_builds_and_shows_its_adaptations(hit, tree, moved):
    tree.source(
        "a b/k.cpp",
        "BUILD: %t %s NVCC_OPTIONS -gencode arch=compute_35,code=sm_35",
        "BUILD_CMD: code %hc %S/%s --genco -o k.code",
        body=KERNEL,
    )
    outcome = build(hit, tree, HIP_PATH=moved)
    assert outcome.status == 0
    assert str(moved) in outcome.report["toolchain"]
    assert "dropped -gencode arch=compute_35,code=sm_35" in outcome.stdout
    assert ".target sm_80" in (hit.build / "k.code").read_text()


def test_a_hip_file_in_cxx17_builds_with_no_flag(hit, tree, hip):
    body = "__global__ void k() { if constexpr (sizeof(int)) {} }\nint main() {}\n"
    tree.source("k.hip", "BUILD: %t %s", body=f"static_assert(__cplusplus >= 201703);\n{body}")
    assert build(hit, tree).status == 0


@pytest.mark.parametrize("project", ["Ninja"], indirect=True)
def test_a_projects_shared_and_whole_libraries_reach_the_program(project, hit, hip):
    project.tree.write("one.c", "int one(void) { return 1; }")
    project.tree.write("two.c", "int two;\n__attribute__((constructor)) void set() { two = 2; }")
    body = "int one(void);\n__attribute__((weak)) int two;\nint main() { return one() + two + F; }"
    project.tree.source("tests/a.c", "BUILD: %t %s LINK_OPTIONS -Wl,-Map,$a.map", body=body)
    calls = """
        enable_language(C)
        add_library(one SHARED one.c)
        add_library(two STATIC two.c)
        target_compile_definitions(two INTERFACE "F=(0,4)")
        hit_add_directory(tests x)
        hit_link_libraries(x one $<LINK_LIBRARY:WHOLE_ARCHIVE,two>)
    """
    project.configure(calls)
    assert hit("check", project.build, "--platform", "nvidia", "--build-only").status == 0
    assert project.call(project.build / "x/a").returncode == 1 + 2 + 4
    assert (project.build / "$a.map").is_file()


def test_cudas_folders_are_those_that_nvcc_names(hit, tree, hip, cuda):
    # As in conda's layout, no include/ or lib64/ lies beside bin/, and a link leads to nvcc.
    nvcc = tree.write("cuda/bin/nvcc", f'#!/bin/sh\nexec "{cuda.nvcc}" "$@"\n')
    nvcc.chmod(0o755)
    target = tree / "cuda/targets/x86_64-linux"
    (target / "bin").mkdir(parents=True)
    (target / "bin/nvcc").symlink_to(nvcc)
    tree.source(
        "plain.cpp",
        "BUILD_CMD: %t %cxx %S/%s -lcudart -o %T/%t",
        body="#include <hip/hip_runtime_api.h>\nint main() { return hipFree(nullptr); }",
    )
    outcome = build(hit, tree, CUDA_PATH=target)
    assert outcome.status == 0
    assert outcome.report["toolchain"].endswith(str(tree / "cuda"))


def test_the_bridge_serves_hipcc_and_the_host_compilers(hit, tree, hip):
    tree.source(
        "bridge.cpp",
        "BUILD_CMD: hip.o %hc -c %S/%s -o %T/hip.o",
        "BUILD_CMD: c.o %cc -Wall -Werror -x c -c %S/%s -o %T/c.o",
        "BUILD_CMD: cxx.o %cxx -Wall -Werror -std=c++11 -c %S/%s -o %T/cxx.o",
        body=BRIDGE_PROBE,
    )
    outcome = build(hit, tree)
    assert (outcome.status, len(outcome.report["built"])) == (0, 3)


@pytest.mark.parametrize(
    "use", ["texture<float, 2> image;", "hipError_t status = hipBindTexture(0, 0, 0, 0, 0);"]
)
def test_a_texture_reference_fails_the_build_and_says_why(hit, tree, hip, use):
    tree.source("a.cpp", CODE_OBJECT, body=f"#include <hip/hip_runtime.h>\n{use}")
    outcome = build(hit, tree)
    assert outcome.status == 1
    assert "texture references were removed in CUDA 12" in outcome.stdout


# HIP 6 and 7 make these calls. One header may have a branch for CUDA 13 in only some of them.
LATER_CALLS = """
#ifdef __cplusplus
inline void laterCalls(void** memory, size_t* size, cudaMemLocation place, cudaGraphNode_t* node) {
#if CUDA_VERSION >= 13000
  cudaMemAdvise(*memory, 1, cudaMemAdviseSetReadMostly, place);
#else
  cudaMemAdvise_v2(*memory, 1, cudaMemAdviseSetReadMostly, place);
#endif
  cudaMemPrefetchAsync_v2(*memory, 1, place, 0, NULL);
  cudaMemcpyBatchAsync(memory, memory, size, 1, NULL, size, 1, size, NULL);
  cudaMemcpy3DBatchAsync(1, NULL, size, 0, NULL);
  cudaGraphAddNode(node, NULL, node, 1, NULL);
  cudaGraphNodeGetDependentNodes_v2(*node, node, NULL, size);
  cuStreamGetCaptureInfo_v2(NULL, NULL, NULL, NULL, NULL, size);
  cudaDeviceProp device{};
  *size = device.deviceOverlap + device.maxTexture1DLinear;
  *size = device.singleToDoublePrecisionPerfRatio;
}
#endif
#undef __shfl
#undef __shfl_up
#undef __shfl_down
#undef __shfl_xor
#undef hipJitOptionMaxRegisters
"""


def test_the_bridge_covers_what_later_headers_call_and_lack(hit, tree, moved, cuda_13):
    (moved / HEADER).write_text((moved / HEADER).read_text() + LATER_CALLS)
    tree.source("bridge.cpp", CODE_OBJECT, body=BRIDGE_PROBE)
    assert build(hit, tree, HIP_PATH=moved).status == 0


def test_a_header_that_knows_cuda_13_sees_it_as_it_is(hit, tree, moved, cuda_13):
    (moved / HEADER).write_text(
        "#if CUDA_VERSION >= 13000\ninline void hipOnlyFor13() {}\n#endif\n"
        f'#include "{NVIDIA_BRIDGE}/bridge/cuda12_calls_before.h"\n'
        f"{(moved / HEADER).read_text()}\n"
        f'#include "{NVIDIA_BRIDGE}/bridge/cuda12_calls_after.h"\n'
    )
    tree.source("a.cpp", CODE_OBJECT, body=BRIDGE_PROBE + "auto* added = hipOnlyFor13;")
    assert build(hit, tree, HIP_PATH=moved).status == 0


def test_headers_that_cannot_serve_get_one_plain_error(hit, tree, moved):
    tree.source("a.cpp", "BUILD: %t %s", body=KERNEL)
    (moved / HEADER).write_text("cudaTypeOfTomorrow value;")
    outcome = build(hit, tree, HIP_PATH=moved)
    assert outcome.status == 2 and len(outcome.stderr.splitlines()) <= 5
    assert "do not compile with CUDA" in outcome.stderr and "cudaTypeOfTomorrow" in outcome.stderr

    shutil.rmtree((moved / HEADER).parent)
    outcome = build(hit, tree, HIP_PATH=moved)
    assert outcome.status == 2
    assert "has no include/hip/nvidia_detail" in outcome.stderr and "hint:" in outcome.stderr


@pytest.mark.parametrize(
    ("given", "header", "version", "expected"),
    [
        ("--gpu-architecture=sm_35 -O2", "", "13.0", "-O2"),
        (
            "-arch sm_70 -gencode=arch=compute_80,code=sm_80",
            "",
            "13.0",
            "-gencode=arch=compute_80,code=sm_80",
        ),
        ("--std=c++11", "hip/hip_cooperative_groups.h", "13.0", "-std=c++17"),
        ("--std c++11", "hip/hip_cooperative_groups.h", "12.4", "--std c++11"),
        ("-std=c++11 -lhiprtc", "vector", "13.0", "-std=c++11 -lnvrtc"),
        ("-DT=pair<int,int> -DF=f(a,b)", "", "13.0", r"-DT=pair<int\,int> -DF=f(a\,b)"),
        (r"-DA=1,B,C=2 -DL=1\,2", "", "13.0", r"-DA=1,B,C=2 -DL=1\,2"),
    ],
)
def test_only_obsolete_nvcc_flags_are_adapted(given, header, version, expected):
    adapted = adapt_for_nvcc(given.split(), [header], version, [75, 80, 90])
    assert " ".join(adapted.words) == expected
    assert bool(adapted.changes) == (given != expected)


def test_test_common_builds_as_cxx11(hit, tree, hip):
    body = (Path(__file__).parent / "test_common/closeness.cpp").read_text()
    flags = "HIPCC_OPTIONS -std=c++11 -include cuda_bf16.h"
    tree.source("a.cpp", f"BUILD: %t %s test_common.cpp {flags}", body=body)
    assert build(hit, tree).status == 0


def test_nvcc_is_reused_by_its_headers_and_traced_where_those_do_not_tell_all(hit, tree, hip):
    tree.write("inc/v.h", "")
    tree.write("data", "1")
    tree.source("a.c", "BUILD: %t %s HIPCC_OPTIONS -I%S/inc", body='#include "v.h"\nint main() {}')
    tree.source(
        "b.c", "BUILD: %t %s", body=f'asm(".incbin \\"{tree / "data"}\\""); int main() {{}}'
    )
    arguments = (tree, "--platform", "nvidia", "--build-only", "-v")
    assert hit.run(*arguments).status == 0
    assert "building [" not in hit.run(*arguments).stdout
    tree.write("v.h", "#error It hides the other.")
    (tree / "data").unlink()
    assert hit.run(*arguments).verdicts == {"a": "build-failed", "b": "build-failed"}


DRIVER = """
    #include <cuda_runtime_api.h>
    #include <fstream>
    #include <unistd.h>
    cudaError_t cudaGetDeviceCount(int* count) {
      std::ofstream(CLIENTS, std::ios::app) << getpid() << std::endl;
      return *count = 1, cudaSuccess;
    }
    cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int) {
      *device = {"Pretended GPU"};
      return device->major = 8, cudaSuccess;
    }
    cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr, int) {
      return *value = 0, cudaSuccess;
    }
"""


def test_the_driver_is_held_open_while_tests_run_and_no_longer(hit, tree, hip, cuda, tmp_path):
    driver, clients = tmp_path / "driver.so", tmp_path / "clients"
    flags = [*(f"-I{each}" for each in cuda.include_folders), f'-DCLIENTS="{clients}"', "-xc++"]
    source = tree.write("driver.txt", DRIVER)
    subprocess.run(["c++", *flags, "-shared", "-fPIC", source, "-o", driver], check=True)
    # The first client is the probe for devices.
    waits = f"until [ $(wc -l < {clients}) = 2 ]; do sleep 0.05; done"
    tree.script("a", f"{waits}; kill -0 $(tail -n 1 {clients}) && echo PASSED")
    outcome = hit.run(tree, "--platform=nvidia", "--timeout=30", env={"LD_PRELOAD": str(driver)})
    assert outcome.status == 0 and "Pretended GPU" in outcome.stdout
    assert not Path("/proc", clients.read_text().split()[-1]).exists()
