"""Asks a platform for its devices, and whether they still answer."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms.cache import cache_root, cached, contents_of, cxx, identity_of, run_or_explain
from hit.platforms.gpus import advice_on_devices
from hit.platforms.table import PLATFORMS
from hit.platforms.toolchain import Toolchain
from hit.processes import output_of, started

_PROBES = resources.LAUNCHER / "probe"
_SECONDS_TO_ANSWER = 60
_SECONDS_THROUGH_A_LAUNCHER = 600
"""`srun` waits in a queue, and an emulator is slow."""
_LINES_SHOWN = 10
_END_WITH_US = {"HIT_END_WITH_PARENT": "1"}
# A launcher may print anything before a line of the probe's, and between them.
_DEVICE = re.compile(r"<hit-device\t(\d+)\t(.*)\t(.*)>")
_MASK = re.compile(r"<hit-mask\t(\w+)\t(.*)>")
_ERROR = re.compile(r"<hit-error\t(.*)>")


@dataclass(frozen=True)
class Device:
    """One device that tests may use."""

    index: int
    """Among those that our device mask leaves."""
    architecture: str
    name: str


class ProbeNotRun(HitError):
    """A launcher ended without a word from the probe."""


def gpu_vendors_present() -> dict[str, str]:
    """The platforms whose driver shows a GPU, with the sign of it. Needs no toolchain."""
    signs = {name: each.sign_of_gpu and each.sign_of_gpu() for name, each in PLATFORMS.items()}
    return {name: sign for name, sign in signs.items() if sign}


def probe_devices(toolchain: Toolchain) -> list[Device]:
    """Also tells the toolchain if its launcher sets a device mask."""
    probe = [_device_probe(toolchain), *toolchain.mask_variables]
    output = _run(toolchain, probe)
    # A launcher may run several copies, which list the same devices.
    rows = {int(index): row for index, *row in _DEVICE.findall(output)}
    if not rows or f"<hit-count\t{len(rows)}>" not in output:
        raise _no_device(toolchain, output)
    if toolchain.launcher and _launcher_sets_a_mask(toolchain, probe, output):
        toolchain.allot_after_launcher()
    return [Device(index, *row) for index, row in sorted(rows.items())]


def run_one_kernel(toolchain: Toolchain, devices: list[Device]) -> str | None:
    """Returns what went wrong, if anything did. Other devices may be someone else's."""
    command = [str(toolchain.hipcc), *toolchain.hipcc_flags(), str(_PROBES / "kernel.cpp")]
    program = _built("kernel-probe", toolchain, command)
    output = _run(toolchain, [str(program), *(str(device.index) for device in devices)])
    if "<hit-passed>" in output:
        return None
    return _cause(output) or "the test kernel crashed"


def driver_held_open(toolchain: Toolchain, devices: list[Device]) -> AbstractContextManager[object]:
    """Spares each test the driver's start. It makes no context, and so takes no GPU's memory."""
    if not toolchain.driver_stops_when_idle or toolchain.launcher or not devices:
        return nullcontext()
    environment = toolchain.environment() | _END_WITH_US
    return started([_device_probe(toolchain), "--hold"], environment, watches_us=True)


def _device_probe(toolchain: Toolchain) -> str:
    command = [*cxx(), *toolchain.host_flags(), str(_PROBES / "devices.cpp")]
    return str(_built("device-probe", toolchain, command + toolchain.host_libraries()))


def _launcher_sets_a_mask(toolchain: Toolchain, probe: list[str], output: str) -> bool:
    ours = {name: os.environ[name] for name in toolchain.mask_variables if name in os.environ}
    narrowed = {name: mask.partition(",")[0] for name, mask in ours.items()}
    if dict(_MASK.findall(output)) != ours:
        return True
    # Inside an allocation, srun may set the very mask that we inherited.
    return narrowed != ours and dict(_MASK.findall(_run(toolchain, probe, narrowed))) != narrowed


def _no_device(toolchain: Toolchain, output: str) -> HitError:
    problem = f"no usable {toolchain.platform} device"
    if toolchain.launcher:
        problem += f" through {toolchain.launcher[0]}"
        if "<hit-started>" not in output:
            return ProbeNotRun(
                f"{problem}: it did not run the device probe: {_cause(output) or 'no output'}",
                f"give --launcher absolute paths, and let it reach {cache_root()}",
            )
    masks = " ".join(f"{name}='{mask}'" for name, mask in dict(_MASK.findall(output)).items())
    return HitError(
        f"{problem}: {_cause(output) or 'the probe crashed'}",
        f"the device mask is {masks}" if masks else advice_on_devices(),
    )


def _run(
    toolchain: Toolchain, probe: Sequence[str], variables: Mapping[str, str] | None = None
) -> str:
    """The exit status is left out, as a launcher may give its own."""
    environment = {**toolchain.environment(), **(variables or {})}
    if not toolchain.launcher:
        return output_of(probe, environment | _END_WITH_US, _SECONDS_TO_ANSWER, watches_us=True)[1]
    # A profiler leaves files in its working folder.
    with tempfile.TemporaryDirectory(prefix="probe-", dir=cache_root()) as folder:
        command = [*toolchain.launcher, *probe]
        return output_of(command, environment, _SECONDS_THROUGH_A_LAUNCHER, Path(folder))[1]


def _cause(output: str) -> str:
    """The probe's error, after the last of what the runtime and the launcher printed."""
    lines = [line for line in output.splitlines() if "<hit-" not in line][-_LINES_SHOWN:]
    return "\n".join([*lines, *_ERROR.findall(output)[:1]])


def _built(name: str, toolchain: Toolchain, command: list[str]) -> Path:
    def make(folder: Path) -> None:
        purpose = f"compile a program for {toolchain.platform}"
        run_or_explain([*command, "-o", folder / "probe"], purpose)

    inputs = [command, contents_of(_PROBES), identity_of(command[0]), toolchain.description]
    return cached(name, inputs, make) / "probe"
