"""Finds the installed HIP: a distribution's, AMD's packages or wheels, or a relocated copy."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hit.errors import HitError
from hit.platforms.cache import cached, identity_of
from hit.platforms.places import find_hipcc, rocm_folders
from hit.processes import output_of

_HEADER = "include/hip/hip_runtime.h"
_SYSTEM = Path("/usr")
_BITCODE_PLACES = (
    "amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
    "lib/llvm/lib/clang/*/amdgcn/bitcode",
)
_SECONDS_TO_UNPACK = 600
"""The wheels unpack their development files when one of their programs is first called."""


@dataclass(frozen=True)
class Llvm:
    """The LLVM whose clang hipcc runs."""

    prefix: Path
    major: int

    @property
    def clang(self) -> Path:
        return self.prefix / "bin/clang"


@dataclass(frozen=True)
class Installation:
    """An installed HIP. Its hipcc needs `variables` to find the rest of it."""

    hipcc: Path
    root: Path
    """Holds include/hip."""
    found_by: str

    @property
    def version(self) -> str:
        header = self.root / "include/hip/hip_version.h"
        text = header.read_text(errors="replace") if header.is_file() else ""
        return ".".join(re.findall(r"define HIP_VERSION_(?:MAJOR|MINOR) +(\d+)", text)) or "unknown"

    @property
    def identity(self) -> object:
        return identity_of(self.hipcc), identity_of(self.root / "include/hip/hip_runtime_api.h")

    @property
    def library_folder(self) -> Path | None:
        patterns = ("lib/libamdhip64.so", "lib64/libamdhip64.so", "lib/*/libamdhip64.so")
        return next((path.parent for each in patterns for path in self.root.glob(each)), None)

    @property
    def rocm_root(self) -> Path | None:
        """The folder of a ROCm that brings its own LLVM, as AMD's do."""
        roots = [self.root, self.root.parent] if self.root.name == "hip" else [self.root]
        return next((root for root in roots if _llvm_programs_in(root)), None)

    @property
    def variables(self) -> dict[str, str]:
        """Without them, some hipccs take /opt/rocm's parts, or the distribution's."""
        variables = {"HIP_PATH": str(self.root)}
        if rocm := self.rocm_root:
            variables["ROCM_PATH"] = str(rocm)
            if not os.environ.get("HIP_CLANG_PATH"):
                variables["HIP_CLANG_PATH"] = str(_llvm_programs_in(rocm))
            found = (path for each in _BITCODE_PLACES for path in rocm.glob(f"{each}/ocml.bc"))
            # hipcc reads the first name, and clang the second.
            names = ("DEVICE_LIB_PATH", "HIP_DEVICE_LIB_PATH")
            if (ocml := next(found, None)) and not any(map(os.environ.get, names)):
                variables |= dict.fromkeys(names, str(ocml.parent))
        return variables

    @property
    def precedence(self) -> list[tuple[str, str, str]]:
        """Clang looks in the system's folders before ROCm's, and would find another HIP there.

        Each row is a variable, its separator, and what to add to it so that this HIP comes first.
        """
        if self.root.resolve() == _SYSTEM or not (_SYSTEM / _HEADER).exists():
            return []
        headers = str(self.root / "include")
        rows = [("C_INCLUDE_PATH", ":", headers), ("CPLUS_INCLUDE_PATH", ":", headers)]
        if folder := self.library_folder:
            flags = ["--start-no-unused-arguments", f"-L{folder}", "--end-no-unused-arguments"]
            rows.append(("HIPCC_LINK_FLAGS_APPEND", " ", shlex.join(flags)))
        return rows

    @cached_property
    def llvm(self) -> Llvm | None:
        """None if hipcc has no clang to ask, as on a host for NVIDIA's GPUs."""

        def make(folder: Path) -> None:
            question = [str(self.hipcc), "--offload-arch=gfx90a", "-print-resource-dir"]
            answer = output_of(question, {**self.variables, "HIP_PLATFORM": "amd"})[1]
            if not (resources := re.search(r"^/.*/lib(?:64)?/clang/\d.*$", answer, re.MULTILINE)):
                raise HitError(answer)  # It may be installed by the next time.
            (folder / "resources").symlink_to(resources[0])

        settings = [self.variables, *map(os.environ.get, ("HIP_CLANG_PATH", "ROCM_PATH"))]
        try:
            link = cached("clang-of-hipcc", [self.identity, settings], make) / "resources"
        except HitError:
            return None
        resources = link.readlink()
        return Llvm(resources.parents[2].resolve(), int(re.split(r"\D", resources.name)[0]))


def find_installation() -> Installation:
    if found := find_hipcc():
        return _installation_of(*found)
    if rocms := rocm_folders():
        raise HitError(f"the ROCm in {rocms[0]} has no hipcc", "install AMD's hipcc and hip-dev")
    raise HitError(
        "hipcc was not found on PATH, by HIP_PATH or by ROCM_PATH",
        "install it (on Debian: apt-get install hipcc), or set HIP_PATH to its prefix",
    )


def _installation_of(hipcc: Path, found_by: str) -> Installation:
    beside = (hipcc.resolve().parent.parent, hipcc.parent.parent)
    root = next((each for each in beside if (each / _HEADER).is_file()), None) or _ask_root(hipcc)
    if root is None:
        raise HitError(
            f"{hipcc} has no include/hip beside its bin folder",
            "install HIP's headers there (AMD's hip-dev, or Debian's libamdhip64-dev), "
            "or set HIP_PATH",
        )
    own = root / "bin/hipcc"
    return Installation(own if own.is_file() else hipcc, _with_linker_names(root), found_by)


