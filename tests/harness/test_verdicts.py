"""The launcher's verdicts, which `hit run` and plain CTest must agree on."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import Hit, Tree

FLOOD = "head -c 100000000 /dev/zero | tr '\\0' x"
GOOGLETEST_FAILS = "echo '[  PASSED  ] 1 test.'; echo '[  FAILED  ] A.b'"
TREES_CHECK = r"printf '\033[31merror: wrong sum\nerror: TEST FAILED\n\033[0m'"
CASES = {
    "plain": ("echo PASSED", "", "passed"),
    "coloured": (r"printf 'done\033[32mPASSED!\033[0m'", "", "passed"),
    "split_by_colour": (r"printf 'PAS\033[1mSED'", "", "passed"),
    "binary_noise": (r"printf '\377\0\376 PASSED\n'", "", "passed"),
    "in_a_flood": (f"{FLOOD}; printf ' PASSED '; {FLOOD}", "", "passed"),
    "across_pieces": ("printf '%65533s' ''; echo PASSED", "", "passed"),
    "cut_short_by_a_piece": ("printf '%65530s' ''; echo PASSEDX", "", "failed"),
    "then_exit_1": ("echo PASSED; exit 1", "", "failed"),
    "silent": ("true", "", "failed"),
    "bypassed": (r"echo BYPASSED; printf 'BY\033[32mPASSED'", "", "failed"),
    "not_passed": (r"echo NOT PASSED; printf 'not \033[31m PASSED'", "", "failed"),
    "loader": ("echo 'x: error while loading shared libraries: y'; exit 127", "", "failed"),
    "lost_command": ("no_such_program", "", "failed"),
    "lost_by_env": ("env no_such_program", "", "failed"),
    "lost_by_bash": ("bash -c ./no_such_program", "", "failed"),
    "lost_by_timeout": ("timeout 9 no_such_program", "", "failed"),
    "lacks_a_file": ("echo '/dev/x: No such file or directory'; exit 127", "", "skipped"),
    "sanitizer": ("echo 'a.cpp:1:2: runtime error: overflow'; echo PASSED", "", "failed"),
    "segv": ("echo PASSED; kill -SEGV $$", "", "crashed"),
    "skips": ("echo no peer here; exit 127", "", "skipped"),
    "hangs": ("echo before; echo PASSED; sleep 60", "TIMEOUT 0.5", "timeout"),
    "floods_for_ever": ("yes", "TIMEOUT 0.5", "timeout"),
    "needs_two": ("echo PASSED", "GPUS 2", "skipped"),
    "exit_3": ("exit 3", "EXPECT_EXIT 3", "passed"),
    "exit_not_3": ("echo PASSED", "EXPECT_EXIT 3", "failed"),
    "environment": (
        'test "$A" = "b c" && test -x "$HIP_PATH/bin/hipcc"',
        'ENV "A=b c" EXPECT_EXIT 0',
        "passed",
    ),
    "in_order": ("echo n=12 ok; echo PASSED", r'EXPECT_OUTPUT "n=\d+" ok "^PASS"', "passed"),
    "out_of_order": ("echo ok n=12; echo PASSED", r'EXPECT_OUTPUT "n=\d+" ok', "failed"),
    "braces": ("echo 'dim3{1, 2} PASSED'", 'EXPECT_OUTPUT "dim3{1, 2}"', "passed"),
    "utf8": ("echo 5 µs PASSED", 'EXPECT_OUTPUT "5 [µm]s"', "passed"),
    "half_a_letter": ("echo xà PASSED", 'EXPECT_OUTPUT "x[é]"', "failed"),
    "long_lines": (
        "for i in 1 2 3 4; do seq -s ' ' 30000; done; echo 5 ms PASSED",
        'EXPECT_OUTPUT ".* ms" TIMEOUT 20',
        "passed",
    ),
    "floods_a_pattern": ("yes", 'EXPECT_OUTPUT "y.*z" TIMEOUT 0.5', "timeout"),
    "googletest": ("echo '[  PASSED  ] 10 tests.'", "", "passed"),
    "googletest_none": (r"printf '\033[32m[  PASSED  ] \033[m0 tests.\n'", "", "failed"),
    "googletest_skips": ("echo '[  PASSED  ] 0 tests.'; echo '[  SKIPPED ] A.b'", "", "skipped"),
    "googletest_dropped": (GOOGLETEST_FAILS, "", "failed"),
    "googletest_by_status": (GOOGLETEST_FAILS, "EXPECT_EXIT 0", "failed"),
    "googletest_then_skip": (f"{GOOGLETEST_FAILS}; exit 127", "", "failed"),
    "googletest_must_fail": (f"{GOOGLETEST_FAILS}; exit 1", "EXPECT_EXIT 1", "passed"),
    "trees_check": (f"{TREES_CHECK}; echo PASSED", "", "failed"),
    "trees_check_aborts": (f"{TREES_CHECK}; kill -ABRT $$", "", "failed"),
    "trees_check_allowed": (f"{TREES_CHECK}; echo PASSED", "ENV HIT_CHECKS_MAY_FAIL=1", "passed"),
    "check_then_hang": (f"{TREES_CHECK}; sleep 60", 'TIMEOUT 1 XFAIL all "a bug"', "failed"),
    "known": ("exit 1", 'XFAIL cpu "a bug"', "xfail"),
    "known_elsewhere": ("exit 1", 'XFAIL nvidia "a bug"', "failed"),
    "known_but_passes": ("echo PASSED", 'XFAIL all "a bug"', "xpass"),
    "known_but_hangs": ("sleep 60", 'TIMEOUT 0.2 XFAIL all "a bug"', "timeout"),
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    hit = Hit(tmp_path_factory.mktemp("verdicts"))
    tree = Tree(hit.folder / "suite")
    for name, (script, sections, _) in CASES.items():
        tree.script(name, script, f"TEST: %t {sections}")
    return hit, hit.run(tree)


@pytest.mark.parametrize("name", CASES)
def test_verdict(judged, name):
    assert judged[1].verdicts[name] == CASES[name][2]


def test_reasons_and_output_are_kept(judged):
    outcome = judged[1]
    assert outcome.status == 1
    assert "SIGSEGV" in outcome.tests["segv"]["reason"]
    assert outcome.tests["trees_check"]["reason"] == "exit status 0, after: error: wrong sum"
    assert outcome.tests["skips"]["reason"] == "no peer here"
    assert outcome.tests["hangs"]["output"].startswith("before\n")
    assert len(outcome.tests["in_a_flood"]["output"]) < 600_000


def test_plain_ctest_agrees(judged):
    done = subprocess.run(["ctest", "-V", "-j2"], cwd=judged[0].build, capture_output=True)
    text = done.stdout.decode(errors="replace")
    names = dict(re.findall(r"Start +(\d+): directed_tests/(\w+)\.tst", text))
    verdicts = {names[n]: each for n, each in re.findall(r"^(\d+): hit: ([a-z-]+)", text, re.M)}
    assert verdicts == judged[1].verdicts
    failed = set(re.findall(r"/(\w+)\.tst \(Failed\)", text))
    assert failed == {n for n, v in verdicts.items() if v not in ("passed", "skipped", "xfail")}


def test_arguments_reach_the_test_as_typed(hit, tree):
    arguments = r""""x y" x;y [x $x ${y} $<1:z> ]] "" it's \"q\" a\b %size "GPUS" %T"""
    tree.script(
        "a", 'printf \'<%s>\' "$@" "$PWD"; echo; echo PASSED', f"TEST_NAMED: %t a {arguments}"
    )
    output = hit.run(tree, "--", "-R", "z z").tests["a"]["output"]
    assert output == (
        '<x y><x;y><[x><$x><${y}><$<1:z>><]]><><it\'s><"q"><a\\b><%size><GPUS><directed_tests>'
        f"<-R><z z><{hit.build}>\nPASSED\n"
    )


