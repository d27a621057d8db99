"""The CPU device: a HIP prefix that we build from `cpu/`."""

import os
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.files import absolute
from hit.generate.quoting import bracket
from hit.platforms.cache import cached, contents_of, identity_of, installed_project
from hit.platforms.installation import find_installation, uniform_prefix
from hit.platforms.toolchain import Toolchain
from hit.processes import output_of


class Cpu(Toolchain):
    """A prefix whose hipcc compiles kernels for this machine's processor."""

    platform = "cpu"

    def hipcc_flags(self, makes_code_object: bool = False) -> list[str]:
        return self.built_in_choices()

    def built_in_choices(self) -> list[str]:
        flags = [f"--hit-arch={self.acts_as}"] if self.acts_as else []
        flags += [f"--hit-sanitize={self.sanitizer}"] if self.sanitizer else []
        return [*flags, "--hit-coverage"] if self.counts_lines else flags

    def cmake_variables(self) -> dict[str, str]:
        return super().cmake_variables() | {"CMAKE_TOOLCHAIN_FILE": str(self.toolchain_file())}

    def test_settings(self) -> list[str]:
        # A program that our hipcc didn't link has no other way to know.
        values = {"HIT_CPU_SANITIZE": self.sanitizer, "HIT_CPU_SUPPRESSIONS": self.suppressions}
        settings = self._gpu_setting() | values
        return [f"{name}={value}" for name, value in settings.items() if value]

    def environment(self) -> dict[str, str]:
        return super().environment() | self._gpu_setting()

    def _gpu_setting(self) -> dict[str, str]:
        return {"HIT_CPU_ARCH": self.acts_as} if self.acts_as else {}

    def act_as(self, architecture: str) -> None:
        def ask_hipcc(_: Path) -> None:
            question = [str(self.hipcc), f"--hit-arch={architecture}", "-E", "-xc", os.devnull]
            knows_it, answer = output_of(question)
            if not knows_it:
                cause = answer.rpartition("error: ")[2].replace("--hit-arch must", "it must")
                raise HitError(f"--arch on the CPU device: {cause}")

        cached("cpu-arch", [identity_of(self.hipcc), architecture], ask_hipcc)
        self.acts_as = architecture

    def enable_sanitizer(self, sanitizer: str) -> None:
        self.sanitizer = sanitizer

    def toolchain_file(self) -> Path:
        """The prefix's own, with what lets the project find hit and test on this device."""
        text = (
            # hit/run/project_build.py sets these for one `check`, so the cache keeps the user's.
            'set(HIT_CHECKS_IN_USE "$ENV{HIT_CHECKS}")\n'
            'if(HIT_CHECKS_IN_USE MATCHES "sanitize=([a-z,]+)")\n'
            "  set(HIT_SANITIZE ${CMAKE_MATCH_1})\n"
            "endif()\n"
            'if(HIT_CHECKS_IN_USE MATCHES "coverage")\n'
            "  set(HIT_COVERAGE ON)\n"
            "endif()\n"
            f"include({bracket(self.prefix / 'lib/cmake/hit-cpu/toolchain.cmake')})\n"
            f'set(HIT_DIR {bracket(resources.CMAKE)} CACHE PATH "Where HITConfig.cmake is")\n'
            'set(HIT_PLATFORM cpu CACHE STRING "Where hit runs the tests")\n'
        )

        def write(folder: Path) -> None:
            (folder / "cpu.cmake").write_bytes(os.fsencode(text))

        return cached("toolchain-file", [text], write) / "cpu.cmake"


def find() -> Cpu:
    if ready := os.environ.get("HIT_CPU_PREFIX"):
        toolchain = _in(absolute(ready), f"the CPU device in {ready} (found by HIT_CPU_PREFIX)")
        if not toolchain.hipcc.is_file():
            raise HitError(
                f"HIT_CPU_PREFIX is {ready}, which has no bin/hipcc", "correct or unset it"
            )
        return toolchain
    hip = find_installation()
    basis = f"HIP {hip.version}, {hip.hipcc} (found by {hip.found_by})"
    llvm_config = os.environ.get("HIT_LLVM_CONFIG", "")
    hipcc = uniform_prefix(hip, {"HIP_PLATFORM": "amd"}) / "bin/hipcc"
    settings = [f"-DHIT_HIPCC={hipcc}", f"-DHIT_LLVM_CONFIG={llvm_config}"]
    # Clang may be upgraded, or chosen by HIP_CLANG_PATH, while hipcc stays the same.
    compilers = [identity_of(each) for each in (hip.llvm and hip.llvm.clang, llvm_config) if each]
    inputs = [hip.identity, compilers, contents_of(resources.PRECOMPILE)]
    prefix = installed_project("CPU device", resources.CPU_DEVICE, settings, *inputs, basis=basis)
    return _in(prefix, f"the CPU device on {basis}")


def _in(prefix: Path, description: str) -> Cpu:
    notes = prefix / "lib/hit/notes.txt"
    lines = notes.read_text().splitlines() if notes.is_file() else []
    return Cpu(prefix, description, notes=lines)
