"""AMD GPUs, through the real hipcc."""

from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from hit.errors import HitError
from hit.platforms.accelerator import quickest_prefix
from hit.platforms.installation import Installation, find_installation, whole_prefix
from hit.platforms.toolchain import Toolchain

_FIRST_LLVM_WITH_GENERIC_CODE = 20
"""The generic architectures need version 6 of code objects, which is the default from here on."""


@dataclass(kw_only=True)
class Amd(Toolchain):
    """A HIP installation that builds for AMD's GPUs."""

    platform = "amd"

    hip: Installation

    @property
    def rocm_path(self) -> Path:
        return self.hip.rocm_root or self.prefix

    def hipcc_flags(self, makes_code_object: bool = False) -> list[str]:
        flags = [f"--offload-arch={architecture}" for architecture in self.architectures]
        is_old = self.hip.llvm and self.hip.llvm.major < _FIRST_LLVM_WITH_GENERIC_CODE
        if is_old and any("-generic" in architecture for architecture in self.architectures):
            flags.append("-mcode-object-version=6")
        return flags

    def prefix_for_projects(self) -> Path:
        return whole_prefix(self.hip, self.prefix, self.platform)

    def from_cmake(self, words: list[str]) -> list[str]:
        """HIP 5's hipcc passes an archive's path through a shell, unescaped."""
        adapted = []
        for word in words:
            folder, _, name = word.rpartition("/")
            is_archive = word.endswith(".a") and not word.startswith("-")
            is_lost = is_archive and self.hip.version.startswith("5.") and quote(folder) != folder
            adapted += [f"-L{folder}", f"-l:{name}"] if folder and is_lost else [word]
        return adapted


def find() -> Amd:
    hip = find_installation()
    if hip.library_folder is None:
        raise HitError(
            f"the HIP in {hip.root} has no libamdhip64.so",
            "install its runtime (AMD's hip-runtime-amd, or Debian's libamdhip64-dev), "
            "or set HIP_PATH",
        )
    variables = {"HIP_PLATFORM": "amd"}
    if hip.llvm and (hip.llvm.prefix / "bin/lld").exists():
        # Debian's clang takes /usr/bin/lld, which may be too old to read its bitcode.
        variables["COMPILER_PATH"] = str(hip.llvm.prefix / "bin")
    prefix, headers = quickest_prefix(hip, variables)
    return Amd(
        prefix,
        f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by})",
        findings={"headers": headers},
        hip=hip,
    )
