"""Finding devices that this host doesn't show in the usual way: by a launcher, and under WSL2."""

import subprocess

import pytest
from rocm_layouts import path_without_hip

from hit.platforms import amd
from hit.platforms.gpus import advice_on_devices
from hit.platforms.machine import choose_platform

EMULATOR = """
    #include <hip/hip_runtime_api.h>
    hipError_t hipGetDeviceCount(int* count) { return *count = 2, hipSuccess; }
    hipError_t hipGetDeviceProperties(hipDeviceProp_t* device, int) {
      *device = {"Emulated GPU"};
      __builtin_strcpy(device->gcnArchName, "gfx90a:xnack-");
      return hipSuccess;
    }
"""
SHOWS_MASKS = 'echo "[$HIP_VISIBLE_DEVICES|$ROCR_VISIBLE_DEVICES] PASSED"'


def launcher(tree, script):
    path = tree.write("launch", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return f"--launcher={path}"


@pytest.fixture
def no_gpu(tmp_path):
    return {"HIT_SYSTEM_ROOT": str(tmp_path)}


def test_amd_gets_its_devices_and_architecture_from_an_emulator(hit, tree, no_gpu):
    library = tree / "emulator.so"
    flags = [*amd.find().host_flags(), "-shared", "-fPIC", "-xc++", "-o", library]
    subprocess.run(["c++", *flags, tree.write("emulator.txt", EMULATOR)], check=True)
    tree.script("a", SHOWS_MASKS, "TEST: %t GPUS 2")
    emulated = launcher(tree, f'printf "a banner: "; LD_PRELOAD={library} exec "$@"')
    outcome = hit.run(tree, "--platform=amd", emulated, env=no_gpu)
    assert outcome.status == 0 and "[0,1|] PASSED" in outcome.tests["a"]["output"]
    assert "2 x Emulated GPU, gfx90a:xnack-" in outcome.stdout
    outcome = hit.run(tree, "--platform=amd", "--build-only", emulated, env=no_gpu)
    assert outcome.status == 0 and "gfx90a:xnack-" in outcome.stdout


def test_a_launcher_that_fails_is_named_with_its_own_words(hit, tree, no_gpu):
    tree.script("a", "echo PASSED")
    broken = launcher(tree, "echo no such partition; exit 1")
    outcome = hit.run(tree, "--platform=amd", broken, env=no_gpu)
    assert outcome.status == 2
    assert "launch: it did not run the device probe: no such partition" in outcome.stderr


@pytest.mark.parametrize("inherited", [{}, {"ROCR_VISIBLE_DEVICES": "3,1"}])
def test_devices_are_allotted_within_the_mask_that_a_launcher_sets(hit, tree, inherited):
    tree.script("a", SHOWS_MASKS, "TEST: %t 1", "TEST: %t 2", "TEST: %t 3 GPUS 2")
    like_srun = launcher(tree, 'ROCR_VISIBLE_DEVICES=3,1 exec "$@"')
    variables = {"HIT_CPU_DEVICES": "4", **inherited}
    outcome = hit.run(tree, like_srun, env=variables)
    masks = {name: test["output"].split()[0] for name, test in outcome.tests.items()}
    assert masks.pop("a3") == "[|3,1]" and set(masks.values()) <= {"[|3]", "[|1]"}
    outcome = hit.run(tree, like_srun, "--devices=1", "-R", "a1", env=variables)
    assert outcome.tests["a1"]["output"] == "[|1] PASSED\n"


def test_doctor_reaches_the_devices_through_a_launcher(hit):
    outcome = hit("doctor", "--platform=cpu", "--launcher", "env HIT_CPU_DEVICES=3")
    assert outcome.status == 0 and "device 2" in outcome.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return path_without_hip(tmp_path_factory.mktemp("path"), "nvidia")


@pytest.mark.parametrize(
    ("program", "answer", "platform"),
    [
        ("opt/rocm/bin/rocminfo", "  Name:   AMD Ryzen\n  Name:     gfx1100", "amd"),
        ("opt/rocm/bin/rocminfo", "  Name:   AMD Ryzen", "cpu"),
        ("usr/lib/wsl/lib/nvidia-smi", "GPU 0: NVIDIA GeForce", "nvidia"),
        ("usr/lib/wsl/lib/nvidia-smi", "No devices were found", "cpu"),
    ],
)
def test_under_wsl2_a_vendors_tool_tells_of_its_gpu(
    tree, monkeypatch, programs, program, answer, platform
):
    tree.write("dev/dxg", "")
    tree.write(program, f"#!/bin/sh\necho '{answer}'").chmod(0o755)
    monkeypatch.setenv("HIT_SYSTEM_ROOT", str(tree.root))
    monkeypatch.setenv("PATH", programs)
    monkeypatch.delenv("HIP_PATH", raising=False)
    monkeypatch.delenv("ROCM_PATH", raising=False)
    assert choose_platform("auto")[0] == platform
    assert "WSL2" in advice_on_devices()
