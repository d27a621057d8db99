"""Joins the sources into a few units for clang-tidy, whose time goes into the headers."""

import json
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

_CMAKE_PROJECTS = ("cpu", "launcher", "precompile", "tests/harness/runtime")
_INCLUDE = re.compile(r'^#include ([<"])(.*)[>"]', re.MULTILINE)
_HOST = ["-D__HIP_PLATFORM_AMD__", f"-I{ROOT}/tests/common", f"-I{ROOT}/tests/src"]
_HOST += [f"-I{ROOT}/examples/vecops/include"]
# Clang doesn't find the version of Debian's HIP, and would take it for one with older headers.
_HIP = ["-xhip", "--cuda-host-only", "-nogpulib", "--rocm-path=/usr", "--hip-version=5.2"]
_HIP += ["-std=c++17", *_HOST]
_DEVICE_LIBRARY = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib", "-ffreestanding"]


def tidy_commands(files: list[Path], work: Path) -> dict[str, list[str]]:
    """Commands by name, which between them check each source in `files`."""
    left = {file for file in files if file.suffix not in (".h", ".hh")}
    commands = {}

    def add(name: str, source: Path, flags: list[str]) -> None:
        own = f"--header-filter=^{re.escape(str(ROOT))}/"
        config = f"--config-file={ROOT / '.clang-tidy'}"
        # A unit includes sources on purpose.
        checks = "--checks=-bugprone-suspicious-include"
        commands[name] = ["clang-tidy", "--quiet", config, checks, own, str(source), "--", *flags]

    for project in _CMAKE_PROJECTS:
        if any(file.is_relative_to(ROOT / project) for file in left):
            for unit, flags in _units_of_project(project, work / project):
                members = {unit, *(Path(name) for _, name in _INCLUDE.findall(unit.read_text()))}
                if covered := sorted(left & {member.resolve() for member in members}):
                    add(_name(covered), unit, flags)
                    left -= set(covered)

    programs = sorted(file for file in left if _is_hip_program(file))
    for file in sorted(left - set(programs)):
        add(_name([file]), file, _flags_alone(file))
    groups: dict[Path, list[Path]] = {}
    for file in programs:
        # The names in Catch2 and GoogleTest would clash with test_common's macros.
        kind = "gtest" if "<gtest/gtest.h>" in file.read_text() else file.suffix
        top = file.relative_to(ROOT).parent.parts[:2]
        groups.setdefault(Path(*top, kind), []).append(file)
    for folder, members_of_group in groups.items():
        unit = _join_programs(members_of_group, work / folder / "programs.hip")
        add(_name(members_of_group), unit, _HIP)
    return commands


def _units_of_project(project: str, build: Path) -> list[tuple[Path, list[str]]]:
    settings = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_UNITY_BUILD=ON"]
    configure = ["cmake", "-S", str(ROOT / project), "-B", str(build), *settings]
    subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)
    entries = json.loads((build / "compile_commands.json").read_text())
    # Each command is: compiler flags... -o object -c source
    return [(Path(each["file"]), shlex.split(each["command"])[1:-4]) for each in entries]


def _is_hip_program(file: Path) -> bool:
    relative = file.relative_to(ROOT)
    is_test = relative.parts[0] in ("tests", "bench", "examples") and "common" not in relative.parts
    # A file that refuses hipcc is there for the host's compiler.
    return is_test and file.suffix != ".c" and "#error" not in file.read_text()


def _flags_alone(file: Path) -> list[str]:
    if file.suffix == ".c":
        return _HOST
    if file.parent.name == "devicelib":
        return [*_DEVICE_LIBRARY, "-std=c++17", f"-I{ROOT}/cpu"]
    return _HIP if "__global__" in file.read_text() else ["-std=c++17", *_HOST]


def _join_programs(programs: list[Path], unit: Path) -> Path:
    """Gives each program a namespace. Their headers come first, and so stay outside them."""
    headers = {"<hip/hip_runtime.h>": None}
    for program in programs:
        code = program.read_text().partition('R"(')[0]  # Raw strings hold source for hipRTC.
        for quote, name in _INCLUDE.findall(code):
            beside = (program.parent / name).resolve()
            headers[f'"{beside}"' if quote == '"' and beside.is_file() else f"<{name}>"] = None
    # A program may include a header only under a HIP that has it.
    lines = [f"#if __has_include({header})\n#include {header}\n#endif" for header in headers]
    for number, program in enumerate(programs):
        lines += [f"namespace program{number} {{", f'#include "{program}"', "}"]
    unit.parent.mkdir(parents=True, exist_ok=True)
    unit.write_text("\n".join(lines) + "\n")
    return unit


def _name(files: list[Path]) -> str:
    first = str(files[0].relative_to(ROOT))
    return first if len(files) == 1 else f"{first} and {len(files) - 1} more"
