"""Spells out the launcher's command line for each test."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hit.generate.commands import placeholder_texts
from hit.generate.jobs import CaseNames, Demand, Job
from hit.generate.steps import Steps
from hit.plan.model import Test
from hit.plan.placeholders import expand
from hit.plan.selection import labels_of
from hit.platforms.machine import Machine


@dataclass(frozen=True)
class TestOptions:
    """What a run sets for all of its tests."""

    timeout: float
    arguments: tuple[str, ...] = ()
    """Added to each test's own."""
    wrapper: tuple[str, ...] = ()
    """The user's words before each test's command."""
    jobs_per_gpu: int = 1
    gpus_per_test: int = 1
    """For tests that don't say."""


@dataclass(frozen=True)
class ProgramJobs:
    """How any program is started on one machine."""

    machine: Machine
    options: TestOptions

    @cached_property
    def allotted_devices(self) -> list[int]:
        """Empty if each process has a device of its own."""
        is_shared = not self.machine.has_private_devices or self.options.jobs_per_gpu > 1
        return [device.index for device in self.machine.devices] if is_shared else []

    def job_for_program(self, name: str, place: str, program: Path, own: list[str]) -> Job:
        """For one that is built already and has no directive, and that passes by exiting with 0."""
        words = [*self._of_the_toolchain, *self._wrapping(), *own]
        words += [f"--timeout={self.options.timeout}", "--expect-exit=0"]
        command = (str(program), *self.options.arguments)
        return Job(name, place, (), (), tuple(words), command, self._demand(self._usual_gpus))

    @cached_property
    def _usual_gpus(self) -> int:
        return min(self.options.gpus_per_test, len(self.machine.devices) or 1)

    @cached_property
    def _of_the_toolchain(self) -> list[str]:
        toolchain = self.machine.toolchain
        return [
            f"--library-path={toolchain.library_folder}",
            f"--env=HIP_PATH={toolchain.prefix}",
            *(f"--env={setting}" for setting in toolchain.test_settings()),
            *(f"--mask={variable}" for variable in toolchain.mask_variables),
        ]

    def _wrapping(self, tool: Sequence[str] = (), *, spares_stdout: bool = False) -> list[str]:
        toolchain = self.machine.toolchain
        wrapper = (*self.options.wrapper, *tool, *toolchain.test_wrapper())
        words = [f"--wrapper={word}" for word in wrapper]
        for check, command in toolchain.sanitizer_commands(spares_stdout=spares_stdout).items():
            words += [f"--tool-run={check}", *(f"--tool-word={word}" for word in command)]
        return words

    def _demand(self, gpus: int, *, is_exclusive: bool = False, is_timed: bool = False) -> Demand:
        # Two slots could both lie on one device, so a test of several takes each one whole.
        is_whole = is_exclusive or is_timed or gpus > 1
        uses_our_cores = self.machine.has_private_devices
        return Demand(gpus, is_whole, needs_quiet=is_timed or (is_whole and uses_our_cores))


@dataclass(frozen=True)
class JobWriter(ProgramJobs):
    """Turns the tests of a plan into jobs for one machine."""

    build_root: str
    steps: Steps

    def job_for(self, test: Test) -> Job:
        name, place = test.name, str(test.place)
        if test.file.is_malformed:
            first, *others = test.file.parsed.errors
            log = "".join(f"{error}\n" for error in others)
            return Job(name, place, (), options=(f"--malformed={first}",), log=log)
        needs = tuple(self.steps.of_build[build].reference for build in test.builds)
        needs += tuple(gate.reference for gate in self.steps.gates_of(test))
        options = [f"--known-failure={test.known_failure}"] if test.known_failure else []
        options += self._surroundings(test)
        cases = None
        if test.cases and test.builds:
            cases = CaseNames(*test.name_around_case, test.cases.written, labels_of(test))
            options.append(f"--framework={test.framework.name}")

        count = len(self.machine.devices)
        gpus = test.gpus or self._usual_gpus
        if 0 < count < gpus:
            options.append(f"--skip=needs {gpus} devices, and has {count}")
        if test.expects_compile_error:
            command = self.steps.refused_compile(test)
        else:
            texts = placeholder_texts(test.file, self.machine.toolchain)
            arguments = (expand(argument, texts) for argument in test.arguments)
            program = sys.intern(f"{self.build_root}/{test.program}")
            command = [program, *arguments, *self.options.arguments]
        is_benchmark = bool(test.file.suite.configuration)
        return Job(
            name,
            place,
            needs,
            tuple(self.steps.of_build[build].reference for build in test.may_open),
            # Most of these are the same for every test, and there may be 50,000 tests.
            tuple(map(sys.intern, [*options, *self._judging(test)])),
            tuple(command),
            Demand()
            if test.expects_compile_error or 0 < count < gpus
            else self._demand(gpus, is_exclusive=test.exclusive, is_timed=is_benchmark),
            cases,
        )

    def _surroundings(self, test: Test) -> list[str]:
        toolchain = self.machine.toolchain
        words = list(self._of_the_toolchain)
        for setting in test.environment:
            words.append(f"--env={expand(setting, placeholder_texts(test.file, toolchain))}")
        if not test.expects_compile_error:
            words.append(f"--program={test.program}")
            words += self._wrapping(test.tool, spares_stdout=bool(test.expected_stdout))
        if test.stdin:
            words.append(f"--stdin={test.file.data_file(test.stdin)}")
        return words

    def _judging(self, test: Test) -> list[str]:
        words = [f"--timeout={test.timeout or self.options.timeout}"]
        words += [f"--expect-output={pattern}" for pattern in test.expected_output]
        if test.expected_stdout:
            words.append(f"--expect-stdout={test.file.data_file(test.expected_stdout)}")
        if test.expected_exit is not None:
            words.append(f"--expect-exit={test.expected_exit}")
        return [*words, "--expect-compile-error"] if test.expects_compile_error else words
