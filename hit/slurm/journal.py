"""A shard's results, a line each as they come, so that they outlive the shard."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from hit.errors import HitError
from hit.report.events import Event, TestJudged
from hit.report.results import Result
from hit.report.results_file import read_result


@dataclass(frozen=True)
class JournalWriter:
    """The reporter by which a shard tells the submitting host of each verdict."""

    path: Path
    shard: str

    def __call__(self, event: Event) -> None:
        if isinstance(event, TestJudged):
            node = os.environ.get("SLURMD_NODENAME", os.uname().nodename)
            result = replace(event.result, runner=f"shard {self.shard} on {node}")
            with self.path.open("a", encoding="ascii") as file:
                file.write(json.dumps(asdict(result)) + "\n")


class Journal:
    """The submitting host's end of a shard's journal."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._bytes_read = 0

    def news(self) -> list[Result]:
        # Opening it afresh makes NFS look for new data.
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            *lines, unfinished = file.read().split(b"\n")
            self._bytes_read = file.tell() - len(unfinished)
        results = []
        for line in lines:
            # A line that a kill cut short leaves its test without a verdict, which fails it.
            with suppress(HitError):
                results.append(read_result(line, str(self.path)))
        return results
