"""Fixtures that run the real command line on small trees."""

import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from page_driver import browser as browser
from page_driver import page as page

from hit.platforms import cpu

ROOT = Path(__file__).resolve().parents[2]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _plain_environment():
    for name in ("HIT_ARGS", "HIT_PLATFORM", "HIT_CPU_DEVICES", "OFFLOAD_ARCH_STR", "MAKEFLAGS"):
        os.environ.pop(name, None)
    for name in ("GITHUB_ACTIONS", "HIT_CPU_ARCH"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def cpu_prefix():
    return cpu.find().prefix


class Tree:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def __fspath__(self):
        return str(self.root)

    def __truediv__(self, name):
        return self.root / name

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    def source(self, name, *directives, body=""):
        """A file with these directives in a block, from line 2 on, at column 4."""
        lines = "".join(f" * {directive}\n" for directive in directives)
        block = f"/* HIT_START\n{lines} * HIT_END\n */\n"
        return self.write(name, (block + textwrap.dedent(body)).encode())

    def script(self, name, script, *tests):
        """A test that is a shell script, and so costs no compiler."""
        self.write(f"{name}.sh", "#!/bin/sh\n" + textwrap.dedent(script))
        install = "BUILD_CMD: %t install %S/%t.sh %T/%t # -o %T/%t"
        return self.source(f"{name}.cpp", install, *(tests or ["TEST: %t"]))


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path / "suite")


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    report: dict

    @property
    def tests(self):
        """Results by name, without the label and the suffix."""
        return {
            test["name"].removeprefix("directed_tests/").removesuffix(".tst"): test
            for test in self.report["tests"]
        }

    @property
    def verdicts(self):
        return {name: test["status"] for name, test in self.tests.items()}

    @property
    def names(self):
        lines = self.stdout.splitlines()
        return [name.removeprefix("directed_tests/").removesuffix(".tst") for name in lines]


class Hit:
    """Calls the command line. `run` builds in one folder, on the CPU device, and keeps JSON."""

    program = (sys.executable, str(ROOT / "bin/hit"))

    def __init__(self, folder):
        self.folder = folder
        self.build = folder / "build"
        self.json = folder / "results.json"

    def __call__(self, *arguments, env=None):
        self.json.unlink(missing_ok=True)
        done = subprocess.run(
            [*self.program, *map(os.fspath, arguments)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            errors="surrogateescape",
            timeout=900,
        )
        assert "Traceback" not in done.stderr, done.stderr
        print(done.stdout[-4000:], done.stderr[-4000:])
        report = json.loads(self.json.read_text()) if self.json.exists() else {}
        return Outcome(done.returncode, done.stdout, done.stderr, report)

    def run_arguments(self, *arguments):
        return ["run", "--platform", "cpu", "-B", self.build, "--json", self.json, *arguments]

    def run(self, *arguments, env=None):
        return self(*self.run_arguments(*arguments), env=env)


@pytest.fixture
def hit(tmp_path):
    return Hit(tmp_path)


class Project:
    def __init__(self, root, generator):
        self.tree, self.build, self.generator = Tree(root), root / "tests" / "out", generator

    def configure(self, calls, *options):
        self.tree.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.25)\nproject(user LANGUAGES NONE)\n"
            f"include([[{ROOT}/cmake/HIT.cmake]])\n{calls}\n",
        )
        source = ["-S", self.tree, "-B", self.build, "-G", self.generator]
        return self.call("cmake", *source, "-DHIT_PLATFORM=cpu", *options)

    def make(self, target, **variables):
        return self.call("cmake", "--build", self.build, "--target", target, **variables)

    def ctest(self, *options):
        return self.call("ctest", "--test-dir", self.build, *options)

    def names(self, *options):
        return re.findall(r"Test +#\d+: (.*)", self.ctest("-N", *options).stdout)

    def call(self, *command, **variables):
        done = subprocess.run(
            command,
            env={**os.environ, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(done.stdout)
        return done


@pytest.fixture(params=["Unix Makefiles", "Ninja"])
def project(request, tmp_path):
    return Project(tmp_path / "my project", request.param)
