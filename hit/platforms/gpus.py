"""Tells whether a vendor's GPU is present, with no toolchain. Each answer is the sign, or empty."""

import os
import re
import shutil

from hit.platforms.places import find_program, system_root
from hit.processes import output_of

_WSL_DEVICE = "dev/dxg"
"""WSL2 has it for the GPUs of all vendors, Intel's too, so it proves nothing by itself."""


def sign_of_nvidia() -> str:
    root = system_root()
    if node := next(root.glob("dev/nvidia[0-9]*"), None):
        return f"{node} exists"
    program = shutil.which("nvidia-smi") or shutil.which(root / "usr/lib/wsl/lib/nvidia-smi")
    if program and output_of([program, "-L"])[1].startswith("GPU "):
        return "nvidia-smi lists a GPU"
    return ""


def sign_of_amd() -> str:
    root = system_root()
    if (root / "dev/kfd").exists():
        return f"{root / 'dev/kfd'} exists"
    if not (root / _WSL_DEVICE).exists():
        return ""
    found = find_program("rocminfo")
    if found and os.access(found[0], os.X_OK):
        agents = output_of([found[0]], {"HSA_ENABLE_DXG_DETECTION": "1"})[1]
        if re.search(r"^\s*Name:\s+gfx", agents, re.MULTILINE):
            return f"{root / _WSL_DEVICE} exists, and rocminfo lists a GPU"
    return ""


def advice_on_devices() -> str:
    """For when a platform's runtime finds no device."""
    if (system_root() / _WSL_DEVICE).exists():
        return (
            "under WSL2, check the Windows driver; an AMD GPU also needs ROCm's runtime for WSL, "
            "and before ROCm 7.13 HSA_ENABLE_DXG_DETECTION=1"
        )
    return "check the driver, and your access to the device's files in /dev"
