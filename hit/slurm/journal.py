"""A shard's results, a line each as they come, so that they outlive the shard."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from hit.errors import HitError
from hit.report.results import Result
from hit.report.results_file import read_result

VARIABLE = "HIT_SHARD_JOURNAL"
"""Names the journal to the shard that writes it."""


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._bytes_read = 0

    def append(self, result: Result, shard: str) -> None:
        runner = f"shard {shard} on {os.environ.get('SLURMD_NODENAME', os.uname().nodename)}"
        with self.path.open("a", encoding="ascii") as file:
            file.write(json.dumps(asdict(replace(result, runner=runner))) + "\n")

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