ESCAPING = """
    setsid sh -c 'trap "" TERM INT; echo $$ >> pids; exec sleep 300' &
    sh -c 'echo $$ >> pids; exec sleep 300' &
    echo $$ >> pids
    until [ $(wc -l < pids) = 3 ]; do sleep 0.05; done
"""


def survivors(build):
    return [pid for pid in (build / "pids").read_text().split() if Path("/proc", pid).exists()]


@pytest.mark.parametrize(
    ("ending", "verdict"), [("sleep 300", "timeout"), ("echo PASSED", "passed")]
)
def test_no_process_outlives_a_test(hit, tree, ending, verdict):
    tree.script("a", ESCAPING + ending)
    assert hit.run(tree, "--timeout", "3").verdicts == {"a": verdict}
    assert survivors(hit.build) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_cleans_up_and_keeps_its_results(hit, tree, stop):
    tree.script("a", "echo PASSED")
    tree.script("b", ESCAPING + "touch ready; sleep 300")
    command = [*hit.program, *hit.run_arguments(tree, "-j1")]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        while not (hit.build / "ready").exists():
            assert run.poll() is None
            time.sleep(0.05)
        for _ in range(3):  # make, Ninja and timeout each pass it on.
            os.killpg(run.pid, stop)
            time.sleep(0.001)
        assert "1 passed, 1 not run" in run.communicate()[0]
    assert run.returncode in (130, -stop)  # The last may come while Python exits.
    assert survivors(hit.build) == []
    assert '"directed_tests/a.tst"' in hit.json.read_text()
