"""The per-user cache of what depends only on the toolchain."""

import hashlib
import os
import re
import shlex
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from hit.errors import HitError
from hit.files import absolute, locked
from hit.processes import available_cores, started

_LINES_SHOWN = 30


def cache_root() -> Path:
    return absolute(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hit"


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(repr(list(parts)).encode()).hexdigest()[:16]


def contents_of(folder: Path) -> str:
    """Every run calls this, and with `Path` it would take three times as long."""
    files = (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)
    start, contents = len(f"{folder}/"), []
    for path in sorted(filter(os.path.isfile, files), key=lambda path: path.split("/")):
        with open(path, "rb", buffering=0) as file:
            contents.append((path[start:], hashlib.sha256(file.read()).digest()))
    return digest(contents)


def identity_of(program: str | Path) -> object:
    """Changes when the program is replaced, without the cost of running it."""
    path = Path(shutil.which(program) or program).resolve()
    try:
        status = path.stat()
        # A date can be put back, and the time of change would differ between equal nodes.
        return str(path), status.st_size, status.st_mtime_ns, _checksum(path, status.st_ctime_ns)
    except OSError:
        return str(path), None


@cache
def _checksum(path: Path, _changed_at: int) -> int:
    """A run asks several times about one compiler."""
    with path.open("rb") as file:
        return zlib.crc32(file.read(1 << 21))


def cached(name: str, inputs: Iterable[object], make: Callable[[Path], None]) -> Path:
    """Returns the folder that `make` filled for these inputs. It appears whole or not at all."""
    entry = cache_root() / f"{name}-{digest(inputs)}"
    if entry.is_dir():
        return entry
    with locked(cache_root() / "locks" / entry.name, busy_with=f"building the {name}"):
        if not entry.is_dir():
            for abandoned in cache_root().glob(f"{entry.name}.*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=f"{entry.name}.", dir=cache_root()) as scratch:
                draft = Path(scratch, "entry")
                draft.mkdir()
                make(draft)
                draft.rename(entry)
    return entry


def run_or_explain(
    command: Sequence[str | Path],
    purpose: str,
    hint: str = "",
    variables: Mapping[str, str] | None = None,
) -> None:
    with started(command, variables) as process:
        output = process.communicate()[0]
    if process.returncode != 0:
        tail = "\n".join(output.splitlines()[-_LINES_SHOWN:])
        raise HitError(f"could not {purpose}:\n{tail}", hint)


def cxx() -> list[str]:
    """The command that compiles our own tools. As for CMake, it may be `ccache g++`."""
    text = _host_variables().get("CXX", "")
    return [text] if shutil.which(text) else text.split() or ["c++"]


def identity_of_cxx() -> list[object]:
    return [identity_of(word) if shutil.which(word) else word for word in cxx()]


def _host_variables() -> Mapping[str, str]:
    """Those for a GPU compiler, which a project's first configure exports too, are not for us."""
    if re.search(r"\b(?:hipcc|nvcc)(?: |$)", os.environ.get("CXX", "")):
        return {"CXX": "c++", "CXXFLAGS": "", "LDFLAGS": ""}
    return {name: os.environ[name] for name in ("CXX", "CXXFLAGS") if name in os.environ}


def installed_project(
    name: str, source: Path, settings: list[str], *inputs: object, basis: str = ""
) -> Path:
    """Builds one of our CMake projects, and returns its prefix. A failure names the `basis`."""
    folder_name = name.replace(" ", "-").lower()

    def make(prefix: Path) -> None:
        print(f"hit: building the {name}, once for this toolchain", file=sys.stderr, flush=True)
        build = prefix.with_name("build")
        configure = ["-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_INSTALL_PREFIX={prefix}", *settings]
        log = ""
        for arguments in (
            ["-S", str(source), "-B", str(build), *generator_arguments(), *configure],
            ["--build", str(build), "--parallel", str(available_cores())],
            ["--install", str(build)],
        ):
            with started(["cmake", *arguments], _host_variables()) as process:
                output = process.communicate()[0]
            log += f"$ cmake {shlex.join(arguments)}\n{output}"
            if process.returncode != 0:
                kept = cache_root() / f"{folder_name}.log"
                kept.write_text(log, errors="surrogateescape")
                raise HitError(
                    f"could not build the {name}{f' with {basis}' if basis else ''}: "
                    f"{_first_cause(output)}",
                    f"the log is {kept}; 'hit doctor' names the packages that are missing",
                )

    flags = _host_variables().get("CXXFLAGS") or None
    key = [contents_of(source), *identity_of_cxx(), flags, settings, *inputs]
    return cached(folder_name, key, make)


def _first_cause(output: str) -> str:
    """One line: CMake's first error, which it indents and wraps, or else the compiler's."""
    if refusal := re.search(r"^CMake Error.*\n((?:  .*\n)+)", output, re.MULTILINE):
        return " ".join(refusal[1].split())
    errors = re.findall(r"^.*(?:error:|undefined reference).*", output, re.MULTILINE)
    return str((errors or output.splitlines()[-1:] or ["CMake was stopped"])[0]).strip()


def generator_arguments() -> list[str]:
    """Ninja is quicker than CMake's default, unless the user chose."""
    return ["-G", "Ninja"] if "CMAKE_GENERATOR" not in os.environ and shutil.which("ninja") else []
