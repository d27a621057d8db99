"""Writes tests as a CTest script in which each one starts through the launcher."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hit.files import write_if_changed
from hit.generate.commands import TOOLS
from hit.generate.jobs import Demand, Job
from hit.generate.launch import JobWriter
from hit.generate.quoting import bracket
from hit.plan.model import Test
from hit.plan.selection import labels_of

_SKIP_STATUS = 125  # kCTestSkipStatus in launcher/launch_main.cpp


@dataclass(frozen=True)
class TestWriter:
    """Gives plain CTest the jobs that the runner would start."""

    jobs: JobWriter

    def preamble(self, folder: Path) -> str:
        """Names the devices to CTest, which otherwise ignores what tests ask for."""
        if not self.jobs.allotted_devices:
            return ""
        slots = self.jobs.options.jobs_per_gpu
        gpus = [{"id": str(index), "slots": slots} for index in self.jobs.allotted_devices]
        resources = {"version": {"major": 1, "minor": 0}, "local": [{"gpus": gpus}]}
        write_if_changed(folder / "devices.json", json.dumps(resources))
        return f"set(CTEST_RESOURCE_SPEC_FILE {bracket(folder / 'devices.json')})\n"

    def entry(self, test: Test, planned: Iterable[str]) -> str:
        """`planned` are its file and its settings, which must still be as they were."""
        job, root = self.jobs.job_for(test), self.jobs.build_root
        # Unlike the runner, CTest has not just built the test, so the launcher checks that.
        checks = [f"--planned={each}" for each in planned]
        checks += [f"--needs={each}" for each in job.needs]
        checks += [f"--may-need={each}" for each in job.may_need]
        properties = {
            "WORKING_DIRECTORY": root,
            "SKIP_RETURN_CODE": _SKIP_STATUS,
            "LABELS": ";".join(labels_of(test)),
            **self._scheduling(job.demand),
        }
        settings = " ".join(f"{key} {bracket(value)}" for key, value in properties.items())
        launcher, words = bracket(f"{root}/{TOOLS}/bin/hit-launch"), _quoted(job.words(*checks))
        if job.cases:
            return self._entries_for_cases(job, launcher, words, settings)
        name = bracket(job.name)
        return (
            f"add_test({name} {launcher} {words})\n"
            f"set_tests_properties({name} PROPERTIES {settings})\n"
        )

    def _entries_for_cases(self, job: Job, launcher: str, words: str, settings: str) -> str:
        """cmake/HITCases.cmake calls the function for each case that the launcher lists."""
        assert job.cases
        listing = _quoted([f"--directory={self.jobs.build_root}", *job.words("--list")])
        return (
            "function(_hit_add_case name case own_labels)\n"
            '  if(case STREQUAL "")\n'
            f'    add_test("${{name}}" {launcher} {words})\n'
            "  else()\n"
            f'    add_test("${{name}}" {launcher} "--case=${{case}}" {words})\n'
            "  endif()\n"
            f'  set_tests_properties("${{name}}" PROPERTIES {settings})\n'
            '  if(NOT own_labels STREQUAL "")\n'
            '    set_tests_properties("${name}" PROPERTIES LABELS "${own_labels}")\n'
            "  endif()\n"
            "endfunction()\n"
            f"execute_process(COMMAND {launcher} {listing} OUTPUT_VARIABLE _hit_listing)\n"
            f'_hit_add_cases("${{_hit_listing}}" '
            f"{_quoted([job.name, job.cases.prefix, job.cases.suffix])})\n"
        )

    def _scheduling(self, demand: Demand) -> dict[str, object]:
        if not (demand.devices and self.jobs.allotted_devices):
            return {"RUN_SERIAL": "TRUE"} if demand.is_whole else {}
        slots = self.jobs.options.jobs_per_gpu if demand.is_whole else 1
        return {"RESOURCE_GROUPS": f"{demand.devices},gpus:{slots}"}


def _quoted(words: Iterable[str]) -> str:
    return " ".join(map(bracket, words))
