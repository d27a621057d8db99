"""A project's own CTest tests. One CTest runs them all, so their properties and fixtures hold."""

import io
import json
import os
import re
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from hit.errors import HitError
from hit.generate.build_tool import BuildTool, cache_value
from hit.generate.project import FROM_CMAKE
from hit.plan.selection import Filter
from hit.platforms.machine import Machine
from hit.processes import available_cores, output_of, started
from hit.report.events import Built, Noted, Progressed, Reporter, TestJudged, TestsFound
from hit.report.results import Result, Status
from hit.run.config import DEFAULT_TIMEOUT, RunConfig
from hit.run.ctest_output import CTestOutput
from hit.run.launchers import Answer, launcher_in
from hit.run.reasons import name_of_target, why_unbuilt, with_cause
from hit.run.runner import FailedFast

if TYPE_CHECKING:
    from hit.plan.known_failures import KnownFailures

_MOST_OUTPUT = str(1 << 20)
# CMake's GoogleTest and Catch modules add such a test while their program is missing.
_STAND_IN = re.compile(r"(.+)_NOT_BUILT(?:-\w+)?")


class OtherTest(NamedTuple):
    """A test as CTest lists it."""

    name: str
    """Made distinct, since two folders may use one."""
    ctest_name: str
    number: int
    command: list[str]
    place: str