def _ask_root(hipcc: Path) -> Path | None:
    """The wheels' hipcc is a Python script that starts the real one, and so is their hipconfig."""
    hipconfig = hipcc.with_name("hipconfig")
    if not os.access(hipconfig, os.X_OK):
        return None
    question = ["env", "-u", "HIP_PATH", "-u", "ROCM_PATH", "HIP_PLATFORM=amd", str(hipconfig)]
    lines = output_of([*question, "--path"], timeout=_SECONDS_TO_UNPACK)[1].splitlines()
    roots = (Path(line) for line in lines if line.startswith("/"))
    return next((root.resolve() for root in roots if os.path.isfile(root / _HEADER)), None)


def _llvm_programs_in(rocm: Path) -> Path | None:
    folders = (rocm / "lib/llvm/bin", rocm / "llvm/bin")
    return next((each for each in folders if (each / "clang").is_file()), None)


def _with_linker_names(root: Path) -> Path:
    """A wheel holds no links, and so libamdhip64.so.7 but no libamdhip64.so. A mirror has both."""
    libraries = root / "lib"
    if (libraries / "libamdhip64.so").exists() or not any(libraries.glob("libamdhip64.so.*")):
        return root

    def make(mirror: Path) -> None:
        (mirror / "lib").mkdir()
        links = {path.relative_to(root): path for path in [*root.iterdir(), *libraries.iterdir()]}
        for library in sorted(libraries.glob("*.so.*")):
            links.setdefault(Path("lib", library.name.partition(".so.")[0] + ".so"), library)
        if (libraries / "llvm").is_dir():
            links.setdefault(Path("llvm"), libraries / "llvm")
        del links[Path("lib")]
        for name, target in links.items():
            (mirror / name).symlink_to(target)

    return cached("rocm-mirror", [str(root), sorted(os.listdir(libraries))], make)


def uniform_prefix(
    installation: Installation,
    variables: Mapping[str, str],
    genco: str = "--genco",
    through: Sequence[Path] = (),
) -> Path:
    """A prefix as tests expect one: `include/`, `lib/`, and a `bin/hipcc` fixed to one platform.

    That hipcc passes `genco` on in place of `--genco`, and starts the real one `through` a tool.
    """
    settings = {**installation.variables, **variables}
    additions = installation.precedence if settings.get("HIP_PLATFORM") == "amd" else []
    script = "\n".join(
        [
            "#!/bin/sh",
            *(f"export {name}={shlex.quote(value)}" for name, value in settings.items()),
            *(
                f'export {name}="${{{name}:+${name}{separator}}}"{shlex.quote(value)}'
                for name, separator, value in additions
            ),
            "for word; do",
            "  shift",
            f'  if [ "$word" = --genco ]; then word={genco}; fi',
            '  set -- "$@" "$word"',
            "done",
            f'exec {shlex.join(map(str, [*through, installation.hipcc]))} "$@"\n',
        ]
    )

    def make(prefix: Path) -> None:
        for folder in ("bin", "include"):
            (prefix / folder).mkdir()
        (prefix / "bin/hipcc").write_bytes(os.fsencode(script))
        (prefix / "bin/hipcc").chmod(0o755)
        (prefix / "bin/hipconfig").symlink_to(installation.hipcc.with_name("hipconfig"))
        # All of /usr/include on the include path would upset the C++ library's #include_next.
        headers = installation.root / "include"
        for entry in [headers / "hip"] if installation.root == _SYSTEM else headers.iterdir():
            (prefix / "include" / entry.name).symlink_to(entry)
        if installation.library_folder:
            (prefix / "lib").symlink_to(installation.library_folder)

    return cached("hip-prefix", [script, installation.identity], make)


def whole_prefix(installation: Installation, prefix: Path, platform: str) -> Path:
    """A uniform prefix with the rest of a ROCm, for a project that gives its path to clang.

    Clang then wants HIP's version and the device libraries there, and hipcc may want clang.
    """
    root, llvm = installation.root, installation.llvm
    settings = {**installation.variables, "HIP_PLATFORM": platform}
    # HIP 5's hipconfig looks for its parts beside the name that it is called by.
    hipconfig = ["env", *(f"{name}={value}" for name, value in settings.items())]
    hipconfig.append(str(installation.hipcc.with_name("hipconfig")))
    links = {"llvm": llvm.prefix} if llvm else {}
    links |= {entry.name: entry for entry in sorted(root.iterdir()) if entry.name != "bin"}
    links |= {name: prefix / name for name in ("include", "bin/hipcc")}
    for version in filter(Path.is_file, [root / "bin/.hipVersion", root / "share/hip/version"]):
        links.setdefault("bin/.hipVersion", version)
    for bitcode in llvm.prefix.glob("lib/clang/*/**/amdgcn/bitcode") if llvm else ():
        links.setdefault("amdgcn", bitcode.parent)

    def make(folder: Path) -> None:
        (folder / "bin").mkdir()
        script = f'#!/bin/sh\nexec {shlex.join(hipconfig)} "$@"\n'
        (folder / "bin/hipconfig").write_bytes(os.fsencode(script))
        (folder / "bin/hipconfig").chmod(0o755)
        for name, target in links.items():
            (folder / name).symlink_to(target)

    return cached("whole-prefix", [hipconfig, links], make)
