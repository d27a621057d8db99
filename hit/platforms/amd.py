"""AMD GPUs, through the real hipcc."""

import os
from dataclasses import dataclass
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms.cache import installed_project
from hit.platforms.installation import Installation, find_installation, uniform_prefix
from hit.platforms.toolchain import Toolchain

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
        uniform_prefix(hip, {"HIP_PLATFORM": "amd"}, through=_accelerator(hip)),
        f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by})",
        rocm_root=next((root for root in roots if (root / "llvm/bin").is_dir()), None),
    )


def _accelerator(hip: Installation) -> list[Path]:
    if hip.version not in _PRECOMPILED_VERSIONS or os.environ.get("HIT_STOCK_HIPCC"):
        return []
    return [installed_project("hipcc accelerator", resources.PRECOMPILE, []) / "bin/hit-hipcc"]
