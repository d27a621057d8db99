"""Runs one round of tests through CTest, and reads the launcher's results as they come."""

import re
import shutil
from collections.abc import Callable, Generator
from pathlib import Path

from hit.files import locked, write_if_changed
from hit.generate.ctest import TestWriter
from hit.plan.model import Test
from hit.processes import started
from hit.report.results import Result, Status

_STARTED = re.compile(r" *Start +(\d+): ")
_FINISHED = re.compile(r" *\d+/\d+ Test +#(\d+): ")


def run_tests(
    tests: list[Test],
    writer: TestWriter,
    folder: Path,
    jobs: int,
    built_at: float,
    on_start: Callable[[str], None],
) -> Generator[tuple[Test, Result], None, None]:
    """Yields every test once. Closing the generator early ends the tests that are running."""
    if not tests:
        return
    results = folder / "results"
    shutil.rmtree(results, ignore_errors=True)
    results.mkdir(parents=True)
    waiting = {str(number): test for number, test in enumerate(tests, 1)}
    script = [writer.preamble(folder)]
    for number, test in waiting.items():
        script.append(
            writer.entry(test, [f"--result={results / number}", f"--built-at={built_at}"])
        )
    write_if_changed(folder / "CTestTestfile.cmake", "".join(script))
    if writer.allots_devices:
        jobs = len(writer.machine.devices) * writer.options.jobs_per_gpu

    last_line = ""
    try:
        with started(["ctest", "--test-dir", folder, "-j", str(jobs)]) as ctest:
            for last_line in ctest.stdout or ():
                if (start := _STARTED.match(last_line)) and start[1] in waiting:
                    on_start(waiting[start[1]].name)
                elif (finish := _FINISHED.match(last_line)) and finish[1] in waiting:
                    test = waiting.pop(finish[1])
                    yield test, _read_result(test, results / finish[1], "its launcher was killed")
            ctest.wait()
    finally:
        for number in waiting:
            if (results / number).exists():
                with locked(results / number):  # Its launcher holds this until all is cleaned up.
                    pass
    for number, test in waiting.items():
        yield test, _read_result(test, results / number, f"CTest stopped: {last_line.strip()}")


def _read_result(test: Test, path: Path, why_missing: str) -> Result:
    text = path.read_bytes().decode(errors="replace") if path.is_file() else ""
    fields = text.split("\n", 6)
    if len(fields) < 7:
        return Result(test.name, Status.FAILED, f"no verdict: {why_missing}")
    status, reason, start, seconds, devices, _, output = fields
    if test.file.is_malformed:
        output = "".join(f"{error}\n" for error in test.file.parsed.errors[1:])
    return Result(
        test.name,
        Status(status),
        reason,
        float(seconds),
        output,
        started=float(start),
        devices=[int(index) for index in devices.split(",") if index],
    )
