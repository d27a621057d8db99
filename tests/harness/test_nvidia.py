"""Finding CUDA, and building for NVIDIA GPUs where there is none."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from hit.platforms.installation import find_installation
from hit.platforms.nvcc_flags import adapt_for_nvcc
from hit.resources import COMMON

BRIDGE_PROBE = Path(__file__).parent / "test_common/bridge.cpp"
KERNEL = "#include <hip/hip_runtime.h>\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


@needs_nvcc
def test_nvidia_builds_from_a_relocated_hip_and_shows_its_adaptations(hit, tree):
    hip, moved = find_installation(), hit.folder / "moved"
    shutil.copytree(hip.root / "include/hip", moved / "include/hip", symlinks=True)
    (moved / "bin").mkdir()
    for script in [*hip.hipcc.parent.glob("hipc[co]*"), hip.hipcc.with_name("hipvars.pm")]:
        shutil.copy(script, moved / "bin")
    tree.source(
        "a b/k.cpp",
        "BUILD: %t %s NVCC_OPTIONS -gencode arch=compute_35,code=sm_35",
        "BUILD_CMD: code %hc %S/%s --genco -o k.code",
        body=KERNEL,
    )
    outcome = hit.run(
        tree,
        "--build-only",
        "--platform",
        "nvidia",
        "--arch",
        "sm_80",
        env={"HIP_PATH": str(moved)},
    )
    assert outcome.status == 0
    assert str(moved) in outcome.report["toolchain"]
    assert "dropped -gencode arch=compute_35,code=sm_35" in outcome.stdout
    assert ".target sm_80" in (hit.build / "k.code").read_text()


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
    ],
)
def test_only_obsolete_nvcc_flags_are_adapted(given, header, version, expected):
    adapted = adapt_for_nvcc(given.split(), [header], version, [75, 80, 90])
    assert " ".join(adapted.words) == expected
    assert bool(adapted.changes) == (given != expected)


@needs_nvcc
@pytest.mark.parametrize(
    ("use", "error"),
    [
        ("ORDINARY", None),
        ("TEXTURE_REFERENCE", "texture references were removed in CUDA 12"),
        ("BIND_TEXTURE", "texture references were removed in CUDA 12"),
    ],
)
def test_nvidia_bridge(tmp_path, use, error):
    command = ["hipcc", "-arch=sm_90", f"-I{COMMON / 'nvidia'}", f"-DUSE_{use}", "-ptx"]
    command += [f"-I{COMMON}", BRIDGE_PROBE, "-o", tmp_path / "bridge.ptx"]
    env = {**os.environ, "HIP_PLATFORM": "nvidia"}
    result = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert (result.returncode == 0) == (error is None), result.stderr
    assert (error or "") in result.stderr
