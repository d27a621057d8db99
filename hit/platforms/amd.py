"""AMD GPUs, through the real hipcc."""

from dataclasses import dataclass
from pathlib import Path

from hit.errors import HitError
from hit.platforms.installation import find_installation, uniform_prefix
from hit.platforms.toolchain import Toolchain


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
        uniform_prefix(hip, {"HIP_PLATFORM": "amd"}),
        f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by})",
        rocm_root=next((root for root in roots if (root / "llvm/bin").is_dir()), None),
    )
