"""NVIDIA GPUs, through the real hipcc and nvcc."""

import json
import os
import re
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.files import absolute
from hit.platforms.cache import cached, cxx, identity_of
from hit.platforms.installation import Installation, find_installation, uniform_prefix
from hit.platforms.nvcc_flags import adapt_for_nvcc
from hit.platforms.toolchain import Adapted, Toolchain
from hit.processes import output_of

_SANITIZER_TOOLS = {"memory": "memcheck", "race": "racecheck"}


@dataclass(frozen=True)
class Cuda:
    root: Path
    version: str
    architectures: list[int]
    """Those that nvcc can compile for."""
    needs_bridge: bool
    """Whether the installed HIP's headers are too old for it."""


@dataclass(kw_only=True)
class Nvidia(Toolchain):
    platform = "nvidia"
    options_section = "NVCC_OPTIONS"
    mask_variables = ("CUDA_VISIBLE_DEVICES",)
    architecture_without_device = "sm_90"
    platform_macros = ("-D__HIP_PLATFORM_NVIDIA__",)

    cuda: Cuda

    @property
    def library_folder(self) -> Path:
        patterns = ("lib64/libcudart.so", "lib/libcudart.so", "lib/*/libcudart.so")
        found = (path.parent for each in patterns for path in self.cuda.root.glob(each))
        return next(found, self.cuda.root / "lib64")

    def hipcc_flags(self, makes_code_object: bool = False) -> list[str]:
        oldest, *others = sorted(self.architectures, key=lambda name: (len(name), name))
        flags = [*self._bridge(), f"-arch={oldest}", *self._library_folders()]
        # A code object is PTX, which is for one architecture and runs on later ones.
        for name in [] if makes_code_object else others:
            flags.append(f"-gencode=arch={name.replace('sm_', 'compute_')},code={name}")
        return flags + ["-lineinfo"] * bool(self.sanitizer)

    def link_flags(self) -> list[str]:
        return []

    def host_flags(self) -> list[str]:
        return [
            *self._bridge(),
            *_header_flags(self.prefix, self.cuda.root),
            *self._library_folders(),
        ]

    def host_libraries(self) -> list[str]:
        return ["-lcudart"]

    def adapt(self, words: Sequence[str], headers: Collection[str]) -> Adapted:
        return adapt_for_nvcc(words, headers, self.cuda.version, self.cuda.architectures)

    def enable_sanitizer(self, sanitizer: str) -> None:
        if not self._compute_sanitizer():
            raise HitError(
                f"--sanitize needs compute-sanitizer, which is not in {self.cuda.root} or on PATH",
                "install it from the CUDA toolkit, or use --platform cpu",
            )
        self.sanitizer = sanitizer

    def test_wrapper(self) -> list[str]:
        if not self.sanitizer:
            return []
        return [
            self._compute_sanitizer() or "",
            f"--tool={_SANITIZER_TOOLS[self.sanitizer]}",
            "--error-exitcode=86",  # Without it, errors end in exit status 0.
            "--report-api-errors=no",  # Tests pass bad arguments on purpose.
            "--show-backtrace=device",
            "--require-cuda-init=no",
            # Allocations lie side by side, so an overrun would land unseen in the next.
            *["--padding=256"] * (self.sanitizer == "memory"),
            # The default summary doesn't name the threads.
            *["--racecheck-report=hazard"] * (self.sanitizer == "race"),
            "--print-limit=10",
        ]

    def _compute_sanitizer(self) -> str | None:
        beside_nvcc = shutil.which("compute-sanitizer", path=self.cuda.root / "bin")
        return beside_nvcc or shutil.which("compute-sanitizer")

    def _bridge(self) -> list[str]:
        return [f"-I{resources.NVIDIA_BRIDGE}"] if self.cuda.needs_bridge else []

    def _library_folders(self) -> list[str]:
        # The stub lets a machine with no driver link against libcuda.
        return [f"-L{self.library_folder}", f"-L{self.library_folder / 'stubs'}"]


def find() -> Nvidia:
    hip = find_installation()
    root = _find_cuda()
    variables = {"HIP_PLATFORM": "nvidia", "HIP_COMPILER": "nvcc", "HIP_RUNTIME": "cuda"}
    # hipcc itself takes --genco only as its first argument, and then splits paths at spaces.
    prefix = uniform_prefix(hip, {**variables, "CUDA_PATH": str(root)}, genco="-ptx")
    cuda = _examine(root, hip, prefix)
    bridge = ", with our bridge" if cuda.needs_bridge else ""
    return Nvidia(
        prefix,
        f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by}); "
        f"CUDA {cuda.version}, {root}{bridge}",
        cuda=cuda,
    )


def _find_cuda() -> Path:
    for variable in ("CUDA_PATH", "CUDA_HOME"):
        if value := os.environ.get(variable):
            if not Path(value, "bin/nvcc").is_file():
                raise HitError(
                    f"{variable} is {value}, which has no bin/nvcc", "correct or unset it"
                )
            return absolute(value)
    nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    if not nvcc:
        raise HitError(
            "nvcc was not found", "install CUDA 12 or 13, or set CUDA_PATH to its prefix"
        )
    return Path(nvcc).resolve().parent.parent


def _header_flags(prefix: Path, cuda_root: Path) -> list[str]:
    folders = {prefix / "include", cuda_root / "include"} - {Path("/usr/include")}
    return [*Nvidia.platform_macros, *(f"-isystem{folder}" for folder in sorted(folders))]


def _examine(root: Path, hip: Installation, prefix: Path) -> Cuda:
    nvcc = root / "bin/nvcc"

    def make(folder: Path) -> None:
        works, banner = output_of([nvcc, "--version"])
        version = re.search(r"release (\d+\.\d+)", banner)
        if not works or not version:
            raise HitError(f"{nvcc} does not work: {banner}")
        listing = output_of([nvcc, "--list-gpu-arch"])[1]
        probe = resources.LAUNCHER / "probe/devices.cpp"
        compiles = output_of([cxx(), "-fsyntax-only", *_header_flags(prefix, root), probe])[0]
        facts = {
            "version": version[1],
            "architectures": sorted(map(int, re.findall(r"compute_(\d+)", listing))),
            "needs_bridge": not compiles,
        }
        (folder / "cuda.json").write_text(json.dumps(facts))

    folder = cached("cuda-facts", [identity_of(nvcc), identity_of(cxx()), hip.identity], make)
    return Cuda(root, **json.loads((folder / "cuda.json").read_text()))
