"""Annotations and a job summary on GitHub Actions."""

import os
import re
import secrets
import sys
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path
from typing import TextIO

from hit.report.events import Event, RunsEnded, RunStarted
from hit.report.results import Result, Run, Status
from hit.report.text import visible

# Of each step, GitHub keeps 10 annotations of a kind, of 4,096 characters, and 1 MiB of summary.
_MOST_ANNOTATIONS = 10
_MOST_IN_SUMMARY = 25
_LONGEST_TEXT = 2000
_LONGEST_TITLE = 300
_LONGEST_COMPARISON = 100_000
# As compilers, nvcc, test_common, assert(), GoogleTest and Catch2 name a line.
_COMPLAINT = (
    r"/(.{1,1000}?)(?::(\d{1,9})(?::\d+)?|\((\d{1,9})\)): "
    r"(?:(?:fatal |runtime )?error|Failure|FAILED|.{1,500}: .{0,20}Assertion|Assertion)"
)


class Shield:
    """While it is up, nothing that we print is a workflow command, whatever a test put into it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._token = stream, secrets.token_hex(16)

    def put_up(self) -> None:
        print(f"::stop-commands::{self._token}", file=self._stream, flush=True)

    def take_down(self) -> None:
        print(f"::{self._token}::", file=self._stream, flush=True)


class GitHub:
    """The reporter for a workflow. It must come after the terminal, whose text it shields."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._shield = stream, Shield(stream)
        workspace = os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
        self._workspace = Path(workspace).resolve()
        spellings = dict.fromkeys([os.path.normpath(workspace), str(self._workspace)])
        self._complaint = re.compile(f"(?:{'|'.join(map(re.escape, spellings))}){_COMPLAINT}")

    def __call__(self, event: Event) -> None:
        match event:
            case RunStarted():
                self._shield.put_up()
            case RunsEnded(runs):
                for run in runs:
                    _add_to_summary(_summary(run))
                self._shield.take_down()
                self._stream.writelines(f"{e}\n" for run in runs for e in self._annotations(run))

    def _annotations(self, run: Run) -> Iterator[str]:
        if run.is_unfinished:
            yield _command("error", run.stopped_because, title=f"hit stopped on {run.name}")
        flaky = [result for result in run.tests if result.status is Status.FLAKY]
        for kind, results in (("error", run.failures), ("warning", flaky)):
            for result in _distinct(results)[:_MOST_ANNOTATIONS]:
                title = f"{result.status.value} on {run.name}: {result.name}"
                text = "\n".join(filter(None, [_cut(result.reason, 500), _cut(result.output)]))
                yield _command(kind, text, **self._place_of(result), title=_cut_title(title))

    def _place_of(self, result: Result) -> dict[str, str]:
        """The first line of the repository that its output complains of, or else its directive."""
        found = self._complaint.finditer(visible(f"{result.reason}\n{result.output}"))
        places = [(Path(each.file), str(each.line)) for each in result.findings if each.file]
        places += [(self._workspace / each[1], each[2] or each[3]) for each in found]
        if directive := re.fullmatch(r"(.*?)(?::(\d+)(?::\d+)?)?", result.place, re.DOTALL):
            places.append((Path(directive[1]), directive[2] or "1"))
        for file, line in places:
            if os.path.isfile(file) and file.resolve().is_relative_to(self._workspace):
                return {"file": str(file.resolve().relative_to(self._workspace)), "line": line}
        return {}


def _distinct(results: list[Result]) -> list[Result]:
    """One broken build fails many tests, and would use up all annotations."""
    kept: dict[str, Result] = {}
    for result in results:
        is_shared = result.status is Status.BUILD_FAILED and result.output
        kept.setdefault(result.output if is_shared else result.name, result)
    return list(kept.values())


def _command(kind: str, message: str, **properties: str) -> str:
    def as_data(text: str) -> str:
        return visible(text).replace("%", "%25").replace("\n", "%0A")

    def as_property(text: str) -> str:
        return as_data(text).replace(":", "%3A").replace(",", "%2C")

    settings = ",".join(f"{name}={as_property(value)}" for name, value in properties.items())
    return f"::{kind} {settings}::{as_data(message)}"


def _cut(text: str, longest: int = _LONGEST_TEXT) -> str:
    """Keeps both ends, where the cause and the verdict usually are."""
    text = visible(text).strip("\n")
    return text if len(text) <= longest else f"{text[: longest // 2]} [...] {text[-longest // 2 :]}"


def _cut_title(text: str) -> str:
    return _cut(text, _LONGEST_TITLE)


def summarise_report(tone: str, headline: str, lines: list[str]) -> None:
    """For `hit report`. Without it, a job whose figures are worse would show only its green run."""
    mark = {"bad": "❌", "good": "✅"}.get(tone, "⚠️")
    text = _html("\n".join(lines), _LONGEST_COMPARISON)
    _add_to_summary([f"<h3>{mark} hit report: {_html(headline)}</h3>", f"<pre>{text}</pre>"])


def _add_to_summary(parts: Iterable[str]) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8") as file:
                file.writelines(f"{line}\n\n" for line in parts)
        except OSError as error:
            print(f"hit: warning: cannot add to {path}: {error.strerror}", file=sys.stderr)


def _summary(run: Run) -> Iterator[str]:
    """Each part is HTML on one line, so that nothing in it is read as Markdown."""
    mark, shard = "❌" if run.has_failed else "✅", f", shard {run.shard}" * bool(run.shard)
    yield f"<h3>{mark} hit on {_html(run.title)}{shard}: {run.totals}</h3>"
    if run.stopped_because:
        yield f"<p>Stopped: {_html(run.stopped_because)}</p>"
    if run.use_of_suppressions:
        yield f"<p>{_html(run.use_of_suppressions)}</p>"
    notable = run.failures + [result for result in run.tests if result.status is Status.FLAKY]
    for result in notable[:_MOST_IN_SUMMARY]:
        name = f"<b>{result.status.value}</b> <code>{_html(_cut_title(result.name))}</code>"
        texts = (_cut(result.reason, 500), result.output, result.rerun)
        details = "".join(f"<pre>{_html(text)}</pre>" for text in texts if text)
        yield f"<details><summary>{name}</summary>{details}</details>"
    if len(notable) > _MOST_IN_SUMMARY:
        yield f"<p>The log has {len(notable) - _MOST_IN_SUMMARY} more.</p>"


def _html(text: str, longest: int = _LONGEST_TEXT) -> str:
    return escape(_cut(text, longest)).replace("\n", "&#10;")
