"""AMD GPUs, through the real hipcc."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms.cache import cached, installed_project
from hit.platforms.installation import Installation, find_installation, uniform_prefix
from hit.platforms.toolchain import Toolchain
from hit.processes import output_of

_PRECOMPILED_VERSIONS = ("5.2", "5.7")
"""Those whose objects are known to come out the same with precompiled headers."""


@dataclass
class Amd(Toolchain):
    platform = "amd"

    rocm_root: Path | None = None

    @property
    def rocm_path(self) -> Path:
        return self.rocm_root or self.prefix

    def hipcc_flags(self, makes_code_object: bool = False) -> list[str]:
        return [f"--offload-arch={architecture}" for architecture in self.architectures]


def find() -> Amd:
    hip = find_installation()
    if hip.library_folder is None:
        raise HitError(
            f"the HIP in {hip.root} has no libamdhip64.so",
            "install AMD's runtime (on Debian: libamdhip64-dev), or set HIP_PATH",
        )
    # Before ROCm 5.2, HIP lay in a folder of its own inside ROCm's.
    roots = (hip.root, hip.root.parent)
    return Amd(
        uniform_prefix(
            hip, {"HIP_PLATFORM": "amd", **_own_llvm_tools(hip)}, through=_accelerator(hip)
        ),
        f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by})",
        rocm_root=next((root for root in roots if (root / "llvm/bin").is_dir()), None),
    )


def _own_llvm_tools(hip: Installation) -> dict[str, str]:
    """Debian's clang takes /usr/bin/lld, which may be too old to read its bitcode."""

    def make(folder: Path) -> None:
        question = [str(hip.hipcc), "--offload-arch=gfx906", "-print-resource-dir"]
        answer = output_of(question, {"HIP_PLATFORM": "amd"})[1]
        if llvm := re.search(r"^(/.*)/lib/clang/[^/\n]+$", answer, re.MULTILINE):
            (folder / "bin").symlink_to(f"{llvm[1]}/bin")

    tools = cached("llvm-tools", [hip.identity], make) / "bin"
    return {"COMPILER_PATH": str(tools.resolve())} if (tools / "lld").exists() else {}


def _accelerator(hip: Installation) -> list[Path]:
    if hip.version not in _PRECOMPILED_VERSIONS or os.environ.get("HIT_STOCK_HIPCC"):
        return []
    return [installed_project("hipcc accelerator", resources.PRECOMPILE, []) / "bin/hit-hipcc"]
