"""Turns a selection into the very tests to run, once their programs are built."""

from dataclasses import replace

from hit.errors import HitError
from hit.generate.workspace import Workspace
from hit.plan.model import Test
from hit.plan.selection import Selection, labels_of
from hit.processes import output_of
from hit.run.build import failure_of

_LISTED = "hit-case: "


def final_tests(selection: Selection, workspace: Workspace) -> list[Test]:
    """One for each Catch2 case, and each with what the lists of known failures say of it."""
    tests = []
    for test in selection.runnable:
        for each in [test] if test.cases is None else _cases_of(test, workspace):
            if each is not test and not selection.wanted.admits(each.name, labels_of(each)):
                continue
            if entry := selection.known.find(each.name):
                each = replace(each, known_failure=entry.reason, is_skipped=entry.action == "skip")
            tests.append(each)
    return tests


def _cases_of(test: Test, workspace: Workspace) -> list[Test]:
    """A program that can't list its cases stays one test, whose verdict then says why."""
    if not test.builds or any(failure_of(workspace, build) for build in test.builds):
        return test.written_cases() or [test]
    command = [str(workspace.root / test.program), "--hit-list-cases"]
    try:
        works, output = output_of(command, workspace.machine.toolchain.environment())
    except HitError:
        return [test]
    lines = output.split("\n") if works else []
    names = [line.removeprefix(_LISTED) for line in lines if line.startswith(_LISTED)]
    return [test.case(name) for name in names] or [test]
