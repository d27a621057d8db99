"""What the harness knows of a platform: a HIP prefix, and how to call its compilers."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from hit import resources
from hit.errors import HitError
from hit.platforms.installation import find_installation

_HALF_ARGUMENTS = "-fallow-half-arguments-and-returns"
_FIRST_LLVM_WITHOUT_THAT_FLAG = 16


def _allows_half_arguments() -> bool:
    llvm = find_installation().llvm
    return llvm is not None and llvm.major >= _FIRST_LLVM_WITHOUT_THAT_FLAG


@dataclass
class Adapted:
    """A directive's flags, changed to suit today's toolchain. `changes` tell the user how."""

    words: list[str]
    changes: list[str] = field(default_factory=list)


@dataclass
class Toolchain:
    """A platform's compilers and runtime, as set up for one run."""

    platform: ClassVar[str]
    options_section: ClassVar[str] = "CLANG_OPTIONS"
    cmake_language: ClassVar[str] = "HIP"
    """What CMake calls the language of its kernels."""
    architecture_without_device: ClassVar[str] = "gfx906"
    platform_macros: ClassVar[tuple[str, ...]] = ("-D__HIP_PLATFORM_AMD__",)
    """HIP's headers need these in a file that is not compiled as HIP."""
    default_standard: ClassVar[tuple[str, ...]] = (
        "-std=gnu++17",
        *("-Wno-error=register", "-Wno-error=dynamic-exception-spec", "-Wno-error=increment-bool"),
    )
    """Clang's own since version 16, with what C++17 removed from the language left as warnings."""
    is_slow_to_trace: ClassVar[bool] = False
    """If so, a plain compilation is known by the headers that it reports, where that suffices."""
    maps_paths: ClassVar[bool] = True
    """Whether clang's -ffile-prefix-map reaches both sides of a source."""
    driver_stops_when_idle: ClassVar[bool] = False
    """If so, a program that finds no other on the GPU starts slowly."""

    prefix: Path
    description: str
    architectures: tuple[str, ...] = ()
    acts_as: str = ""
    """The GPU that was asked for. It wins over a build's own flags, even if it is the usual one."""
    sanitizer: str | None = None
    """Checks, joined by commas."""
    suppressions: Path | None = None
    counts_lines: bool = False
    notes: list[str] = field(default_factory=list)
    """What each run with this toolchain should tell its user."""
    findings: dict[str, str] = field(default_factory=dict)
    """What only `hit doctor` shows, by subject."""
    launcher: tuple[str, ...] = ()
    """The user's words before each program that needs a device, our probes too."""
    mask_variables: tuple[str, ...] = field(
        default=("HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"), init=False
    )
    """Each selects among the devices that the later ones leave. A platform may have others."""
    _allotment: tuple[str, ...] = field(default=(), init=False)

    @cached_property
    def hipcc(self) -> Path:
        return self.prefix / "bin" / "hipcc"

    @property
    def rocm_path(self) -> Path:
        return self.prefix

    @property
    def library_folder(self) -> Path:
        return self.prefix / "lib"

    def hipcc_flags(self, makes_code_object: bool = False) -> list[str]:
        return []

    def language_flags(self, source: Path) -> list[str]:
        """What the compiler needs to take a source with this suffix."""
        return list(self.platform_macros) if source.suffix == ".c" else []

    def link_flags(self) -> list[str]:
        # The link repeats the compile flags, as some of them (-fgpu-rdc, -fsanitize) need.
        return ["-Wno-unused-command-line-argument"]

    def host_flags(self) -> list[str]:
        """What a plain C or C++ compiler needs to read HIP's headers."""
        return [*self.platform_macros, "-isystem", str(self.prefix / "include")]

    def host_libraries(self) -> list[str]:
        return [f"-L{self.library_folder}", "-lamdhip64"]

    def adapt(self, words: Sequence[str], headers: Collection[str]) -> Adapted:
        """`headers` are the names that the sources include."""
        adapted = Adapted(list(words))
        if "-lhiprtc" in words and not (self.library_folder / "libhiprtc.so").exists():
            adapted.words = [word for word in words if word != "-lhiprtc"]
            adapted.changes.append("dropped -lhiprtc: this HIP has hipRTC in its runtime")
        while _HALF_ARGUMENTS in adapted.words[1:] and _allows_half_arguments():
            at = adapted.words.index(_HALF_ARGUMENTS, 1)
            del adapted.words[at - (adapted.words[at - 1] == "-Xclang") : at + 1]
            adapted.changes.append(f"dropped {_HALF_ARGUMENTS}: this clang always allows them")
        return adapted

    def from_cmake(self, words: list[str]) -> list[str]:
        """Flags and libraries that CMake wrote for a C++ compiler, as hipcc takes them."""
        return words

    def cmake_variables(self) -> dict[str, str]:
        """What tells a HIP project's own CMake the platform and the GPUs."""
        flags = " ".join(f"--offload-arch={name}" for name in self.architectures)
        return {"HIP_PLATFORM": "amd", "OFFLOAD_ARCH_STR": flags}

    def prefix_for_projects(self) -> Path:
        """What such a project gets as its HIP_PATH."""
        return self.prefix

    def built_in_choices(self) -> list[str]:
        """The options without which a program that is built already would not suit this run."""
        return []

    def act_as(self, architecture: str) -> None:
        """Only for a platform whose record says that it does."""
        raise NotImplementedError

    def enable_sanitizer(self, sanitizer: str) -> None:
        raise HitError(
            f"--sanitize is not supported on {self.platform}",
            "run the same tests with --platform cpu --sanitize " + sanitizer,
        )

    def test_settings(self) -> list[str]:
        """NAME=VALUE, for each test's environment."""
        return []

    def test_wrapper(self) -> list[str]:
        """The words between the user's launcher and each test's command."""
        return list(self._allotment)

    def sanitizer_commands(self, *, spares_stdout: bool = False) -> dict[str, list[str]]:
        """By check. They follow `test_wrapper`, and a test runs under each in turn."""
        return {}

    def allot_after_launcher(self) -> None:
        """A launcher that sets a mask would undo ours, so the allotment is carried past it."""
        script = resources.LAUNCHER / "probe/allot.sh"
        self._allotment = ("sh", str(script), " ".join(self.mask_variables))
        self.mask_variables = ("HIT_ALLOTTED_DEVICES",)

    def environment(self) -> dict[str, str]:
        """For running our own probes; the launcher does the same for tests."""
        folders = [str(self.library_folder), os.environ.get("LD_LIBRARY_PATH", "")]
        return {"LD_LIBRARY_PATH": ":".join(filter(None, folders))}
