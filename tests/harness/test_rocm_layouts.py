"""AMD's own installs, each as a relocated copy of this machine's HIP."""

import os
import re
import subprocess

import pytest
from rocm_layouts import LAYOUTS

from hit import resources
from hit.platforms import accelerator, amd, cpu
from hit.platforms.devices import probe_devices, run_one_kernel
from hit.platforms.installation import find_installation

KERNEL = """#include <hip/hip_runtime.h>
__global__ void k(float* p) { *p = sinf(*p); }
int main() { k<<<1, 1>>>(nullptr); }
"""


@pytest.fixture
def lay_out(tmp_path, monkeypatch):
    """Returns the folder of the copy, which hit then finds in place of the original."""
    tools = accelerator.installed_project("hipcc accelerator", resources.PRECOMPILE, [])
    monkeypatch.setattr(accelerator, "installed_project", lambda *_: tools)

    def make(layout):
        folder = tmp_path.resolve() / "machine"
        for name, value in LAYOUTS[layout](folder).items():
            monkeypatch.setenv(name, value)
        for name in ("HIP_PATH", "ROCM_PATH", "HIP_CLANG_PATH", "HIT_CPU_PREFIX"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        return folder

    return make


@pytest.mark.parametrize("layout", LAYOUTS)
def test_amd_builds_with_the_copys_own_parts(lay_out, layout, tmp_path):
    folder = lay_out(layout)
    toolchain = amd.find()
    assert toolchain.findings["headers"].startswith(f"precompiled, as {folder}")
    assert (toolchain.rocm_path / "llvm/bin/clang").is_file()

    toolchain.architectures = ("gfx90a",)
    (tmp_path / "k.cpp").write_text(KERNEL)
    command = [toolchain.hipcc, *toolchain.hipcc_flags(), "-v", "-H", "-Wl,-t", "k.cpp", "-o", "k"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert b"amdhsa--gfx90a" in (tmp_path / "k").read_bytes()
    for part in (
        r'[^"\s]+(?=" -cc1 )',
        r"\S+/hip/hip_runtime\.h",
        r"\S+/ocml\.bc",
        r"\S+hip64\.so",
    ):
        paths = re.findall(part, done.stdout + done.stderr)
        assert paths and all(path.startswith(str(tmp_path)) for path in paths), (part, paths)


# Each layout costs a build of the CPU device, so all are tried only on request.
@pytest.mark.parametrize("layout", LAYOUTS if os.environ.get("HIT_EVERY_LAYOUT") else ["wheels"])
def test_the_cpu_device_runs_a_kernel_with_the_copys_parts(lay_out, layout, tmp_path):
    folder = lay_out(layout)
    toolchain = cpu.find()
    assert run_one_kernel(toolchain, probe_devices(toolchain)) is None
    clang = find_installation().llvm.clang
    assert clang.is_relative_to(folder) and bytes(clang) in toolchain.hipcc.read_bytes()
    (tmp_path / "k.cpp").write_text(KERNEL)
    rule = subprocess.check_output([toolchain.hipcc, "-M", tmp_path / "k.cpp"], text=True)
    headers = re.findall(r"\S+/hip/hip_runtime\.h", rule)
    assert headers and all(os.path.realpath(each).startswith(str(folder)) for each in headers)
    takes_the_systems_llvm = str(folder) not in (toolchain.prefix / "lib/hit/llvm.txt").read_text()
    assert takes_the_systems_llvm == (layout != "rocm_6")


def test_another_clang_under_the_same_hipcc_gets_another_cpu_device(lay_out, monkeypatch):
    lay_out("rocm_6")
    keys = []

    def note_key(name, source, *key, **options):
        keys.append(repr(key))
        return source

    monkeypatch.setattr(cpu, "installed_project", note_key)
    cpu.find()
    cpu.find()
    os.utime(find_installation().llvm.clang, (0, 0))
    cpu.find()
    assert keys[0] == keys[1] != keys[2]
