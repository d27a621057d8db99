"""JUnit XML, in the part of the format that GitLab and Jenkins both read."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hit.report.baseline import Comparison
from hit.report.changes import all_changes
from hit.report.differences import column_titles
from hit.report.outputs import OutputBudget, with_findings
from hit.report.results import Result, Run, Status
from hit.report.text import visible

_LONGEST_MESSAGE = 1000
# GitLab refuses a JUnit file of 30 MB, and escaping can grow text sixfold.
_ALL_OUTPUT = 4 << 20
_LONGEST_OUTPUT = 64 << 10

_ELEMENTS = {
    Status.FAILED: "failure",
    Status.XPASS: "failure",
    Status.CRASHED: "failure",
    Status.TIMEOUT: "failure",
    Status.BUILD_FAILED: "error",
    Status.SKIPPED: "skipped",
    Status.EXCLUDED: "skipped",
    Status.XFAIL: "skipped",
}


def junit_text(runs: list[Run], comparisons: dict[int, Comparison] | None = None) -> str:
    root = Element("testsuites", name="hit")
    budget = OutputBudget(runs, _ALL_OUTPUT, _LONGEST_OUTPUT)
    # Both readers tell tests apart by class and name alone.
    for index, (run, prefix) in enumerate(zip(runs, column_titles(runs), strict=True)):
        root.append(_suite(run, prefix, budget, (comparisons or {}).get(index)))
    for total in ("tests", "failures", "errors"):
        root.set(total, str(sum(int(suite.attrib[total]) for suite in root)))
    indent(root, " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(run: Run, prefix: str, budget: OutputBudget, comparison: Comparison | None) -> Element:
    suite = Element("testsuite", name=visible(run.title), time=f"{run.test_seconds:.3f}")
    properties = SubElement(suite, "properties")
    for name in ("platform", "arch", "device", "toolchain", "shard"):
        if value := getattr(run, name):
            SubElement(properties, "property", name=name, value=visible(value))

    for result in run.tests:
        _add_result(suite, prefix, result, with_findings(budget.output_of(result), result))
    for output in run.built if run.build_only else ():
        _add_case(suite, f"{prefix}.build", output)
    # An unfinished run must not look green.
    for name in run.not_run:
        message = visible(f"not run: {run.stopped_because}")
        SubElement(_add_case(suite, prefix, name), "skipped", message=message)
    if run.is_unfinished:
        case = _add_case(suite, prefix, f"the run {run.shard}".strip() + " finishes")
        SubElement(case, "error", type="stopped").text = visible(run.stopped_because)
    if comparison:
        _add_changes(suite, f"{prefix}.baseline", run, comparison)

    suite.set("tests", str(len(suite.findall("testcase"))))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    return suite


def _add_changes(suite: Element, prefix: str, run: Run, comparison: Comparison) -> None:
    """Adds what the run's own cases don't show: its figures, and the tests that it lacks."""
    present = {*run.not_run, *(result.name for result in run.tests)}
    for title, tone, entries in all_changes(run, comparison):
        for entry in entries if tone in ("bad", "odd") else ():
            if not entry.is_a_figure and entry.test in present:
                continue
            # A figure's unit is a part of what tells it from others.
            case = _add_case(suite, prefix, entry.subject + f" ({entry.unit})" * bool(entry.unit))
            message = visible(": ".join(filter(None, [title, entry.detail])))
            if entry.is_a_figure and tone == "bad":
                SubElement(case, "failure", type="worse", message=message).text = message
            else:
                SubElement(case, "skipped", message=message)


def _add_case(suite: Element, prefix: str, name: str, seconds: float = 0) -> Element:
    # Jenkins makes its tree of packages from the dots in a class name.
    folders = [folder.replace(".", "_") for folder in name.split("/")[:-1] if folder]
    classname = visible(".".join([prefix, *folders]))
    time = f"{seconds:.3f}"
    return SubElement(suite, "testcase", classname=classname, name=visible(name), time=time)


def _add_result(suite: Element, prefix: str, result: Result, output: str) -> None:
    case = _add_case(suite, prefix, result.name, result.seconds)
    verdict = result.status.value + (f": {result.reason}" if result.reason else "")
    message = visible(verdict)[:_LONGEST_MESSAGE]
    tag = _ELEMENTS.get(result.status)
    if result.status.fails_the_run and tag:
        # GitLab shows this element's text, and not its message.
        details = [message, output.rstrip("\n")]
        details += [f"directive: {visible(result.place)}"] if result.place else []
        details += [f"rerun: {visible(result.rerun)}"] if result.rerun else []
        failure = SubElement(case, tag, type=result.status.value, message=message)
        failure.text = "\n".join(filter(None, details))
        return
    if tag:
        SubElement(case, tag, message=message)
    if result.status is Status.FLAKY:
        output = f"{message}\n{output}"
    if output:
        SubElement(case, "system-out").text = output
