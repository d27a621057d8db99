"""Chooses the platform, its architectures and its devices, once for a run."""

import os
import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms.cache import contents_of, installed_project
from hit.platforms.devices import Device, ProbeNotRun, gpu_vendors_present, probe_devices
from hit.platforms.table import PLATFORMS, Platform
from hit.platforms.toolchain import Toolchain
from hit.processes import output_of

PLATFORM_CHOICES = ("auto", *sorted(PLATFORMS))


@dataclass
class Wishes:
    """What the user asked for; what is empty gets probed."""

    platform: str = "auto"
    architectures: str = ""
    devices: list[int] = field(default_factory=list)
    sanitizer: str | None = None
    launcher: tuple[str, ...] = ()
    coverage: bool = False
    suppressions: Path | None = None


@dataclass
class Machine:
    """The toolchain, the tools and the devices of one run."""

    toolchain: Toolchain
    tools: Path
    """The prefix that holds the launcher."""
    devices: list[Device]
    notes: list[str]
    keeps_builds: bool = False

    @property
    def platform(self) -> Platform:
        return PLATFORMS[self.toolchain.platform]

    @property
    def has_private_devices(self) -> bool:
        return self.platform.has_private_devices()

    def describe_devices(self) -> str:
        names = Counter(device.name for device in self.devices)
        listed = ", ".join(name if n == 1 else f"{n} x {name}" for name, n in names.items())
        if not self.platform.architectures:
            return listed
        return f"{listed or 'no device'}, {' '.join(self.toolchain.architectures)}"


def choose_platform(wish: str) -> tuple[str, str]:
    """Returns the platform, and why."""
    if wish not in PLATFORM_CHOICES:
        raise HitError(f"unknown platform '{wish}'", f"choose from {', '.join(PLATFORM_CHOICES)}")
    if wish != "auto":
        return wish, "as asked"
    without_gpu = next(name for name, platform in PLATFORMS.items() if not platform.sign_of_gpu)
    return next(iter(gpu_vendors_present().items()), (without_gpu, "no GPU is present"))


def prepare(platform: str, wishes: Wishes, *, needs_device: bool) -> Machine:
    """Without `needs_device`, a machine that can only build is no error."""
    record = PLATFORMS[platform]
    if wishes.coverage and not record.has_coverage:
        raise HitError(
            f"--coverage is not supported on {platform}", "run the same tests with --platform cpu"
        )
    if wishes.suppressions and not record.has_suppressions:
        raise HitError(
            f"--suppressions is not supported on {platform}",
            "run the same tests with --platform cpu, or list them in --known-failures",
        )
    try:
        architectures = _asked_architectures(record, wishes.architectures)
        toolchain = record.find()
        toolchain.architectures = architectures
        if record.acts_as and wishes.architectures:
            toolchain.act_as(wishes.architectures)
        # A host that only builds may lack the launcher, and asks it only what to build for.
        lacks_architectures = record.architectures and not architectures
        if needs_device or (lacks_architectures and any(map(shutil.which, wishes.launcher[:1]))):
            toolchain.launcher = wishes.launcher
        devices = _devices(toolchain, wishes, needs_device or wishes.platform == "auto")
    except HitError as error:
        if wishes.platform == "auto" and record.sign_of_gpu:
            raise HitError(
                f"an {platform} GPU is present, but cannot be used: {error}",
                "mend that, or choose the CPU device with --platform cpu",
            ) from None
        raise
    notes = list(toolchain.notes)
    if not toolchain.architectures:
        toolchain.architectures = tuple(sorted({device.architecture for device in devices}))
    if not toolchain.architectures:
        toolchain.architectures = (toolchain.architecture_without_device,)
        notes.append(
            f"no {platform} device to ask, so building for {toolchain.architectures[0]}; "
            "choose with --arch or OFFLOAD_ARCH_STR"
        )
    toolchain.counts_lines, toolchain.suppressions = wishes.coverage, wishes.suppressions
    if wishes.sanitizer:
        toolchain.enable_sanitizer(wishes.sanitizer)
    tools = installed_project("launcher", resources.LAUNCHER, [], contents_of(resources.PRECOMPILE))
    return Machine(toolchain, tools, devices, notes, _keeps_builds(tools, notes))


def _keeps_builds(tools: Path, notes: list[str]) -> bool:
    wish = os.environ.get("HIT_KEEP_BUILDS", "")
    if wish not in ("", "0", "1"):
        raise HitError(f"HIT_KEEP_BUILDS is '{wish}'", "set it to 1 or 0")
    if wish == "1" and not output_of([str(tools / "bin/hit-step"), "--can-trace"])[0]:
        notes.append("HIT_KEEP_BUILDS has no effect, since build steps can't be traced here")
        return False
    return wish == "1"


def architectures_in(wish: str) -> list[str]:
    """Takes bare names, and the flags that OFFLOAD_ARCH_STR has always held."""
    return list(dict.fromkeys(word.rpartition("=")[2] for word in re.findall(r"[^\s,;]+", wish)))


def arch_of_each_run(platform: str, wish: str) -> list[str]:
    """One build serves several GPUs, but not several that the CPU device acts as."""
    record, names = PLATFORMS[platform], architectures_in(wish)
    if not (record.acts_as and wish):
        return [wish]
    if not names:
        raise HitError(f"--arch: '{wish}' names no GPU", f"write it as in {record.acts_as}")
    # A wrong name at the end of the list must not wait for the runs before it.
    toolchain = record.find()
    for name in names:
        toolchain.act_as(name)
    # Features, as in gfx90a:xnack-, mean nothing there.
    return list(dict.fromkeys(name.partition(":")[0] for name in names))


def _asked_architectures(platform: Platform, wish: str) -> tuple[str, ...]:
    if not (form := platform.architectures):
        return ()
    wish = wish or next(filter(None, map(os.environ.get, form.variables)), "")
    names = architectures_in(wish)
    for name in names:
        if not re.fullmatch(form.pattern, name):
            raise HitError(
                f"'{name}' is no {platform.name} architecture", f"write it as in {form.example}"
            )
    return tuple(names)


def _devices(toolchain: Toolchain, wishes: Wishes, are_required: bool) -> list[Device]:
    if not (are_required or toolchain.launcher or _host_may_have_devices(toolchain)):
        return []
    try:
        visible = _visible_devices(toolchain)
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


def _visible_devices(toolchain: Toolchain) -> list[Device]:
    try:
        return probe_devices(toolchain)
    except ProbeNotRun:
        # A launcher may be made for the tests alone, and those get their own verdicts.
        if not _host_may_have_devices(toolchain):
            raise
        toolchain.notes.append(
            f"{toolchain.launcher[0]} did not run the device probe, so this host was asked"
        )
        toolchain.launcher = ()
        return probe_devices(toolchain)


def _host_may_have_devices(toolchain: Toolchain) -> bool:
    sign_of_gpu = PLATFORMS[toolchain.platform].sign_of_gpu
    return not sign_of_gpu or bool(sign_of_gpu())
