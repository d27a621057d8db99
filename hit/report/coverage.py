"""Turns the counts that tests saved into one LCOV file. cpu/coverage lays out their folder."""

import os
import subprocess
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.processes import available_cores
from hit.report.results import CoveredFile


@dataclass
class _Source:
    """One file's counts, summed over all the binaries that hold code of it."""

    lines: Counter[int] = field(default_factory=Counter)
    lines_by_side: dict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    calls: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, str] = field(default_factory=dict)
    branches: Counter[tuple[int, ...]] = field(default_factory=Counter)

    def ran_and_missed(self, side: str) -> tuple[list[int], list[int]]:
        counts = self.lines_by_side[side]
        return sorted(+counts), sorted(line for line in counts if not counts[line])

    def record(self, path: str) -> list[str]:
        def branch(key: tuple[int, ...]) -> str:
            is_reached = self.branches[key] or self.lines[key[0]]
            return f"BRDA:{','.join(map(str, key))},{self.branches[key] if is_reached else '-'}"

        return [
            f"SF:{path}",
            *(f"FN:{line},{name}" for name, line in self.first_lines.items()),
            *(f"FNDA:{count},{name}" for name, count in self.calls.items()),
            f"FNF:{len(self.calls)}\nFNH:{len(+self.calls)}",
            *map(branch, sorted(self.branches)),
            f"BRF:{len(self.branches)}\nBRH:{len(+self.branches)}",
            *(f"DA:{line},{count}" for line, count in sorted(self.lines.items())),
            f"LF:{len(self.lines)}\nLH:{len(+self.lines)}",
            "end_of_record",
        ]


class Coverage:
    """The counts of one run."""

    def __init__(self, folder: Path, hipcc: Path) -> None:
        self._sources: dict[str, _Source] = defaultdict(_Source)
        # Only the tools of clang's own version read its counts.
        tools = Path(_output(hipcc, "-print-prog-name=clang").strip()).parent
        binaries = sorted(folder.glob("*/binary"))
        with ThreadPoolExecutor(available_cores()) as pool:
            exports = pool.map(lambda binary: _export(binary, tools), binaries)
            for binary, lcov in zip(binaries, exports, strict=True):
                self._add(lcov, side=binary.parent.name.partition("-")[0])

    def lcov(self) -> str:
        records = (self._sources[path].record(path) for path in sorted(self._sources))
        return "".join(f"{line}\n" for record in records for line in record)

    def files(self) -> list[CoveredFile]:
        return [
            CoveredFile(path, *source.ran_and_missed("host"), *source.ran_and_missed("kernel"))
            for path, source in sorted(self._sources.items())
        ]

    def _add(self, lcov: str, side: str) -> None:
        for record in lcov.split("end_of_record\n")[:-1]:
            first, *entries = record.split("\n")
            path = os.path.normpath(first.removeprefix("SF:"))
            if Path(path).is_relative_to(resources.COMMON):
                continue
            source = self._sources[path]
            for entry in entries:
                kind, _, values = entry.partition(":")
                head, _, rest = values.partition(",")
                if kind == "DA":
                    source.lines[int(head)] += int(rest)
                    source.lines_by_side[side][int(head)] += int(rest)
                elif kind == "FN":
                    source.first_lines[rest] = head
                elif kind == "FNDA":
                    source.calls[rest] += int(head)
                elif kind == "BRDA":
                    *key, count = values.split(",")
                    source.branches[tuple(map(int, key))] += 0 if count == "-" else int(count)


def _export(binary: Path, tools: Path) -> str:
    if b"__llvm_covfun" not in binary.read_bytes():
        return ""  # It was linked for coverage, and none of its code was compiled for it.
    profile, nothing = binary.with_name("profile"), binary.with_name("nothing.proftext")
    nothing.write_text("# A program that crashed has saved no counts.\n")
    saved = (path for path in binary.parent.glob("*.profraw") if path.stat().st_size)
    _output(tools / "llvm-profdata", "merge", "-o", profile, nothing, *saved)
    return _output(tools / "llvm-cov", "export", "-format=lcov", "-instr-profile", profile, binary)


def _output(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode != 0:
        raise HitError(f"--coverage: {command[0]} failed: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout)