class OtherTests:
    """Builds, lists and runs them, and tells `emit` of their verdicts."""

    def __init__(
        self,
        root: Path,
        machine: Machine,
        config: RunConfig,
        known: "KnownFailures | None",
        emit: Reporter,
    ) -> None:
        self._root, self._machine, self._config = root, machine, config
        self._known, self._emit = known, emit
        self._ready: list[OtherTest] = []
        self._has_failed = False
        names = ("CMAKE_DEFAULT_BUILD_TYPE", "CMAKE_CONFIGURATION_TYPES", "CMAKE_BUILD_TYPE")
        is_multiple = "Multi" in cache_value(root, "CMAKE_GENERATOR")
        types = (cache_value(root, name) for name in (names if is_multiple else names[-1:]))
        build_type = next(filter(None, types), "").partition(";")[0]
        self._ctest = ["ctest", "--test-dir", str(root), *(["-C", build_type] * bool(build_type))]
        settings = (each.split("=", 1) for each in machine.toolchain.test_settings())
        self._variables = {"HIT_ONLY_OTHER_TESTS": str(root.resolve()), **dict(settings)}

    def prepare(self, wanted: Filter) -> None:
        """Their list is known only once they are built."""
        config = self._config
        broken, failure = ({}, None) if config.no_build else self._build()
        tests = self._listed(wanted)
        if tests and config.debug:
            hint = "select one of hit's, or start the program in gdb yourself"
            raise HitError(f"--debug cannot open {tests[0].name}, which is the project's own", hint)
        if not config.build_only:
            self._emit(TestsFound([test.name for test in tests]))
        for test in tests:
            if found := next((broken[e] for e in (test.name, *test.command) if e in broken), None):
                self._judge(_unbuilt(test.name, *found, test.place))
            elif not config.build_only:
                self._ready.append(test)
        # Any of them may use what did not build, and find an old copy of it.
        if failure is not None and tests and not self._has_failed:
            self._judge(_unbuilt(name_of_target("all"), "all", failure, ""))

    def run(self) -> None:
        config, waiting = self._config, defaultdict[str, list[OtherTest]](list)
        for test in self._ready:
            entry = self._known and self._known.find(test.name)
            if entry and entry.action == "skip":
                self._judge(Result(test.name, Status.SKIPPED, f"a known failure: {entry.reason}"))
            elif config.slurm:
                reason = "the project's own CTest tests don't run under --slurm"
                self._judge(Result(test.name, Status.SKIPPED, reason, place=test.place))
            else:
                waiting[test.ctest_name].append(test)
        if not waiting:
            return
        if config.launcher or config.test_arguments or self._machine.toolchain.sanitizer_commands():
            lacking = "--launcher, the arguments after --, and compute-sanitizer"
            self._emit(Noted(f"the project's own CTest tests run without {lacking}"))
        if config.no_build:
            self._emit(Noted("the project's own CTest tests run as they are, stale or not"))
        self._emit(Progressed("running the project's own CTest tests"))
        start = time.time()
        numbers = [test.number for each in waiting.values() for test in each]
        cases, said, answers = self._cases(numbers)
        results = []
        for case in cases:
            name = case.get("name", "")
            # CTest adds the fixtures of what is selected.
            fixture = OtherTest(name, name, said.numbers.get(name, 0), [], "")
            test = waiting[name].pop(0) if waiting[name] else fixture
            result = _result(test, case, said.bad_ends.get(test.number, ""))
            if answer := answers.get(test.number):
                result = _with_findings(result, answer)
            results.append(replace(result, started=start))
        for result in sorted(results, key=lambda each: each.status.fails_the_run):
            self._judge(result)
        if lost := [name for name, tests in waiting.items() if tests]:
            raise HitError(f"CTest did not run {lost[0]}, which it had listed")

    def _build(self) -> tuple[dict[str, tuple[str, str]], str | None]:
        """Each broken program with its log, by the words that mean it; and the log of them all."""
        self._emit(Progressed("building the project's own tests", is_build=True))
        lines = os.fsdecode((self._root / FROM_CMAKE / "programs.txt").read_bytes()).splitlines()
        # Only this listing names a program that doesn't exist yet.
        listing = self._ask_ctest("-N", "-V").replace("\\ ", " ")
        commands = re.findall(r"(?:Test command:|Could not find executable) (.*)", listing)
        # A program may be named by a relative path, or within a shell's command.
        words = set(re.findall(r"[\w.+-]+(?![\w.+/-])", "\n".join(commands)))
        programs = {
            target: (path, name_of_target(target))
            for target, _, path in (line.partition(" ") for line in lines)
            if path in listing
            or f" {target}_NOT_BUILT" in listing
            or not words.isdisjoint((target, os.path.basename(path)))
        }
        tool, jobs = BuildTool(self._root), self._config.jobs or available_cores()
        failure = tool.failure_of(["all", *programs], jobs)
        logs = {} if failure is None else tool.failures_among(list(programs), jobs)
        for target in [*programs.keys() - logs.keys(), *["all"] * (failure is None)]:
            self._emit(Built(name_of_target(target)))
        return {word: (name, log) for name, log in logs.items() for word in programs[name]}, failure

    def _ask_ctest(self, *options: str) -> str:
        has_worked, output = output_of([*self._ctest, *options], self._variables, timeout=600)
        if not has_worked:
            raise HitError(f"CTest could not list the project's own tests:\n{output}")
        return output

    def _listed(self, wanted: Filter) -> list[OtherTest]:
        # The project's scripts may print before the listing does.
        text = self._ask_ctest("--show-only=json-v1")
        listing = json.JSONDecoder().raw_decode(text, f"\n{text}".rindex("\n{\n"))[0]
        tests, seen = [], Counter[str]()
        # The tests of a build that failed are not known by name.
        if any(name.startswith(name_of_target("")) for name in wanted.names or ()):
            wanted = replace(wanted, names=None)
        for number, test in enumerate(listing["tests"], 1):
            seen[name := test["name"]] += 1
            distinct = name if seen[name] == 1 else f"{name} ({seen[name]})"
            properties = {each["name"]: each["value"] for each in test.get("properties", [])}
            # What a program that didn't build would have listed may be among the selected.
            if stand_in := _STAND_IN.fullmatch(name):
                distinct = name_of_target(stand_in[1])
            chosen = Filter(exclude=wanted.exclude) if stand_in else wanted
            if chosen.admits(distinct, properties.get("LABELS", [])):
                graph, place = listing["backtraceGraph"], ""
                if "backtrace" in test and "line" in (node := graph["nodes"][test["backtrace"]]):
                    place = f"{graph['files'][node['file']]}:{node['line']}"
                tests.append(OtherTest(distinct, name, number, test.get("command", []), place))
        return tests

    def _cases(
        self, numbers: list[int]
    ) -> tuple[list[ElementTree.Element], CTestOutput, dict[int, Answer]]:
        """Also returns what CTest printed, and the findings in that."""
        config, toolchain = self._config, self._machine.toolchain
        # Nothing says that they can run side by side, so they do only if asked to.
        jobs = config.jobs if self._machine.has_private_devices else config.jobs_per_gpu
        words = [
            *self._ctest,
            f"-j{jobs or 1}",
            "--verbose",
            "--timeout",
            str(config.timeout or DEFAULT_TIMEOUT),
        ]
        words += ["--test-output-size-failed", _MOST_OUTPUT, "--test-output-truncation", "middle"]
        words += ["--test-output-size-passed", _MOST_OUTPUT]
        words += ["--stop-on-failure"] * (config.fail_fast and not self._known)
        if config.repeat > 1:
            words += ["--repeat", f"until-fail:{config.repeat}"]
        elif config.retries:
            words += ["--repeat", f"until-pass:{config.retries + 1}"]
        if config.devices:
            masks = [f"--mask={variable}" for variable in toolchain.mask_variables]
            masks.append(f"--devices={','.join(map(str, config.devices))}")
            words = [launcher_in(self._machine.tools), *masks, "--debugger=env", "--", *words]
        with tempfile.TemporaryDirectory(prefix="hit-") as folder:
            chosen, report = Path(folder, "numbers"), Path(folder, "junit.xml")
            chosen.write_text(",".join(map(str, [0, 0, 0, *numbers])) + "\n")
            words += ["-I", str(chosen), "--output-junit", str(report)]
            with started(words, self._variables) as process:
                assert isinstance(process.stdout, io.TextIOWrapper)
                said = CTestOutput(process.stdout.buffer, Path(folder))
                process.wait()
            if not report.is_file():
                output = "\n".join(said.own_lines)
                raise HitError(f"CTest could not run the project's own tests:\n{output}")
            cases = list(ElementTree.parse(report).iter("testcase"))
            return cases, said, said.findings(self._machine.tools, self._root)

    def _judge(self, result: Result) -> None:
        if self._known and (entry := self._known.find(result.name)):
            if result.status is Status.PASSED:
                reason = f"passed, but is listed as a known failure: {entry.reason}"
                result = replace(result, status=Status.XPASS, reason=reason)
            elif result.status.fails_the_run and not result.has_hung:
                reason = f"{entry.reason} ({result.reason})"
                result = replace(result, status=Status.XFAIL, reason=reason)
        is_build = result.name.startswith(name_of_target(""))
        rerun = "" if is_build else self._config.rerun_command(result.name)
        self._emit(TestJudged(replace(result, rerun=rerun)))
        self._has_failed |= result.status.fails_the_run
        if self._config.fail_fast and result.status.fails_the_run:
            raise FailedFast


