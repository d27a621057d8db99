"""The CPU device's checkers. Each case has a bug, and a twin that differs only in not having it."""

import itertools
import random
import re
from pathlib import Path

import pytest
from device_programs import Folder, place, run

PROGRAMS = Path(__file__).parent / "checked_programs"
GPUS = ["gfx906", "gfx1030"]


@pytest.fixture(autouse=True)
def _two_devices(monkeypatch):
    monkeypatch.setenv("HIT_CPU_DEVICES", "2")


@pytest.fixture(scope="module")
def build(cpu_prefix, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("programs"), cpu_prefix)

    def with_checks(name, checks="all", *flags):
        options = [f"--hit-sanitize={checks}"] * bool(checks) + ["-std=c++17", *flags]
        return folder.program(PROGRAMS / f"{name}.hip", *options)

    return with_checks


def findings_of(done):
    return re.findall(r"^hit-sanitizer: .*(?:\n  .*)*", done.stderr, re.MULTILINE)


def assert_only_bug_is_found(program, name, case, check, marks, words, **settings):
    done = run(program, case, **settings)
    findings = findings_of(done)
    assert done.returncode != 0
    assert findings != []
    assert all(f": {check}: " in finding.splitlines()[0] for finding in findings), findings
    for mark in marks:
        assert re.search(re.escape(place(PROGRAMS / f"{name}.hip", mark)) + r"\b", findings[0]), (
            findings
        )
    assert words in findings[0]
    twin = run(program, case, "fixed", **settings)
    assert (twin.returncode, twin.stderr) == (0, "")
    return findings


@pytest.mark.parametrize("checks", ["memory", "all"])
@pytest.mark.parametrize(
    ("case", "marks", "words"),
    [
        ("past-end", ["fill"], "offset 4096 of an allocation of 4096"),
        ("before-start", ["fetch"], "offset -4 of an allocation"),
        ("atomic", ["count"], "atomic write of 4 bytes out of bounds"),
        ("after-free", ["fetch", "free"], "read of 4 bytes after free"),
        ("pageable", ["fetch"], "not device, pinned or managed"),
        ("dynamic", ["dynamic"], "dynamic shared memory of 252"),
        ("static", ["static"], "a shared variable of 128"),
        ("private", ["private"], "a variable of 16"),
        ("heap", ["heap"], "an allocation of 12"),
        ("misaligned", ["vector"], "read of 16 bytes is misaligned"),
        ("host-reads", ["host read"], "in device memory, by host code"),
        ("host-copies", ["memcpy"], "write of 4096 bytes in device memory, by host code"),
        ("host-reads-variable", ["host read"], "of the variable variable"),
        ("host-reads-freed", ["freed pinned"], "after free"),
        ("peer", ["fill"], "memory of device 0, without peer access from device 1"),
        ("refused-launch", ["refused"], "the launch of kernel copy was refused with hipError"),
        ("refused-allocation", ["fill"], "hipMalloc was refused"),
    ],
)
def test_memory(build, checks, case, marks, words):
    assert_only_bug_is_found(build("memory", checks), "memory", case, "memory", marks, words)


@pytest.mark.parametrize("gpu", GPUS)
@pytest.mark.parametrize(
    ("case", "marks", "words"),
    [
        ("no-barrier", ["stage", "unstage"], "shared memory"),
        ("reused-tile", ["refill", "drain"], "no barrier"),
        ("lanes", ["lane write", "lane read"], "cross-lane"),
        ("some-lanes", ["group write", "group read"], "cross-lane"),
        ("tile", ["tile write", "tile read"], "no barrier orders them"),
        ("lock-step", ["lock-step"], "volatile"),
        ("far-apart", ["near", "far"], "thread (255,0,0) of block (4095,0,0)"),
        ("same-value", ["same value"], "another block"),
        ("narrow-atomic", ["narrow atomic"], "only within its block"),
        ("atomic-and-plain", ["add", "read sum"], "atomic write"),
        ("no-entry-fence", ["locked"], "races with"),
        ("no-exit-fence", ["locked"], "another thread"),
        ("narrow-fence", ["locked"], "another block"),
        ("block-lock", ["block locked"], "another block"),
        ("last-block", ["partial", "total"], "another block"),
        ("look-back", ["prefix"], "another block"),
        ("packed-look-back", ["state read", "state write"], "volatile read"),
        ("queue", ["reset", "take"], "shared memory"),
        ("maximum", ["maximum"], "another block"),
        ("release", ["released", "acquired"], "another block"),
        ("grid-barrier", ["grid write", "grid read"], "another block"),
        ("unused-read", ["maybe unused", "replace"], "thread (64,0,0)"),
    ],
)
def test_races_in_a_kernel(build, gpu, case, marks, words):
    program = build("kernel_races", "all", f"--hit-arch={gpu}")
    assert_only_bug_is_found(program, "kernel_races", case, "race", marks, words)


