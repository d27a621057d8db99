"""Chooses the platform, its architectures and its devices, once for a run."""

import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms import amd, cpu, nvidia
from hit.platforms.cache import contents_of, installed_project
from hit.platforms.devices import Device, gpu_vendors_present, probe_devices
from hit.platforms.toolchain import Toolchain

_FINDERS: dict[str, Callable[[], Toolchain]] = {
    "amd": amd.find,
    "nvidia": nvidia.find,
    "cpu": cpu.find,
}
PLATFORM_CHOICES = ("auto", *_FINDERS)
_ARCHITECTURES = {
    "amd": (
        re.compile(r"gfx(?:[0-9a-f]{3,4}|\d+(?:-\d+)?-generic)(?::\w+[+-])*|amdgcnspirv"),
        "gfx90a:xnack-,gfx1100,gfx11-generic",
    ),
    "nvidia": (re.compile(r"sm_\d+[a-z]?"), "sm_90"),
}


@dataclass
class Wishes:
    """What the user asked for; what is empty gets probed."""

    platform: str = "auto"
    architectures: str = ""
    devices: list[int] = field(default_factory=list)
    sanitizer: str | None = None


@dataclass
class Machine:
    toolchain: Toolchain
    tools: Path
    """The prefix that holds the launcher."""
    devices: list[Device]
    notes: list[str]

    @property
    def has_private_devices(self) -> bool:
        """Each process has a CPU device of its own, unless asked to act as a GPU host."""
        return self.toolchain.platform == "cpu" and "HIT_CPU_DEVICES" not in os.environ

    def describe_devices(self) -> str:
        names = Counter(device.name for device in self.devices)
        listed = ", ".join(name if n == 1 else f"{n} x {name}" for name, n in names.items())
        if self.toolchain.platform == "cpu":
            return listed
        return f"{listed or 'no device'}, {' '.join(self.toolchain.architectures)}"


def choose_platform(wish: str) -> tuple[str, str]:
    """Returns the platform, and why."""
    if wish not in PLATFORM_CHOICES:
        raise HitError(f"unknown platform '{wish}'", f"choose from {', '.join(PLATFORM_CHOICES)}")
    if wish != "auto":
        return wish, "as asked"
    present = gpu_vendors_present()
    # With two vendors' GPUs, the AMD one is most often only built into the processor.
    return next(iter(present.items()), ("cpu", "no GPU is present"))


def prepare(platform: str, wishes: Wishes, *, needs_device: bool) -> Machine:
    """Without `needs_device`, a machine that can only build is no error."""
    try:
        toolchain = _FINDERS[platform]()
        notes = list(toolchain.notes)
        toolchain.architectures = _asked_architectures(platform, wishes.architectures)
        devices = _devices(toolchain, wishes, needs_device or wishes.platform == "auto")
    except HitError as error:
        if wishes.platform == "auto" and platform != "cpu":
            raise HitError(
                f"an {platform} GPU is present, but cannot be used: {error}",
                "mend that, or choose the CPU device with --platform cpu",
            ) from None
        raise
    if not toolchain.architectures:
        toolchain.architectures = tuple(sorted({device.architecture for device in devices}))
    if not toolchain.architectures:
        toolchain.architectures = (toolchain.architecture_without_device,)
        notes.append(
            f"no {platform} device to ask, so building for {toolchain.architectures[0]}; "
            "choose with --arch or OFFLOAD_ARCH_STR"
        )
    if wishes.sanitizer:
        toolchain.enable_sanitizer(wishes.sanitizer)
    tools = installed_project("launcher", resources.LAUNCHER, [], contents_of(resources.PRECOMPILE))
    return Machine(toolchain, tools, devices, notes)


def _asked_architectures(platform: str, wish: str) -> tuple[str, ...]:
    """Takes bare names, and the flags that OFFLOAD_ARCH_STR has always held."""
    wish = wish or os.environ.get("OFFLOAD_ARCH_STR", "")
    if platform == "amd":
        wish = wish or os.environ.get("HCC_AMDGPU_TARGET", "")
    if platform not in _ARCHITECTURES:
        return ()
    form, example = _ARCHITECTURES[platform]
    names = [word.rpartition("=")[2] for word in re.split(r"[\s,;]+", wish) if word]
    for name in names:
        if not form.fullmatch(name):
            raise HitError(f"'{name}' is no {platform} architecture", f"write it as in {example}")
    return tuple(dict.fromkeys(names))


def _devices(toolchain: Toolchain, wishes: Wishes, are_required: bool) -> list[Device]:
    may_have_some = toolchain.platform in ("cpu", *gpu_vendors_present())
    if not are_required and not may_have_some:
        return []
    try:
        visible = probe_devices(toolchain)
    except HitError:
        if are_required:
            raise
        return []
    if beyond := [index for index in wishes.devices if index >= len(visible)]:
        raise HitError(
            f"there is no device {beyond[0]}: {len(visible)} visible",
            "devices count from 0, within the inherited device mask",
        )
    return [each for each in visible if not wishes.devices or each.index in wishes.devices]
