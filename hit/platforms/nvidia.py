"""NVIDIA GPUs, through the real hipcc and nvcc."""

import re
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.platforms.cache import cached, contents_of, identity_of
from hit.platforms.compute_sanitizer import tool_options
from hit.platforms.cuda import Cuda, find_cuda
from hit.platforms.installation import Installation, find_installation, uniform_prefix, whole_prefix
from hit.platforms.nvcc_flags import adapt_for_nvcc, host_words_for_nvcc
from hit.platforms.toolchain import Adapted, Toolchain
from hit.processes import output_of

_HIP_HEADER = "include/hip/nvidia_detail/nvidia_hip_runtime_api.h"
_ERRORS_SHOWN = 3


@dataclass(kw_only=True)
class Nvidia(Toolchain):
    """One HIP and one CUDA, with our bridge between their headers."""

    platform = "nvidia"
    options_section = "NVCC_OPTIONS"
    cmake_language = "CUDA"
    mask_variables = ("CUDA_VISIBLE_DEVICES",)
    architecture_without_device = "sm_90"
    platform_macros = ("-D__HIP_PLATFORM_NVIDIA__",)
    default_standard = ()  # nvcc follows g++, which has C++17 from version 11 on.
    is_slow_to_trace = True  # nvcc preprocesses each source three times.
    maps_paths = False
    driver_stops_when_idle = True

    hip: Installation
    cuda: Cuda
    header_flags: list[str]
    """They put our bridge, and then HIP's headers, on the include path."""

    @property
    def library_folder(self) -> Path:
        return self.cuda.library_folder

    def hipcc_flags(self, makes_code_object: bool = False) -> list[str]:
        oldest, *others = sorted(self.architectures, key=lambda name: (len(name), name))
        flags = [*self.header_flags, f"-arch={oldest}", *self._library_folders()]
        # A code object is PTX, which is for one architecture and runs on later ones.
        for name in [] if makes_code_object else others:
            flags.append(f"-gencode=arch={name.replace('sm_', 'compute_')},code={name}")
        return flags + ["-lineinfo", "-g"] * bool(self.sanitizer)

    def language_flags(self, source: Path) -> list[str]:
        # nvcc doesn't know this suffix, and HIP 5's hipcc doesn't tell it.
        return ["-x", "cu"] if source.suffix == ".hip" else super().language_flags(source)

    def link_flags(self) -> list[str]:
        return []

    def host_flags(self) -> list[str]:
        return [
            *self.platform_macros,
            *self.header_flags,
            *(f"-isystem{each}" for each in self.cuda.include_folders),
            *self._library_folders(),
        ]

    def host_libraries(self) -> list[str]:
        return ["-lcudart"]

    def adapt(self, words: Sequence[str], headers: Collection[str]) -> Adapted:
        return adapt_for_nvcc(words, headers, self.cuda.version, self.cuda.architectures)

    def cmake_variables(self) -> dict[str, str]:
        return {"HIP_PLATFORM": "nvidia", "HIP_COMPILER": "nvcc", "HIP_RUNTIME": "cuda"}

    def prefix_for_projects(self) -> Path:
        return whole_prefix(self.hip, self.prefix, self.platform)

    def from_cmake(self, words: list[str]) -> list[str]:
        return host_words_for_nvcc(words)

    def enable_sanitizer(self, sanitizer: str) -> None:
        if not self._compute_sanitizer():
            raise HitError(
                f"--sanitize needs compute-sanitizer, which is not in {self.cuda.root} or on PATH",
                "install it from the CUDA toolkit, or use --platform cpu",
            )
        self.sanitizer = sanitizer

    def sanitizer_commands(self, *, spares_stdout: bool = False) -> dict[str, list[str]]:
        if not self.sanitizer:
            return {}
        program, log = self._compute_sanitizer() or "", ["--log-file=/dev/stderr"] * spares_stdout
        runs = tool_options(self.sanitizer.split(","))
        return {check: [program, *options, *log] for check, options in runs.items()}

    def _compute_sanitizer(self) -> str | None:
        beside_nvcc = shutil.which("compute-sanitizer", path=self.cuda.root / "bin")
        return beside_nvcc or shutil.which("compute-sanitizer")

    def _library_folders(self) -> list[str]:
        # The stub lets a machine with no driver link against libcuda.
        return [f"-L{self.library_folder}", f"-L{self.library_folder / 'stubs'}"]


def find() -> Nvidia:
    hip, cuda = find_installation(), find_cuda()
    if not (hip.root / _HIP_HEADER).is_file():
        raise HitError(
            f"HIP {hip.version} in {hip.root} is for AMD GPUs only: "
            "it has no include/hip/nvidia_detail",
            "copy that folder from hipnv/ of ROCm/hipother, or set HIP_PATH to a HIP that has it",
        )
    variables = {"HIP_PLATFORM": "nvidia", "HIP_COMPILER": "nvcc", "HIP_RUNTIME": "cuda"}
    # hipcc itself takes --genco only as its first argument, and then splits paths at spaces.
    # Its C++ version then also exits with 0, whatever became of the compile.
    prefix = uniform_prefix(hip, {**variables, "CUDA_PATH": str(cuda.root)}, genco="-ptx")
    return Nvidia(
        prefix,
        f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by}); "
        f"CUDA {cuda.version}, {cuda.root}",
        hip=hip,
        cuda=cuda,
        header_flags=_header_flags(hip, cuda, prefix),
    )


def _header_flags(hip: Installation, cuda: Cuda, prefix: Path) -> list[str]:
    """Fits the bridge to this HIP and this CUDA, and proves that the three compile together."""
    header = hip.root / _HIP_HEADER

    def flags_for(folder: Path) -> list[str]:
        # Debian's hipcc 6.4 names no include folder, so a relocated HIP's would be missed.
        return [f"-I{resources.NVIDIA_BRIDGE}", f"-I{folder}", "-isystem", f"{prefix}/include"]

    def make(folder: Path) -> None:
        (folder / "hit_type_tags.h").write_text(_type_tags(header.read_text(errors="replace")))
        (folder / "probe.cu").write_text("#include <hip/hip_runtime.h>\n")
        command = [str(cuda.nvcc), *flags_for(folder), "-ptx", f"{folder}/probe.cu"]
        for macros in ("-DHIT_HIP_KNOWS_THIS_CUDA", ""):
            works, output = output_of([*command, *macros.split(), "-o", folder / "probe.ptx"])
            if works:
                (folder / "macros").write_text(macros)
                return
        errors = [line for line in output.splitlines() if "error" in line] or [output]
        raise HitError(
            f"HIP {hip.version}'s headers do not compile with CUDA {cuda.version}:\n"
            + "\n".join(errors[:_ERRORS_SHOWN]),
            "set CUDA_PATH to a CUDA that this HIP and the host's g++ support",
        )

    inputs = [identity_of(header), identity_of(cuda.nvcc), contents_of(resources.NVIDIA_BRIDGE)]
    folder = cached("nvidia-bridge", [prefix, *inputs], make)
    return [*flags_for(folder), *(folder / "macros").read_text().split()]


def _type_tags(header: str) -> str:
    """Makes HIP's typedefs of CUDA's types into macros, which may follow `struct` or `enum`."""
    typedefs = re.findall(r"^typedef +(enum|struct|union) +(\w+) +(hip\w+);", header, re.MULTILINE)
    return "".join(
        f"#ifndef {name}\n#define {name} {tag}\n"
        f"#ifndef __cplusplus\ntypedef {kind} {tag} {tag};\n#endif\n#endif\n"
        for kind, tag, name in typedefs
    )
