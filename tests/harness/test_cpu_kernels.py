"""The CPU device's kernels: scheduling and fault reports."""

import re
import signal

import pytest
from device_programs import PROGRAMS, Folder, place, run

FAULTS = PROGRAMS / "faults.hip"
# Without AVX2 there are no gangs, so every kernel that waits has coroutines.
OPTIMISED = {"gangs": (), "coroutines": ("--hit-vectors=sse2",)}
FORMS = OPTIMISED | {"fibers": ("-O0", "-g")}


@pytest.fixture(scope="module")
def build(cpu_prefix, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("programs"), cpu_prefix)
    return lambda name, *flags: folder.program(PROGRAMS / f"{name}.hip", *flags)


def sum_by_stride(thread):
    visited = [i for i in range(thread, 1000, 70) if i < 501 or thread != 501 % 70]
    return 0 if thread == 5 else sum(visited) + sum(visited[:-1])


def sum_triangle(thread):
    result, total, rows = 0, 1, 2 + thread % 4
    for row in range(rows):
        if row != 1 or thread % 3 != 0:
            columns = range(thread, 90 * row, 70 * (row % 2 + 1))
            if 287 in columns:
                return result
            total += sum(i + row for i in columns if i < 150 or 150 not in columns)
            result += total
        total = total * 3 % 1009
    return result + 100_000 * rows


LANES = range(64)
SCHEDULES = {
    "waves": [2000] * 4,
    "blocks": list(range(40, 0, -1)),
    "lock": [140, 0],
    "volatile": [sum(LANES)] * 64,
    "rotate": [(lane + 5) % 64 for lane in LANES],
    "vote-in-loop": [4 * 64 + 16_000] * 64,
    "vote-after-loop": [64_000 + sum([48, 32, 16][: lane % 4]) for lane in LANES],
    "recursion": [sum(range(128)) + 7 * (thread ^ 1) for thread in range(128)],
    "early-return": [70] * 70 + [0],
    "stride": [sum_by_stride(thread) for thread in range(70)],
    "nested-stride": [7 * i + 4 for i in range(1000)] + [0],
    "uneven-nest": [sum_triangle(thread) for thread in range(70)],
    "guard": list(range(1, 258)) + [0] * 243,
    "clock": [1] * 70,
    "unset-lanes": [-1, 131],
    "permute": [(lane - 3) % 64 for lane in LANES]
    + [lane ^ 1 for lane in LANES]
    + [lane - 1 if lane % 16 else 0 for lane in LANES]
    + [7] * 64,
}


@pytest.mark.parametrize("flags", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("case", SCHEDULES)
def test_threads_that_depend_on_each_other_give_a_gpus_result(build, case, flags):
    expected = SCHEDULES[case]
    done = run(build("scheduling", *flags), case, str(len(expected)))
    assert (done.returncode, done.stderr) == (0, "")
    assert [int(word) for word in done.stdout.split()] == expected


def test_the_assembly_of_rocms_libraries_gives_a_gpus_result(build):
    done = run(build("assembly"), "values", "9")
    assert (done.returncode, done.stderr) == (0, "")
    high, low = divmod(0xFFFFFFFE * 0x80000003 + 0x9000000000000009 - 2**64, 2**32)
    expected = [-2, 0xFE, -0x7E02, 0x81FE, 0x11223399, 0x11228899, -1, high, low]
    assert [int(word) for word in done.stdout.split()] == expected


def test_a_loop_in_assembly_sees_another_blocks_whole_store(build):
    done = run(build("assembly"), "relay", "2")
    assert (done.returncode, done.stdout, done.stderr) == (0, "40 820 ", "")


@pytest.mark.parametrize(
    ("case", "ending", "what", "kernel", "block", "thread"),
    [
        ("plain-crash", signal.SIGSEGV, "memory fault at address 0x0", "gather", "3,0,0", "37,0,0"),
        (
            "crash-after-barrier",
            signal.SIGSEGV,
            "memory fault",
            "storeAfterBarrier",
            "0,1,0",
            "3,2,0",
        ),
        ("division", signal.SIGFPE, "division by zero", "divide", "0,0,0", "9,0,0"),
        ("trap", signal.SIGABRT, "abort", "trap", "0,0,0", "4,0,0"),
        ("overflow", signal.SIGSEGV, "stack overflow", "recurse", "0,0,0", "6,0,0"),
        (
            "assert",
            signal.SIGABRT,
            "`blockIdx.x != 2 || threadIdx.x != 70' failed",
            "check",
            "2,0,0",
            "70,0,0",
        ),
    ],
)
@pytest.mark.parametrize("flags", OPTIMISED.values(), ids=OPTIMISED)
def test_a_crash_names_kernel_block_and_thread(
    build, flags, case, ending, what, kernel, block, thread
):
    done = run(build("faults", *flags), case)
    assert done.returncode == -ending
    assert what in done.stderr
    assert f"in kernel {kernel}(" in done.stderr
    assert f"block ({block}), thread ({thread})" in done.stderr


def test_gdb_shows_the_line_of_a_crash_without_g(build):
    done = run("gdb", "-nx", "-batch", "-ex", "run", "--args", build("faults"), "plain-crash")
    assert place(FAULTS, "bad read") in done.stdout
    assert "*sources[i]" in done.stdout


@pytest.mark.parametrize(
    ("case", "kernel", "marks", "why"),
    [
        ("split-wave", "splitWave", ["even barrier", "odd barrier"], "but thread (1,0,0) waits"),
        ("spin", "waitForBarrier", ["unreachable flag", "endless spin"], "no thread is left"),
        ("absent-block", "syncGrid", ["grid barrier"], "another block has ended"),
        ("not-cooperative", "syncGrid", ["grid barrier"], "needs a cooperative launch"),
    ],
)
def test_a_barrier_that_cannot_complete_is_reported(build, case, kernel, marks, why):
    done = run(build("faults"), case)
    assert done.returncode == -signal.SIGABRT
    assert re.search(rf"deadlock in kernel {kernel}\(.*\), block \(\d,0,0\)", done.stderr)
    assert why in done.stderr
    for mark in marks:
        assert place(FAULTS, mark) in done.stderr