@pytest.mark.parametrize(
    ("case", "marks", "words"),
    [
        ("two-streams", ["produce", "consume"], "no event or wait orders the two streams"),
        ("early-event", ["produce", "consume"], "in stream 2"),
        ("null-stream", ["produce", "copy back"], "read by a copy, in the null stream"),
        ("memset", ["produce", "memset"], "write by a memset"),
        ("many-readers", ["produce", "consume"], "two streams"),
        ("host-reads", ["produce", "host read"], "the host didn't wait"),
        ("host-writes", ["upload", "host write"], "write by the host"),
        ("callback", ["produce", "after callback"], "read by the host"),
        ("quiet-function", ["produce", "after quiet"], "read by the host"),
        ("threads", ["produce", "own results"], "read by the host"),
        ("polling", ["answer", "polled"], "read by the host"),
        ("wait-for-value", ["produce", "consume"], "two streams"),
        ("graph", ["produce", "consume"], "no edge of the graph"),
        ("free-in-use", ["free", "produce"], "hipFreeAsync of memory that is in use"),
        ("early-use", ["allocate", "produce"], "memory from hipMallocAsync"),
    ],
)
def test_races_between_streams_whichever_side_is_slow(build, case, marks, words):
    program = build("stream_races")
    headlines = set()
    for nap in ["none", "host", "stream"]:
        found = assert_only_bug_is_found(
            program, "stream_races", case, "race", marks, words, NAP=nap
        )
        headlines.add(tuple(finding.splitlines()[0] for finding in found))
    assert len(headlines) == 1


@pytest.mark.parametrize("nap", ["host", "stream"])
def test_memory_alone_finds_a_free_in_use(build, nap):
    settings = {"NAP": nap, "HIT_CPU_SANITIZE": "memory"}
    program = build("stream_races")
    assert_only_bug_is_found(program, "stream_races", "free-in-use", "memory", [], "", **settings)


@pytest.mark.parametrize(
    "flags", [("--hit-arch=gfx906", "-O0"), ("--hit-arch=gfx1030",)], ids=" ".join
)
@pytest.mark.parametrize(
    ("check", "case", "marks", "words"),
    [
        ("init", "accumulate", ["accumulate"], "goes into a result"),
        ("init", "atomic", ["count"], "an atomic update"),
        ("init", "branch", ["decide"], "decides a branch"),
        ("init", "address", ["index", "gather"], "an address"),
        ("init", "tile", ["tile", "tile sum"], "shared memory"),
        ("init", "scan", ["scan", "scanned"], "thread (20,0,0)"),
        ("init", "bit", ["bit"], "goes into a result"),
        ("init", "next-block", ["left behind"], "block (1,0,0)"),
        ("init", "padding", ["record"], "goes into a result"),
        ("init", "partly-copied", ["accumulate"], "thread (63,0,0)"),
        (
            "sync",
            "two-barriers",
            ["wait", "extra", "last"],
            "another barrier reached by thread (64,",
        ),
        ("sync", "skipped", ["skipped", "beyond"], "left out by thread (64,0,0)"),
        ("sync", "uneven", ["uneven", "after loop"], "left out by thread (64,0,0)"),
        ("sync", "in-loop", ["in loop", "rest of trip"], "left out by thread (64,0,0)"),
        ("sync", "inactive", ["inactive"], "a shuffle read an inactive lane"),
        (
            "sync",
            "mask",
            ["mask"],
            "0xffffffff, but the lanes that make this call with it are 0xffff",
        ),
    ],
)
def test_values_and_barriers(build, flags, check, case, marks, words):
    program = build("values", "all", *flags)
    if "no masks" in run(program, case).stdout:
        pytest.skip("this HIP has no _sync functions")
    assert_only_bug_is_found(program, "values", case, check, marks, words)


def test_leaks_are_summed_by_their_line(build):
    program, settings = build("memory"), {"HIT_CPU_SANITIZE": "leak"}
    words = "200 bytes of device memory are never freed, in 2 allocations"
    (finding,) = assert_only_bug_is_found(program, "memory", "leak", "leak", [], words, **settings)
    assert place(PROGRAMS / "twins.h", "allocation") in finding
    assert_only_bug_is_found(
        program, "memory", "heap-leak", "leak", ["heap leak"], "24 bytes", **settings
    )


def test_a_finding_gives_callers_thread_kernel_and_allocation(build):
    (finding,) = findings_of(run(build("memory"), "before-start"))
    assert f"{place(PROGRAMS / 'memory.hip', 'fetch')} in fetch\n      from " in finding
    assert f"{place(PROGRAMS / 'memory.hip', 'copy')} in copy\n    launched at " in finding
    assert "read by thread (0,0,0) of block (0,0,0) of kernel copy, in the null stream\n" in finding
    assert f"allocated at {PROGRAMS}{place(PROGRAMS / 'twins.h', 'allocation')} in unset" in finding


def test_each_distinct_finding_is_reported_once(build):
    done = run(build("memory"), "two-bugs")
    first, second = findings_of(done)
    assert place(PROGRAMS / "memory.hip", "first stray") in first
    assert place(PROGRAMS / "memory.hip", "second stray") in second
    assert done.returncode == 1


