"""Asks a platform for its devices, and whether they still answer."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms.cache import cached, contents_of, cxx, identity_of, run_or_explain
from hit.platforms.toolchain import Toolchain
from hit.processes import output_of

_PROBES = resources.LAUNCHER / "probe"
_SECONDS_TO_ANSWER = 60


@dataclass(frozen=True)
class Device:
    index: int
    """Among those that our device mask leaves."""
    architecture: str
    name: str


def gpu_vendors_present(root: Path = Path("/")) -> dict[str, str]:
    """The platforms whose driver shows a GPU, with the sign of it. Needs no toolchain."""
    signs = {}
    if node := next(root.glob("dev/nvidia[0-9]*"), None):
        signs["nvidia"] = f"{node} exists"
    elif shutil.which("nvidia-smi") and output_of(["nvidia-smi", "-L"])[1].startswith("GPU "):
        signs["nvidia"] = "nvidia-smi lists a GPU"
    if (root / "dev/kfd").exists():
        signs["amd"] = f"{root / 'dev/kfd'} exists"
    return signs


def probe_devices(toolchain: Toolchain) -> list[Device]:
    command = [cxx(), *toolchain.host_flags(), str(_PROBES / "devices.cpp")]
    program = _built("device-probe", toolchain, command + toolchain.host_libraries())
    works, output = output_of([program], toolchain.environment(), _SECONDS_TO_ANSWER)
    rows = [line.split("\t") for line in output.splitlines() if line.count("\t") == 1]
    if not works or not rows:
        masks = [f"{v}='{os.environ[v]}'" for v in toolchain.mask_variables if v in os.environ]
        hint = "check the driver, and your access to the device's files in /dev"
        raise HitError(
            f"no usable {toolchain.platform} device: {output}",
            f"the device mask is {' '.join(masks)}" if masks else hint,
        )
    return [Device(index, *row) for index, row in enumerate(rows)]


def run_one_kernel(toolchain: Toolchain, devices: list[Device]) -> str | None:
    """Returns what went wrong, if anything did. Other devices may be someone else's."""
    command = [str(toolchain.hipcc), *toolchain.hipcc_flags(), str(_PROBES / "kernel.cpp")]
    program = _built("kernel-probe", toolchain, command)
    indices = [str(device.index) for device in devices]
    works, output = output_of([program, *indices], toolchain.environment(), _SECONDS_TO_ANSWER)
    return None if works else output or "the test kernel crashed"


def _built(name: str, toolchain: Toolchain, command: list[str]) -> Path:
    def make(folder: Path) -> None:
        purpose = f"compile a program for {toolchain.platform}"
        run_or_explain([*command, "-o", folder / "probe"], purpose)

    inputs = [command, contents_of(_PROBES), identity_of(command[0]), toolchain.description]
    if toolchain.platform == "nvidia":
        inputs.append(contents_of(resources.NVIDIA_BRIDGE))
    return cached(name, inputs, make) / "probe"
