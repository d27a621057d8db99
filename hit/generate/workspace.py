"""Fills a build folder with everything that CMake and CTest need for a plan."""

import re
import shutil
from pathlib import Path

from hit import resources
from hit.errors import HitError
from hit.files import write_if_changed
from hit.generate.ctest import TestWriter
from hit.generate.launch import JobWriter, TestOptions
from hit.generate.quoting import bracket
from hit.generate.steps import TOOLS, Steps
from hit.generate.targets import Targets
from hit.plan.model import Plan
from hit.plan.placeholders import expand
from hit.platforms.machine import Machine
from hit.processes import started
from hit.scan.diagnostics import Diagnostic

_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./+-]+")


class Workspace:
    def __init__(self, plan: Plan, machine: Machine) -> None:
        self.root, self.plan, self.machine = plan.request.build_root, plan, machine
        self.steps = Steps(plan, machine)
        self.targets = Targets(plan, self.steps)

    def job_writer(self, options: TestOptions) -> JobWriter:
        return JobWriter(str(self.root), self.machine, self.steps, options)


def write_workspace(workspace: Workspace, options: TestOptions) -> None:
    """Files that would not change keep their dates, so nothing is rebuilt for them."""
    root, plan, machine = workspace.root, workspace.plan, workspace.machine
    workspace.steps.write(root)
    _link(root / TOOLS, machine.tools)
    _run_cmake_commands(plan)
    write_if_changed(root / ".hit/targets.cmake", workspace.targets.script())

    writer = TestWriter(workspace.job_writer(options))
    script = [
        'string(TOLOWER "${CTEST_CONFIGURATION_TYPE}" _hit_configuration)\n',
        f"include({bracket(resources.CMAKE / 'HITCases.cmake')})\n",
        writer.preamble(root / ".hit"),
    ]
    for test in plan.tests:
        if not test.excluded_because and plan.request.asks_for(test.file.path):
            entry = writer.entry(test)
            if wanted := test.file.suite.configuration.lower():
                entry = f"if(_hit_configuration STREQUAL {bracket(wanted)})\n{entry}endif()\n"
            script.append(entry)
    write_if_changed(root / ".hit/tests.cmake", "".join(script))


def write_watch_list(plan: Plan) -> None:
    """Makes CMake configure again when a scanned file changes, or a folder gains or loses one."""
    root = plan.request.build_root
    links = root / ".hit/watched"
    shutil.rmtree(links, ignore_errors=True)
    links.mkdir(parents=True)
    names = []
    for path in dict.fromkeys([*plan.folders, *plan.sources.paths_read]):
        # CMake's lists, Make and Ninja each stumble over other characters.
        if _PLAIN_PATH.fullmatch(str(path)):
            names.append(str(path))
        else:
            names.append(str(links / str(len(names))))
            Path(names[-1]).symlink_to(path)
    write_if_changed(root / ".hit/watched.cmake", f"_hit_watch({bracket(';'.join(names))})\n")


def _link(link: Path, target: Path) -> None:
    if not link.is_symlink() or link.readlink() != target:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(target)


def _run_cmake_commands(plan: Plan) -> None:
    root = plan.request.build_root
    for file in plan.files:
        for directive in file.parsed.directives:
            if directive.kind != "CMAKECMD" or file.is_malformed:
                continue
            (root / file.target_folder).mkdir(parents=True, exist_ok=True)
            words = [expand(word.text, file.placeholders) for word in directive.words]
            with started(["cmake", "-E", *words], cwd=root) as process:
                first_line = process.communicate()[0].strip().partition("\n")[0]
            if process.returncode != 0:
                hint = "'cmake -E' lists the commands"
                problem = Diagnostic(directive.place, f"CMAKECMD failed: {first_line}", hint)
                if all(test.excluded_because for test in plan.tests if test.file is file):
                    raise HitError(str(problem).replace(": error: ", ": ", 1))  # No test can fail.
                file.parsed.diagnostics.append(problem)