def test_a_run_stops_at_its_limit_of_findings(cpu_prefix, tmp_path):
    strays = "".join(f"p[{-i}] = 1;\n" for i in range(1, 30))
    main = "int main() { int* p; hipMalloc(&p, 4); k<<<1, 1>>>(p); hipDeviceSynchronize(); }"
    source = tmp_path / "a.hip"
    source.write_text(
        f"#include <hip/hip_runtime.h>\n__global__ void k(int* p) {{{strays}}}\n{main}"
    )
    run(cpu_prefix / "bin/hipcc", "--hit-sanitize=memory", source, "-o", tmp_path / "a")
    done = run(tmp_path / "a")
    assert (done.returncode, len(findings_of(done))) == (1, 20)
    assert done.stderr.endswith("stopping after 20 findings\n")


@pytest.mark.parametrize(
    ("text", "hidden_by"),
    [
        ("memory:copy", "memory:copy"),
        ("\ufeff# Not ours.\r\n\r\n  all : fetch  # inlined\r\n", "all : fetch"),
        ("race, memory:*/checked_programs/mem*", "race, memory:*/checked_programs/mem*"),
        ("memory:memory.hip", "memory:memory.hip"),
        ("race:copy\nmemory:cop\nmemory:unset\n", None),
    ],
)
def test_a_suppression_goes_by_check_and_name(build, tmp_path, text, hidden_by):
    (tmp_path / "rules").write_text(text)
    done = run(build("memory"), "before-start", HIT_CPU_SUPPRESSIONS=str(tmp_path / "rules"))
    if hidden_by:
        assert (done.returncode, done.stderr.strip()) == (0, f"hit-suppressed: {hidden_by}")
    else:
        assert (done.returncode, len(findings_of(done))) == (1, 1)


@pytest.mark.parametrize("line", ["memory", "memory:", "races:copy", ":copy"])
def test_a_wrong_suppression_fails_even_a_clean_run(build, tmp_path, line):
    (tmp_path / "rules").write_text(f"race:a\n{line}\n")
    done = run(build("memory"), "heap", "fixed", HIT_CPU_SUPPRESSIONS=str(tmp_path / "rules"))
    assert done.returncode == 1
    assert "rules:2: a suppression is CHECKS:PATTERN" in done.stderr


@pytest.mark.parametrize(
    ("case", "status", "words"),
    [
        ("misaligned", -11, ["misaligned access to a vector"]),
        ("refused-allocation", -11, ["address 0x0", "hipMalloc was refused", "HIT_CPU_MEMORY_MIB"]),
        ("refused-launch", 0, ["note: the launch of kernel copy was refused"]),
    ],
)
def test_a_fault_says_what_happened_without_checks(build, case, status, words):
    done = run(build("memory", ""), case)
    assert done.returncode == status
    assert [word for word in words if word not in done.stderr] == []
    assert run(build("memory", ""), case, "fixed").stderr == ""


READ, WRITE, BARRIER, VOTE = range(4)


def random_script(rng):
    def step():
        size = rng.choice([1, 4, 4, 8])
        action = rng.choices([READ, WRITE, BARRIER, VOTE], [12, 2, 2, 2])[0]
        thread = rng.choice([0, 1, 2, 64, 65])
        return (action, block(), thread, is_shared, rng.randrange(0, 8, size), size)

    is_shared = rng.randrange(2)
    blocks = rng.choice([[0], [0], [1], [0, 1]])

    def block():
        return rng.choice(blocks)

    return [step() for _ in range(rng.randrange(2, 12))]


def has_race(script):
    for (i, one), (j, other) in itertools.combinations(enumerate(script), 2):
        (actions, blocks, threads, (is_shared, _), offsets, sizes) = zip(one, other, strict=True)
        overlap = max(offsets) < min(map(sum, zip(offsets, sizes, strict=True)))
        if max(actions) != WRITE or not overlap:
            continue
        between = {step[0] for step in script[i:j]}
        if blocks[0] != blocks[1]:
            if not is_shared:
                return True
            continue
        has_met = VOTE in between and threads[0] // 64 == threads[1] // 64
        if threads[0] != threads[1] and BARRIER not in between and not has_met:
            return True
    return False


def test_races_are_those_of_a_plain_model_in_random_kernels(build):
    rng = random.Random(13)
    verdicts = []
    for script in (random_script(rng) for _ in range(400)):
        done = run(build("scripted", "race"), *(str(n) for step in script for n in step))
        assert (done.returncode, bool(findings_of(done))) == (has_race(script),) * 2, script
        verdicts.append(done.returncode)
    assert 80 < sum(verdicts) < 320


@pytest.mark.parametrize("gpu", GPUS)
def test_rocprims_scan_reduction_and_sort_are_clean(build, gpu):
    if not Path("/usr/include/rocprim").is_dir():
        pytest.skip("rocPRIM is not installed")
    done = run(build("../cpu_programs/primitives", "all,leak", f"--hit-arch={gpu}"))
    assert (done.returncode, done.stderr) == (0, "")
