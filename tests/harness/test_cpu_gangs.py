"""Threads that run as the lanes of a vector must do what they do in every other form."""

import signal

import pytest
from device_programs import PROGRAMS, Folder, output_of, place, run, skip_unless_machine_has
from random_kernels import random_program

GANG_SIZES = {"avx512": 16, "avx2": 8}
WAVE_SIZES = {"gfx906": 64, "gfx1030": 32}
SEEDS = {"gfx906": range(16), "gfx1030": range(100, 108)}


@pytest.fixture(scope="module")
def folder(cpu_prefix, tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("gangs"), cpu_prefix)


@pytest.fixture(scope="module", params=GANG_SIZES)
def vectors(request):
    skip_unless_machine_has(request.param)
    return request.param


def gangs_among(forms, vectors):
    return {name for name, words in forms.items() if f"gangs-of={GANG_SIZES[vectors]}" in words}


def whole_waves_among(forms, gpu="gfx906"):
    return {name for name, words in forms.items() if f"gangs-of={WAVE_SIZES[gpu]}" in words}


def random_source(folder, gpu):
    (folder.path / f"{gpu}.hip").write_text(random_program(SEEDS[gpu]))
    return f"{gpu}.hip", f"--hit-arch={gpu}", f"-I{PROGRAMS}", "-w"


def on_fibers(folder, gpu):
    lines = output_of(folder.program(*random_source(folder, gpu), "-O0")).splitlines()
    assert len({line.split()[-1] for line in lines}) > 4 * len(SEEDS[gpu])
    return lines


@pytest.mark.parametrize("gpu", SEEDS)
def test_random_kernels_give_the_same_as_gangs_and_on_fibers(folder, gpu, vectors):
    program, forms = folder.forms(*random_source(folder, gpu), f"--hit-vectors={vectors}")
    assert len(gangs_among(forms, vectors)) >= 0.75 * len(SEEDS[gpu])
    if vectors == "avx512":
        assert len(whole_waves_among(forms, gpu)) >= 0.5 * len(SEEDS[gpu])
    assert output_of(program).splitlines() == on_fibers(folder, gpu)


@pytest.mark.parametrize("gpu", SEEDS)
def test_random_kernels_give_the_same_as_coroutines_or_loops_and_on_fibers(folder, gpu):
    program, forms = folder.forms(*random_source(folder, gpu), "--hit-vectors=sse2")
    assert all(("coroutine" in words) == ("waits" in words) for words in forms.values())
    assert output_of(program).splitlines() == on_fibers(folder, gpu)


def test_math_functions_are_exact_enough_and_the_same_in_vectors(folder, vectors):
    program, forms = folder.forms(PROGRAMS / "math.hip", f"--hit-vectors={vectors}")
    assert gangs_among(forms, vectors) == set(forms)
    output = output_of(program)
    assert output == output_of(folder.program(PROGRAMS / "math.hip", "-O0"))
    errors = {name: float(error) for name, _, error in map(str.split, output.splitlines())}
    assert len(errors) == len(forms)
    assert max(errors.values()) <= 2, errors
    assert max(error for name, error in errors.items() if "builtin" in name) < 0.501, errors


@pytest.fixture(scope="module", params=["avx2", "avx512", "avx512 -DWHOLE_WAVES"])
def program(folder, request):
    vectors, *whole_waves = request.param.split()
    skip_unless_machine_has(vectors)
    program, forms = folder.forms(PROGRAMS / "gangs.hip", f"--hit-vectors={vectors}", *whole_waves)
    assert set(forms) - gangs_among(forms, vectors) == {"print"}
    if whole_waves:
        assert set(forms) - whole_waves_among(forms) == {"print", "splitRows", "countAlike"}
    return program


@pytest.mark.parametrize(
    ("case", "ending", "what", "thread"),
    [
        ("past-end", signal.SIGSEGV, "memory fault at address", 37),
        ("inactive-at-end", signal.SIGSEGV, "memory fault at address", 42),
        ("before-start", signal.SIGSEGV, "memory fault at address", 2),
        ("field", signal.SIGSEGV, "memory fault at address", 21),
        ("backward", signal.SIGSEGV, "memory fault at address", 42),
        ("wild", signal.SIGSEGV, "wild or misaligned pointer", 27),
        ("atomic", signal.SIGSEGV, "memory fault at address", 50),
        ("null", signal.SIGSEGV, "memory fault at address 0x0", 21),
        ("unused", signal.SIGSEGV, "memory fault at address", 11),
        ("misaligned", signal.SIGSEGV, "misaligned access to a vector", 19),
        ("division", signal.SIGFPE, "division by zero", 22),
    ],
)
def test_a_fault_names_its_thread_within_the_gang(program, case, ending, what, thread):
    done = run(program, case)
    assert done.returncode == -ending
    assert what in done.stderr
    assert f"block (0,0,0), thread ({thread},0,0)" in done.stderr


def test_gangs_of_one_wave_at_different_barriers_are_reported(program):
    done = run(program, "split-rows")
    assert done.returncode == -signal.SIGABRT
    assert "thread (0,0,0) waits" in done.stderr
    assert "but thread (5,1,0) waits" in done.stderr
    for mark in ("first row", "other rows"):
        assert place(PROGRAMS / "gangs.hip", mark) in done.stderr


TAKERS = [thread for thread in range(40) if thread % 3]
RESULTS = {
    "up-to-edges": [0] * 64,
    "ring": list(range(1, 33)),
    "tickets": [sum(TAKERS)]
    + [sum(t for t in TAKERS if t < thread) * (thread in TAKERS) for thread in range(40)],
    "one-place": [30, 60],
    "long-rows": [51, 63, 1051, 1063],
    "short-rows": [1003, 1015, 0],
    "alike": [70],
    "equal-vectors": [0, 0, 0, 1, 0],
    "spin-at-fence": [42] * 64,
    "spin-at-vote": [42] * 64,
    "no-barrier": [0] * 64 + [1] * 64,
}


@pytest.mark.parametrize("case", RESULTS)
def test_a_gang_gives_what_its_threads_would_in_turn(program, case):
    output = output_of(program, case, str(len(RESULTS[case])))
    assert [int(word) for word in output.split()] == RESULTS[case]


def test_each_thread_still_prints_in_one_piece(program):
    assert output_of(program, "print") == "0 0 1 -1 2 -2 "


def test_a_build_for_size_with_debug_information_has_gangs_too(folder, vectors):
    program, forms = folder.forms(PROGRAMS / "gangs.hip", f"--hit-vectors={vectors}", "-Oz", "-g")
    assert "takeTickets" in gangs_among(forms, vectors)
    assert output_of(program, "tickets", "1") == f"{sum(TAKERS)} "


def test_the_hosts_preferred_width_of_vectors_leaves_gangs_alone(folder, vectors):
    options = f"--hit-vectors={vectors}", "-mprefer-vector-width=128"
    program = folder.program(PROGRAMS / "gangs.hip", *options)
    assert output_of(program, "long-rows", "1") == f"{RESULTS['long-rows'][0]} "


def test_unknown_vectors_are_refused(folder):
    done = folder.hipcc("--hit-vectors=neon", PROGRAMS / "gangs.hip")
    assert done.returncode == 1
    assert "takes sse2, avx2 or avx512, not 'neon'" in done.stderr
