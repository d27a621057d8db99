"""The runner: when tests start, what they share, and when it plans."""

import argparse
import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from hit.commands import options
from hit.generate.jobs import Demand
from hit.run.config import RunConfig
from hit.run.launchers import Launchers
from hit.run.slots import Slots


def slow_build(tree, until):
    """A test whose build ends only once `until` is in the build folder."""
    wait = f"timeout 60 sh -c 'until test -f {until}; do sleep 0.05; done'"
    tree.source("z.cpp", f"BUILD_CMD: %t {wait} && cp /bin/echo %T/%t", "TEST_NAMED: %t z PASSED")


def test_a_test_starts_while_another_is_being_built(hit, tree):
    tree.script("a", "touch ran; echo PASSED")
    slow_build(tree, until="ran")
    assert hit.run(tree, "-j2").verdicts == {"a": "passed", "z": "passed"}


def test_a_test_waits_for_a_build_that_belongs_to_no_test(hit, tree):
    tree.script("a", "cat directed_tests/data")
    tree.source("z.cpp", "BUILD_CMD: data sleep 1 && echo PASSED > %T/data")
    assert hit.run(tree, "-j2").verdicts == {"a": "passed"}


def test_a_timeout_beside_builds_is_tried_again_after_them(hit, tree):
    script = "test -f directed_tests/z && echo PASSED && exit; sleep 0.5; touch ran; sleep 60"
    tree.script("a", script, "TEST: %t TIMEOUT 2")
    slow_build(tree, until="ran")
    outcome = hit.run(tree, "-j2")
    assert outcome.verdicts == {"a": "flaky", "z": "passed"}
    assert "while builds were running" in outcome.tests["a"]["reason"]


def test_an_exclusive_test_on_the_cpu_waits_for_the_builds(hit, tree):
    tree.script("a", "test -f directed_tests/z && echo PASSED", "TEST: %t EXCLUSIVE")
    tree.script("b", "sleep 0.3; touch ran; echo PASSED")
    slow_build(tree, until="ran")
    assert set(hit.run(tree, "-j2").verdicts.values()) == {"passed"}


def test_the_longest_start_first(hit, tree):
    tree.script("a", 'sleep "$1"; echo PASSED', *(f"TEST: %t {s}" for s in (0, 0.5, 1.5)))
    orders = []
    for _ in range(2):
        tests = hit.run(tree, "-j1").tests
        orders.append(sorted(tests, key=lambda name, tests=tests: tests[name]["started"]))
    assert orders == [["a0", "a0.5", "a1.5"], ["a1.5", "a0.5", "a0"]]


def test_a_launcher_keeps_nothing_of_one_test_for_the_next(hit, tree):
    script = 'echo "$K|$HOME|$LD_LIBRARY_PATH|$(ls /proc/$PPID/fd | wc -l)"; echo PASSED'
    tree.script("a", script, "TEST: %t 1", "TEST: %t 2 ENV K=v HOME=/other", "TEST: %t 3")
    first, second, third = (test["output"] for test in hit.run(tree, "-j1").tests.values())
    assert first.rpartition("|")[0] == third.rpartition("|")[0] and second.startswith("v|/other|")
    # The launcher may not yet have closed the two ends that it has passed on.
    assert int(third.split("|")[3].split()[0]) <= int(first.split("|")[3].split()[0]) + 2


def test_a_test_that_kills_its_launcher_fails_alone(hit, tree):
    tree.script(
        "a", 'test "$1" != 2 || kill -KILL $PPID; echo PASSED', *(f"TEST: %t {n}" for n in "123")
    )
    outcome = hit.run(tree, "-j1")
    assert outcome.verdicts == {"a1": "passed", "a2": "failed", "a3": "passed"}
    assert outcome.tests["a2"]["reason"] == "no verdict: its launcher was killed"


def test_a_warning_of_the_loader_is_no_answer(hit, tree):
    tree.script("a", "echo PASSED")
    hit.run(tree)
    real = hit.build / ".hit/tools/bin/hit-launch"
    tree.write("bin/hit-launch", f'#!/bin/sh\necho warning >&2; exec {real} "$@"').chmod(0o755)
    with Launchers(tree.root, hit.build) as launchers:
        launchers.start("a", ["--", "directed_tests/a"])
        assert [answer.status for _, answer in launchers.answers()] == ["passed"]


def test_a_case_never_takes_the_name_of_another_test(hit, tree):
    tree.script("a", "echo hit-case: b; sleep 0.2; echo PASSED", "TEST_CASES: %t")
    tree.script("c", "exit 1", "TEST_NAMED: %t a/b")
    outcome = hit.run(tree)
    assert outcome.status == 2 and "two tests are named directed_tests/a/b.tst" in outcome.stderr


def test_an_unbuilt_program_fails_for_the_cases_that_its_text_hides(hit, tree):
    body = 'TEST_CASE("plain") {}\nTEMPLATE_TEST_CASE("typed", "", int) {}'
    tree.source("a.cpp", "BUILD_CMD: %t false %S/%s -o %T/%t", "TEST_CASES: %t", body=body)
    tree.script("int", "echo PASSED")
    assert hit.run(tree, "-R", "int").verdicts == {"a": "build-failed", "int": "passed"}


