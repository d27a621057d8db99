"""Fills a build folder with everything that CMake and CTest need for a plan."""

import os
import tempfile
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.files import write_if_changed
from hit.generate.commands import TOOLS
from hit.generate.ctest import TestWriter
from hit.generate.launch import JobWriter, TestOptions
from hit.generate.project import ask_cmake, is_project_build
from hit.generate.quoting import bracket
from hit.generate.steps import STEPS, Steps
from hit.generate.targets import Targets
from hit.generate.watching import as_planned, write_planned_list, write_settings_lists
from hit.plan.model import Plan
from hit.platforms.machine import Machine
from hit.processes import started
from hit.scan.diagnostics import Diagnostic


class Workspace:
    """A plan, as the steps and targets of one build folder."""

    def __init__(self, plan: Plan, machine: Machine) -> None:
        self.root, self.plan, self.machine = plan.request.build_root, plan, machine
        self.steps = Steps(plan, machine)
        self.targets = Targets(plan, self.steps)

    def job_writer(self, options: TestOptions) -> JobWriter:
        return JobWriter(self.machine, options, str(self.root), self.steps)


def write_workspace(workspace: Workspace, options: TestOptions) -> None:
    """Files that would not change keep their dates, so nothing is rebuilt for them."""
    root, plan, machine = workspace.root, workspace.plan, workspace.machine
    _write_steps(workspace)
    link_tools(root, machine)
    _run_cmake_commands(workspace)
    if is_project_build(root):
        setup = (step.base for each in workspace.steps.setup.values() for step in each.values())
        write_planned_list(plan, setup)
        ask_cmake(root, plan.questions)
    write_if_changed(root / ".hit/targets.cmake", workspace.targets.script())

    writer = TestWriter(workspace.job_writer(options))
    script = [
        # hit/run/other_tests.py has CTest run all tests but these.
        'if("$ENV{HIT_ONLY_OTHER_TESTS}" STREQUAL ' + bracket(root.resolve()) + ")\n",
        "  return()\nendif()\n",
        'string(TOLOWER "${CTEST_CONFIGURATION_TYPE}" _hit_configuration)\n',
        f"include({bracket(resources.CMAKE / 'HITCases.cmake')})\n",
        writer.preamble(root / ".hit"),
    ]
    settings = write_settings_lists(plan)
    planned = {f: (as_planned(plan, f.path), f"list:{settings[f.path.parent]}") for f in plan.files}
    for test in plan.tests:
        if not test.excluded_because and plan.request.asks_for(test.file.path):
            entry = writer.entry(test, planned[test.file])
            if wanted := test.file.suite.configuration.lower():
                entry = f"if(_hit_configuration STREQUAL {bracket(wanted)})\n{entry}endif()\n"
            script.append(entry)
    write_if_changed(root / ".hit/tests.cmake", "".join(script))


def _write_steps(workspace: Workspace) -> None:
    """First undoes each step that has changed or gone, so that nothing can use what it made."""
    folder = workspace.root / STEPS
    folder.mkdir(parents=True, exist_ok=True)
    texts = {step.name: step.description() for step in workspace.steps.all_with_setup}
    files = os.listdir(folder)
    outdated = {name.removesuffix(".step") for name in files if name.endswith(".step")}
    for name in outdated & texts.keys():
        if (folder / f"{name}.step").read_bytes() == os.fsencode(texts[name]):
            outdated.remove(name)
            del texts[name]
    if outdated:
        with tempfile.NamedTemporaryFile("w", prefix="hit-") as listing:
            listing.writelines(f"{STEPS}/{name}\n" for name in outdated)
            listing.flush()
            has_worked, output = _hit_step(workspace, "--undo", listing.name)
        if not has_worked:
            raise HitError(f"cannot remove the outputs of old directives: {output}")
    for name in files:
        if name.partition(".")[0] in outdated and (folder / name).is_file():
            (folder / name).unlink()
    for name, text in texts.items():
        write_if_changed(folder / f"{name}.step", text)


def _hit_step(workspace: Workspace, *arguments: str) -> tuple[bool, str]:
    program = workspace.machine.tools / "bin/hit-step"
    with started([program, *arguments], cwd=workspace.root) as process:
        output = process.communicate()[0]
    return process.returncode == 0, output


def link_tools(root: Path, machine: Machine) -> None:
    link, target = root / TOOLS, machine.tools
    if not link.is_symlink() or link.readlink() != target:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(target)


def _run_cmake_commands(workspace: Workspace) -> None:
    for file, steps in workspace.steps.setup.items():
        for place, step in steps.items():
            has_worked, output = _hit_step(workspace, step.base)
            if not has_worked:
                said = output.partition(f"$ {step.command}\n")[2] or output
                message = "CMAKECMD failed: " + said.strip().partition("\n")[0]
                problem = Diagnostic(place, message, "'cmake -E' lists the commands")
                if all(test.excluded_because for test in workspace.plan.tests if test.file is file):
                    raise HitError(str(problem).replace(": error: ", ": ", 1))  # No test can fail.
                file.parsed.diagnostics.append(problem)
