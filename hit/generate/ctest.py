"""Writes tests as a CTest script in which each one starts through the launcher."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hit.files import write_if_changed
from hit.generate.commands import placeholder_texts
from hit.generate.quoting import bracket
from hit.generate.steps import TOOLS, Steps
from hit.plan.model import Test
from hit.plan.placeholders import expand
from hit.plan.selection import labels_of
from hit.platforms.machine import Machine

DEFAULT_TIMEOUT = 300.0
_SKIP_STATUS = 125  # kCTestSkipStatus in launcher/launch_main.cpp


@dataclass(frozen=True)
class TestOptions:
    timeout: float = DEFAULT_TIMEOUT
    arguments: tuple[str, ...] = ()
    """Added to each test's own."""
    wrapper: tuple[str, ...] = ()
    """The user's words before each test's command."""
    jobs_per_gpu: int = 1
    gpus_per_test: int = 1
    """For tests that don't say."""
    alone: bool = False
    """Whether every test has its devices to itself."""


@dataclass(frozen=True)
class TestWriter:
    build_root: Path
    machine: Machine
    steps: Steps
    options: TestOptions

    @property
    def allots_devices(self) -> bool:
        is_shared = not self.machine.has_private_devices or self.options.jobs_per_gpu > 1
        return is_shared and bool(self.machine.devices)

    def may_share(self, test: Test) -> bool:
        # Two slots could both lie on one device, so a test of several takes each one whole.
        wants_all = test.exclusive or bool(test.file.suite.configuration) or self._gpus(test) > 1
        return not (wants_all or self.options.alone)

    def preamble(self, folder: Path) -> str:
        """Names the devices to CTest, which otherwise ignores what tests ask for."""
        if not self.allots_devices:
            return ""
        slots = self.options.jobs_per_gpu
        gpus = [{"id": str(device.index), "slots": slots} for device in self.machine.devices]
        resources = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": gpus}]}
        write_if_changed(folder / "devices.json", json.dumps(resources))
        return f"set(CTEST_RESOURCE_SPEC_FILE {bracket(folder / 'devices.json')})\n"

    def entry(self, test: Test, launcher_options: Sequence[str] = ()) -> str:
        launcher = str(self.build_root / TOOLS / "bin/hit-launch")
        command = [launcher, *launcher_options, *self._launcher_arguments(test)]
        properties = {
            "WORKING_DIRECTORY": self.build_root,
            "SKIP_RETURN_CODE": _SKIP_STATUS,
            "LABELS": ";".join(labels_of(test)),
            **self._scheduling(test),
        }
        settings = " ".join(f"{key} {bracket(value)}" for key, value in properties.items())
        name, words = bracket(test.name), " ".join(map(bracket, command))
        if test.cases and test.builds and not launcher_options:
            return self._entries_for_cases(test, words, settings)
        return f"add_test({name} {words})\nset_tests_properties({name} PROPERTIES {settings})\n"

    def bare_command(self, test: Test) -> list[str]:
        texts = placeholder_texts(test.file, self.machine.toolchain)
        return [
            str(self.build_root / test.program),
            *(expand(argument, texts) for argument in test.arguments),
            *self.options.arguments,
            *(["--hit-case", test.case_name] if test.case_name is not None else []),
        ]

    def environment(self, test: Test) -> list[str]:
        toolchain = self.machine.toolchain
        texts = placeholder_texts(test.file, toolchain)
        return [f"HIP_PATH={toolchain.prefix}", *(expand(each, texts) for each in test.environment)]

    def _entries_for_cases(self, test: Test, words: str, settings: str) -> str:
        """Plain CTest asks the built program for its cases, by cmake/HITCases.cmake."""
        folder = self.machine.toolchain.library_folder
        around = " ".join(map(bracket, test.name_around_case))
        return (
            "function(_hit_add_case name case)\n"
            '  if(case STREQUAL "")\n'
            f'    add_test("${{name}}" {words})\n'
            "  else()\n"
            f'    add_test("${{name}}" {words} --hit-case "${{case}}")\n'
            "  endif()\n"
            f'  set_tests_properties("${{name}}" PROPERTIES {settings})\n'
            "endfunction()\n"
            f"_hit_add_cases({bracket(self.build_root / test.program)} {bracket(folder)} "
            f"{bracket(test.name)} {around})\n"
        )

    def _command(self, test: Test) -> list[str]:
        if test.expects_compile_error:
            return self.steps.refused_compile(test)
        wrappers = [*self.options.wrapper, *test.tool, *self.machine.toolchain.test_wrapper()]
        return wrappers + self.bare_command(test)

    def _gpus(self, test: Test) -> int:
        return test.gpus or min(self.options.gpus_per_test, len(self.machine.devices) or 1)

    def _lacks_devices(self, test: Test) -> bool:
        return 0 < len(self.machine.devices) < self._gpus(test)

    def _scheduling(self, test: Test) -> dict[str, object]:
        if test.file.is_malformed or test.expects_compile_error or self._lacks_devices(test):
            return {}
        if not self.allots_devices:
            return {} if self.may_share(test) else {"RUN_SERIAL": "TRUE"}
        slots = 1 if self.may_share(test) else self.options.jobs_per_gpu
        return {"RESOURCE_GROUPS": f"{self._gpus(test)},gpus:{slots}"}

    def _launcher_arguments(self, test: Test) -> list[str]:
        if test.file.is_malformed:
            return [f"--malformed={test.file.parsed.errors[0]}"]
        if test.is_skipped:
            return [f"--skip=a known failure: {test.known_failure}"]
        words = [f"--known-failure={test.known_failure}"] if test.known_failure else []
        words += [f"--needs={self.steps.of_build[build].base}" for build in test.builds]
        if self._lacks_devices(test):
            count = len(self.machine.devices)
            return [*words, f"--skip=needs {test.gpus} devices, and has {count}"]

        toolchain = self.machine.toolchain
        words += [f"--may-need={self.steps.of_build[build].base}" for build in test.may_open]
        words += [f"--timeout={test.timeout or self.options.timeout}"]
        words += [f"--library-path={toolchain.library_folder}"]
        words += [f"--env={setting}" for setting in self.environment(test)]
        words += [f"--mask={variable}" for variable in toolchain.mask_variables]
        words += [f"--expect-output={pattern}" for pattern in test.expected_output]
        if test.expected_exit is not None:
            words.append(f"--expect-exit={test.expected_exit}")
        what = (
            "--expect-compile-error" if test.expects_compile_error else f"--program={test.program}"
        )
        return [*words, what, "--", *self._command(test)]