def _unbuilt(name: str, target: str, log: str, place: str) -> Result:
    return Result(name, Status.BUILD_FAILED, why_unbuilt(target, log), output=log, place=place)


def _with_findings(result: Result, answer: Answer) -> Result:
    """Its regular expressions, WILL_FAIL or a retry may have let CTest pass it."""
    result = replace(result, findings=list(answer.findings), suppressed=list(answer.suppressed))
    if not (answer.findings or answer.reason.startswith("no verdict")):
        return result
    hang = f"; then still running after {result.seconds:.1f} s" * result.has_hung
    return replace(result, status=Status.FAILED, reason=answer.reason + hang)


def _result(test: OtherTest, case: ElementTree.Element, bad_end: str) -> Result:
    output = case.findtext("system-out", "")
    said = "".join(each.get("message", "") for each in case.iter("skipped"))
    match case.get("status"):
        case "run" if bad_end:
            status, reason = Status.FLAKY, f"passed on a retry, after CTest said {bad_end}"
        case "run":
            status, reason = Status.PASSED, ""
        case "disabled":
            status, reason = Status.SKIPPED, "it is disabled"
        case "notrun":
            status, reason = Status.SKIPPED if said.startswith("SKIP_") else Status.FAILED, said
        case _:
            kinds = {"Timeout": Status.TIMEOUT, "Exception": Status.CRASHED}
            status = kinds.get(bad_end.partition(":")[0], Status.FAILED)
            reason = with_cause(f"CTest says {' '.join(bad_end.split()) or 'Failed'}", output)
    return Result(test.name, status, reason, float(case.get("time", 0)), output, test.place)
