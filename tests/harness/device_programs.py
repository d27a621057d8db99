"""Builds and runs programs with the CPU device's own hipcc."""

import os
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "cpu_programs"


def run(*command, cwd=None, given=None, **variables):
    return subprocess.run(
        command,
        cwd=cwd,
        input=given,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )


def output_of(*command, **variables):
    done = run(*command, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def place(source, mark):
    """The /file:line of the line that ends in this comment."""
    lines = source.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return f"/{source.name}:{number}"


def skip_unless_machine_has(vectors):
    """Takes a value of --hit-vectors."""
    flag = {"avx512": "avx512vl"}.get(vectors, vectors)
    if flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor lacks {vectors}")


class Folder:
    """Where hipcc runs, and leaves what it builds."""

    def __init__(self, path, prefix):
        self.path, self.prefix = path, prefix
        self._programs = {}

    def hipcc(self, *arguments):
        done = run(self.prefix / "bin/hipcc", *arguments, cwd=self.path)
        if " needs clang " in done.stderr:
            pytest.skip(done.stderr)
        return done

    def build(self, output, *arguments):
        done = self.hipcc(*arguments, "-o", output)
        assert done.returncode == 0, done.stderr
        return self.path / output

    def program(self, *arguments):
        """Is built once for each command line."""
        if arguments not in self._programs:
            self._programs[arguments] = self.build(f"program{len(self._programs)}", *arguments)
        return self._programs[arguments]

    def forms(self, *arguments):
        """Builds the program, and gives it with what the lowering says of each kernel."""
        dumps = self.path / f"dumps{len(self._programs)}"
        program = self.program(*arguments, f"--hit-dump={dumps}")
        lines = max(dumps.iterdir()).read_text().splitlines()
        forms = {}
        for _, _, name, *words in (line.split() for line in lines if line.startswith("; kernel ")):
            forms.setdefault(name.rstrip(":"), []).extend(words)
        return program, forms
