"""Plants each fault in a copy of the CPU device, and reports whether the suite notices."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from faults import FAULTS, Fault

ROOT = Path(__file__).resolve().parents[2]
SUITE = ROOT / "tests/src"
# A test that doesn't build shows a badly written fault, not a good test.
CAUGHT = ("failed", "crashed", "timeout")
SOUND = ("passed", "skipped")


class Workshop:
    """A copy of cpu/, installed twice: as it is, and with the fault of the moment."""

    def __init__(self, folder: Path, jobs: int) -> None:
        self.folder = folder
        self.jobs = f"-j{jobs}"
        self.source = folder / "cpu"
        self.build = folder / "build"
        self.sound = folder / "sound"
        self.faulty = folder / "faulty"

    def prepare(self) -> None:
        # New time stamps, so that nothing built from an interrupted run's fault survives.
        shutil.copytree(ROOT / "cpu", self.source, dirs_exist_ok=True, copy_function=shutil.copy)
        shutil.copytree(ROOT / "precompile", self.folder / "precompile", dirs_exist_ok=True)
        hipcc = f"-DHIT_HIPCC={shutil.which('hipcc')}"
        unoptimised = "-DCMAKE_BUILD_TYPE=None"  # it is rebuilt for each fault
        call("cmake", "-S", self.source, "-B", self.build, "-GNinja", hipcc, unoptimised)
        self.install(self.sound)
        results = self.run_suite(self.sound, self.folder / "tests")
        if failures := [name for name, status in results.items() if status not in SOUND]:
            sys.exit(f"these don't pass even with no fault planted: {', '.join(failures)}")

    def install(self, prefix: Path) -> None:
        call("cmake", "--build", self.build, self.jobs)
        shutil.rmtree(prefix, ignore_errors=True)
        call("cmake", "--install", self.build, "--prefix", prefix)

    def run_suite(self, prefix: Path, build: Path, *selection: str, **env: str) -> dict[str, str]:
        report = self.folder / "results.json"
        report.unlink(missing_ok=True)
        command = [sys.executable, "-m", "hit", "run", str(SUITE), "--platform=cpu", self.jobs]
        command += [f"-B{build}", "--timeout=30", f"--json={report}", *selection]
        env |= {"HIT_CPU_PREFIX": str(prefix), "HIT_CPU_DEVICES": "2", "PYTHONPATH": str(ROOT)}
        run = subprocess.run(command, env=os.environ | env, capture_output=True, check=False)
        if not report.exists():
            sys.exit(run.stderr.decode(errors="replace"))
        return {test["name"]: test["status"] for test in json.loads(report.read_text())["tests"]}

    def tests_that_catch(self, fault: Fault) -> list[str]:
        file = fault.path_in(self.source)
        original = file.read_text()
        try:
            file.write_text(fault.planted_in(original))
            self.install(self.faulty)
        finally:
            file.write_text(original)

        rebuilt = self.folder / "rebuilt-tests"
        shutil.rmtree(rebuilt, ignore_errors=True)
        for option in ("-R", "-E"):
            selection = (option, f"/{fault.subject}/", "--fail-fast")
            if fault.is_compiled_into_tests:
                results = self.run_suite(self.faulty, rebuilt, *selection)
            else:
                swap = {"LD_PRELOAD": str(self.faulty / "lib/libamdhip64.so")}
                results = self.run_suite(self.sound, self.folder / "tests", *selection, **swap)
            if catchers := [name for name, status in results.items() if status in CAUGHT]:
                return catchers
        return []


def call(*command: str | Path) -> None:
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(run.stdout + run.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to build")
    parser.add_argument("names", nargs="*", help="the faults to plant (default: all)")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {fault.name for fault in FAULTS}:
        parser.error(f"no such fault: {', '.join(sorted(unknown))}")
    faults = [fault for fault in FAULTS if fault.name in arguments.names] or FAULTS
    try:
        for fault in faults:
            fault.planted_in(fault.path_in(ROOT / "cpu").read_text())
    except (OSError, ValueError) as error:
        sys.exit(f"the table of faults no longer fits the source: {error}")

    workshop = Workshop(arguments.folder.resolve(), arguments.jobs)
    workshop.prepare()
    caught = 0
    for fault in faults:
        catchers = workshop.tests_that_catch(fault)
        caught += bool(catchers)
        print(f"{fault.name}: {', '.join(catchers) or 'MISSED'}", flush=True)
    print(f"The suite caught {caught} of {len(faults)} faults.")
    return 0 if caught == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
