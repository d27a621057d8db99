"""Finds the installed HIP, in ROCm's layout, Debian's or a relocated one."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from hit.errors import HitError
from hit.files import absolute
from hit.platforms.cache import cached, identity_of


@dataclass(frozen=True)
class Installation:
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


def find_installation() -> Installation:
    for variable in ("HIP_PATH", "ROCM_PATH"):
        if value := os.environ.get(variable):
            for hipcc in (absolute(value) / "bin/hipcc", absolute(value) / "hip/bin/hipcc"):
                if hipcc.is_file():
                    return _installation_of(hipcc, variable)
            raise HitError(f"{variable} is {value}, which has no bin/hipcc", "correct or unset it")
    if on_path := shutil.which("hipcc"):
        return _installation_of(absolute(on_path), "PATH")
    if (usual := Path("/opt/rocm/bin/hipcc")).is_file():
        return _installation_of(usual, "ROCm's usual place")
    raise HitError(
        "hipcc was not found on PATH, by HIP_PATH or by ROCM_PATH",
        "install it (on Debian: apt-get install hipcc), or set HIP_PATH to its prefix",
    )


def _installation_of(hipcc: Path, found_by: str) -> Installation:
    for root in (hipcc.resolve().parent.parent, hipcc.parent.parent):
        if (root / "include/hip/hip_runtime.h").is_file():
            return Installation(hipcc, root, found_by)
    raise HitError(
        f"{hipcc} has no include/hip beside its bin folder",
        "install HIP's headers there (on Debian: libamdhip64-dev), or set HIP_PATH",
    )


def uniform_prefix(
    installation: Installation,
    variables: Mapping[str, str],
    genco: str = "--genco",
    through: Sequence[Path] = (),
) -> Path:
    """A prefix as tests expect one: `include/`, `lib/`, and a `bin/hipcc` fixed to one platform.

    That hipcc passes `genco` on in place of `--genco`, and starts the real one `through` a tool.
    """
    settings = {"HIP_PATH": str(installation.root), **variables}
    script = "\n".join(
        [
            "#!/bin/sh",
            *(f"export {name}={shlex.quote(value)}" for name, value in settings.items()),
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
        for entry in [headers / "hip"] if headers == Path("/usr/include") else headers.iterdir():
            (prefix / "include" / entry.name).symlink_to(entry)
        if installation.library_folder:
            (prefix / "lib").symlink_to(installation.library_folder)

    return cached("hip-prefix", [script, installation.identity], make)
