"""AMD GPUs, through the real hipcc."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from hit.errors import HitError
from hit.platforms.accelerator import quickest_prefix
from hit.platforms.cache import cached
from hit.platforms.installation import Installation, find_installation
from hit.platforms.toolchain import Toolchain
from hit.processes import output_of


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
    llvm = _llvm_of(hip)
    variables = {"HIP_PLATFORM": "amd"}
    if llvm and (llvm / "bin/lld").exists():
        # Debian's clang takes /usr/bin/lld, which may be too old to read its bitcode.
        variables["COMPILER_PATH"] = str(llvm / "bin")
    prefix, headers = quickest_prefix(hip, variables, llvm)
    return Amd(
        prefix,
        f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by})",
        findings={"headers": headers},
        rocm_root=next((root for root in roots if (root / "llvm/bin").is_dir()), None),
    )


def _llvm_of(hip: Installation) -> Path | None:
    """The prefix of the LLVM that holds hipcc's clang."""

    def make(folder: Path) -> None:
        question = [str(hip.hipcc), "--offload-arch=gfx906", "-print-resource-dir"]
        answer = output_of(question, {"HIP_PLATFORM": "amd"})[1]
        if llvm := re.search(r"^(/.*)/lib/clang/[^/\n]+$", answer, re.MULTILINE):
            (folder / "llvm").symlink_to(llvm[1])

    settings = [os.environ.get(name) for name in ("HIP_CLANG_PATH", "ROCM_PATH")]
    llvm = cached("llvm-of-hipcc", [hip.identity, settings], make) / "llvm"
    return llvm.resolve() if llvm.exists() else None