def planned_at(build):
    return (build / ".hit/agenda.pickle").stat().st_mtime_ns


def test_a_run_plans_again_only_after_a_change(hit, tree):
    source = tree.script("a", 'test "$1" = 1 && echo PASSED', "TEST_NAMED: %t a 1")
    hit.run(tree)
    before = planned_at(hit.build)
    assert hit.run(tree, "-v").verdicts == {"a": "passed"} and planned_at(hit.build) == before

    status = source.stat()
    source.write_text(source.read_text().replace("a 1", "a 2"))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert hit.run(tree).verdicts == {"a": "failed"}
    tree.script("sub/b", "echo PASSED")
    assert hit.run(tree).verdicts == {"a": "failed", "sub/b": "passed"}
    source.unlink()
    assert hit.run(tree).verdicts == {"sub/b": "passed"}
    next(hit.build.glob(".hit/steps/*.step")).unlink()
    assert hit.run(tree).verdicts == {"sub/b": "passed"}
    (hit.build / ".hit/agenda.pickle").write_bytes(b"\x80\x04cut short")
    assert hit.run(tree).verdicts == {"sub/b": "passed"}


def test_another_copy_of_hit_makes_its_own_plan(hit, tree):
    tree.script("a", "echo PASSED")
    hit.run(tree)
    before, copy = planned_at(hit.build), hit.folder / "copy"
    for name in ("bin", "hit"):
        shutil.copytree(ROOT / name, copy / name)
    for name in ("cmake", "cpu", "launcher", "precompile", "tests"):
        (copy / name).symlink_to(ROOT / name)
    hit.program = (sys.executable, str(copy / "bin/hit"))
    assert hit.run(tree).verdicts == {"a": "passed"} and planned_at(hit.build) != before


def test_a_stored_plan_repeats_its_warnings_and_keeps_no_secret(hit, tree):
    tree.script("a", "echo PASSED", "TEST: %t > out")
    first, second = (hit.run(tree, env={"TOKEN": "s3cret"}).stderr for _ in range(2))
    assert "warning" in second and first.endswith(second)
    assert b"s3cret" not in (hit.build / ".hit/agenda.pickle").read_bytes()


def test_make_check_takes_the_plan_of_the_configure(hit, tree):
    tree.script("tests/a", "echo PASSED")
    project = f"""
        cmake_minimum_required(VERSION 3.25)
        project(mine NONE)
        include("{ROOT}/cmake/HIT.cmake")
        hit_add_directory_recursive(tests x)
    """
    tree.write("CMakeLists.txt", project)
    subprocess.run(["cmake", "-S", tree, "-B", hit.build, "-DHIT_PLATFORM=cpu"], check=True)
    before = planned_at(hit.build)
    subprocess.run(["cmake", "--build", hit.build, "--target", "check"], check=True)
    assert planned_at(hit.build) == before


_TEXTS = st.text("-= '\"a$\\\n", min_size=1, max_size=6).filter(lambda text: text != "--")


@given(
    st.builds(
        RunConfig,
        platform=st.just("cpu"),
        include=st.sampled_from([None, "", "-x", "a b"]),
        labels=st.lists(_TEXTS, max_size=2).map(tuple),
        devices=st.lists(st.integers(0, 9), max_size=2).map(tuple),
        timeout=st.sampled_from([0, 0.1234567, 1e22, 300.0]),
        launcher=st.lists(_TEXTS, max_size=2).map(tuple),
        sbatch_options=st.lists(_TEXTS, max_size=2).map(tuple),
        retries=st.integers(0, 2),
        fail_fast=st.booleans(),
    )
)
def test_a_configuration_survives_being_spelled_out(config):
    parser = argparse.ArgumentParser()
    options.add_running(parser)
    assert RunConfig.of(parser.parse_args(config.option_words())) == config


_DEMANDS = st.builds(Demand, st.integers(0, 2), st.booleans(), st.booleans())


@given(st.lists(_DEMANDS, max_size=12), st.integers(1, 3), st.integers(1, 3), st.randoms())
def test_slots_start_every_job_and_never_overfill_a_device(demands, cores, per_device, random):
    slots = Slots(cores, [3, 5], per_device)
    for number, demand in enumerate(demands):
        slots.add(number, demand, (number,))
    running, finished = [], []
    while running := running + list(slots.starts(is_building=False)):
        assert sum(not lease.devices for _, lease in running) <= cores
        for device in (3, 5):
            users = [demands[number] for number, lease in running if device in lease.devices]
            assert len(users) <= (1 if any(user.is_whole for user in users) else per_device)
        number, lease = running.pop(random.randrange(len(running)))
        assert len(lease.devices) == demands[number].devices
        slots.release(lease)
        finished.append(number)
    assert sorted(finished) == list(range(len(demands)))


@pytest.mark.parametrize("option", ["--slurm=2", "--build-only"])
def test_debug_is_refused_where_nothing_runs(hit, tree, option):
    tree.script("a", "echo PASSED")
    outcome = hit.run(tree, "--debug", option)
    assert outcome.status == 2 and "don't go together" in outcome.stderr
