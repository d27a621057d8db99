"""The CPU device against PoCL and plain loops, and on two cores against one."""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from bench.measure import Row
from bench.rig import Rig
from hit.platforms import cpu

_CORES = sorted(os.sched_getaffinity(0))
ONE_CORE = ("taskset", "-c", str(_CORES[0]))
_TWO_CORES = ("taskset", "-c", ",".join(map(str, _CORES[:2])))
# PoCL 4 renamed the variable.
_ONE_POCL_THREAD = ("env", "POCL_MAX_PTHREAD_COUNT=1", "POCL_CPU_MAX_CU_COUNT=1")
# Its default, with vectors, is several times the slower on some kernels. Each row takes the better.
_POCL_METHODS = ("POCL_WORK_GROUP_METHOD=loopvec", "POCL_WORK_GROUP_METHOD=loops")
_VECTOR_ADD = "Vector add"


def _table(rig: Rig, *command: str | Path) -> list[list[str]]:
    """A row is a kernel, its peer, and times. PoCL may print other lines."""
    return [line.split("\t") for line in rig.run(*command).output.splitlines() if "\t" in line]


def against_peers(rig: Rig) -> Iterator[Row]:
    program = rig.folder / "kernels"
    source = Path(__file__).with_name("kernels.hip")
    rig.run(cpu.find().hipcc, "-std=c++17", "-O3", source, "-lOpenCL", "-o", program)
    run = (program, str(2 * rig.repeats))

    command = (*ONE_CORE, *run, source.with_suffix(".cl"))
    tables = [_table(rig, *_ONE_POCL_THREAD, method, *command) for method in _POCL_METHODS]
    compared = []
    for runs in zip(*tables, strict=True):
        name, peer, ours, theirs = min(runs, key=lambda times: float(times[-1]))
        target = 1.2 if name == _VECTOR_ADD else 1
        row = Row(f"{name}, per element", float(ours), peer, float(theirs), "ns", target)
        compared += [row] * (name != _VECTOR_ADD)
        yield row
    yield Row(
        "Geometric mean, without vector add",
        geometric_mean(row.measured for row in compared),
        "their peers",
        geometric_mean(row.baseline for row in compared),
        "ns",
        target=0.7,
    )

    if len(_CORES) > 1:
        two, one = (
            geometric_mean(float(time) for _, _, time in _table(rig, *cores, *run))
            for cores in (_TWO_CORES, ONE_CORE)
        )
        yield Row("All on two cores, mean wall time", two, "one core", one, "ns", round(1 / 1.8, 3))
