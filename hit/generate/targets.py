"""Writes a plan's CMake targets, as calls of the functions in cmake/HITTargets.cmake."""

import posixpath
import re
from collections import Counter, defaultdict

from hit.generate.quoting import bracket
from hit.generate.steps import Step, Steps
from hit.plan.model import Build, Plan
from hit.platforms.cache import digest

_RESERVED = re.compile("all|clean|help|install|test|check|perf")


def target_name(path: str) -> str:
    """cmake/HIT.cmake names a label's target in the same way."""
    name = re.sub(r"[^A-Za-z0-9_.+-]+", "_", path.replace("/", "."))
    if _RESERVED.fullmatch(name):
        return f"hit.{name}"
    return name if len(name) < 200 else f"{name[:180]}-{digest([path])[:10]}"


class Targets:
    """The CMake targets of a plan: one for each build, and one for each folder."""

    def __init__(self, plan: Plan, steps: Steps) -> None:
        self._plan, self._steps = plan, steps
        self._folders = self._folder_paths()
        self._taken = {target_name(folder) for folder in self._folders}
        self._public = {build: self._fresh_name(build.name) for build in plan.builds}

        self._companions: dict[Build, dict[Build, None]] = defaultdict(dict)
        for test in plan.tests:
            if test.build and not test.excluded_because and (test.helpers or test.may_open):
                self._companions[test.build].update(dict.fromkeys(test.helpers + test.may_open))

        # A step that two targets use has a target of its own, so that neither waits in a slot.
        users = Counter(earlier for step in steps.all for earlier in set(step.after))
        self._owner = {step: f"hit.{step.name}" for step in steps.all if users[step] > 1}
        self._owner |= {step: f"hit.{step.name}" for step in steps.gates.values()}
        for build, step in steps.of_build.items():
            # A companion that fails must not keep the program itself from being built.
            has_companions = build in self._companions
            self._owner[step] = f"hit.{step.name}" if has_companions else self._public[build]

    def of(self, build: Build) -> str:
        """The target that makes just this build's output."""
        return self._owner[self._steps.of_build[build]]

    def script(self) -> str:
        lines = []
        for step, target in self._owner.items():
            before = self._owned_before(step)
            title = bracket(re.sub(r"[^A-Za-z0-9_.+/ -]", "_", step.title))
            lines.append(_call("_hit_step", target, title, *(e.base for e in (step, *before))))
            lines.append(_call("_hit_group", target, *(self._owner[each] for each in before)))
        for used, gate in self._steps.gates.items():
            lines.append(_call("_hit_group", self._owner[gate], used.consumer))
        for build, companions in self._companions.items():
            lines.append(
                _call("_hit_group", self._public[build], *map(self.of, [build, *companions]))
            )
        for group, members in self._groups().items():
            lines.append(_call("_hit_group", group, *members))
        return "\n".join(lines) + "\n"

    def _owned_before(self, step: Step) -> list[Step]:
        """A target also runs the objects that are its alone, so it waits for what they need."""
        before = [*step.after]
        before += [e for own in step.after if own not in self._owner for e in own.after]
        return [each for each in dict.fromkeys(before) if each in self._owner]

    def _groups(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {target_name(folder): [] for folder in self._folders}
        for folder in self._folders:
            if (parent := posixpath.dirname(folder)) in self._folders:
                groups[target_name(parent)].append(target_name(folder))
        for build, target in self._public.items():
            groups[target_name(build.file.target_folder)].append(target)
        for test in self._plan.tests:
            for gate in self._steps.gates_of(test):
                groups[target_name(test.file.target_folder)].append(self._owner[gate])
        groups |= {"build_tests": [], "build_perf": []}
        for suite in self._plan.request.suites:
            umbrella = "build_perf" if suite.configuration else "build_tests"
            for group in filter(None, {umbrella, suite.parent_target} - {target_name(suite.label)}):
                groups.setdefault(group, []).append(target_name(suite.label))
        return groups

    def _folder_paths(self) -> dict[str, None]:
        folders = dict.fromkeys(suite.label for suite in self._plan.request.suites)
        for file in self._plan.files:
            folder = file.target_folder
            while folder not in folders:
                folders[folder] = None
                folder = posixpath.dirname(folder)
        return folders

    def _fresh_name(self, path: str) -> str:
        name = wanted = target_name(path)
        count = 1
        while name in self._taken:
            count += 1
            name = f"{wanted}-{count}"
        self._taken.add(name)
        return name


def _call(function: str, *arguments: str) -> str:
    return f"{function}({' '.join(arguments)})"
