"""`hit run` in the daily loop: selecting, showing, repeating and excusing."""

import json
import os
import pty
import subprocess

import pytest

FAILS_ONCE = "test -f seen && echo PASSED; touch seen"


@pytest.fixture
def mixed(tree):
    tree.script("good", "echo fine; echo PASSED", "TEST: %t LABELS quick")
    tree.script("bad", "test -f mended && echo PASSED || { echo the evidence; exit 1; }")
    return tree


@pytest.mark.parametrize(
    ("options", "names"),
    [(["-R", "go+d"], ["good"]), (["-E", "good"], ["bad"]), (["-L", "quick"], ["good"])],
)
def test_filters(hit, mixed, options, names):
    assert list(hit.run(mixed, *options).verdicts) == names


@pytest.mark.parametrize(
    "options",
    [
        ["-R", "nothing"],
        ["-R", "("],
        ["-j", "0"],
        ["--timeout", "nan"],
        ["--shard", "3/2"],
        ["--json", "/"],
        ["--no-build"],
        ["-R", "a{99999999999999999999}"],
        ["-B", "a;b"],
        ["--launcher", "no_such_program"],
    ],
)
def test_wrong_usage_exits_2(hit, mixed, options):
    assert hit.run(mixed, *options).status == 2


def test_the_summary_shows_output_place_and_a_command_that_reruns(hit, mixed):
    outcome = hit.run(mixed)
    assert (outcome.report["schema"], outcome.report["platform"]) == (1, "cpu")
    assert "the evidence" in outcome.stdout and "fine" not in outcome.stdout
    assert f"{mixed / 'bad.cpp'}:3:4" in outcome.stdout
    assert "\x1b" not in outcome.stdout and "\r" not in outcome.stdout
    rerun = outcome.tests["bad"]["rerun"]
    assert rerun in outcome.stdout
    again = subprocess.run(rerun, shell=True, capture_output=True, text=True)
    assert "hit: 1 failed on cpu" in again.stdout
    assert "fine" in hit.run(mixed, "-v").stdout


def test_a_run_whose_reader_leaves_keeps_its_results(hit, tree):
    tree.script("a", "until test -f gone; do sleep 0.05; done; echo PASSED")
    with subprocess.Popen([*hit.program, *hit.run_arguments(tree)], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        (hit.build / "gone").touch()
    assert run.returncode == 141
    assert '"passed"' in hit.json.read_text()


def test_a_half_configured_folder_mends_itself(hit, mixed):
    hit.run(mixed, "--build-only", env={"CMAKE_GENERATOR": "Ninja"})
    (hit.build / "build.ninja").unlink()
    assert hit.run(mixed, "-R", "good").status == 0


def test_a_faulty_line_that_a_filter_misses_is_still_shown(hit, mixed):
    mixed.script("typo", "echo PASSED", "TSET: %t LABELS quick")
    assert "unknown directive 'TSET'" in hit.run(mixed, "-L", "quick").stderr


def test_line_breaks_in_arguments_reach_the_test(hit, tree):
    tree.script("a", 'printf "<%s>" "$@"')
    words = ["\n${x}", 'a\r\n"@x@;\\']
    assert hit.run(tree, "--", *words).tests["a"]["output"] == "<{}><{}>".format(*words)


@pytest.mark.parametrize(
    ("options", "is_built"),
    [
        (["-R", r"^directed_tests/good\.tst$"], False),
        (["-E", "/cases/"], False),
        (["-R", "good"], True),
        (["-R", "^directed_tests/cases/x"], True),
        (["-R", "^directed_tests/good|x"], True),
        (["-R", "^directed_tests/g?cases"], True),
        (["-E", "/$"], True),
    ],
)
def test_unknown_cases_are_built_only_if_one_may_be_selected(hit, mixed, options, is_built):
    body = "TEMPLATE_TEST_CASE()"
    mixed.source("cases.cc", "BUILD_CMD: %t touch made # %S/%s", "TEST_CASES: %t", body=body)
    hit.run(mixed, "--build-only", *options)
    assert (hit.build / "made").exists() == is_built


def test_a_terminal_gets_progress_and_colour(hit, mixed):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([*hit.program, *hit.run_arguments(mixed)], stdout=theirs, env=environment)
    shown = os.read(ours, 1 << 16)
    assert b"\r\x1b[Ktesting [" in shown and b"\x1b[32m" in shown


def test_nothing_is_written_into_the_tree_by_default(hit, mixed):
    before = set(mixed.root.rglob("*"))
    assert hit("run", mixed, "--platform", "cpu", "-R", "good").status == 0
    assert set(mixed.root.rglob("*")) == before
    assert hit("run", mixed, "--platform", "cpu", "-B", mixed).status == 2


def test_rerun_failed_runs_them_until_they_pass(hit, mixed):
    assert hit.run(mixed, "--rerun-failed").status == 2
    hit.run(mixed)
    hit.run(mixed, "-R", "good")
    (hit.build / "mended").touch()
    assert hit.run(mixed, "--rerun-failed").verdicts == {"bad": "passed"}
    assert "nothing to run again" in hit.run(mixed, "--rerun-failed").stdout


def test_a_pass_on_a_retry_is_flaky(hit, mixed):
    mixed.script("once", FAILS_ONCE)
    outcome = hit.run(mixed, "--retries", "2")
    assert outcome.verdicts == {"bad": "failed", "good": "passed", "once": "flaky"}
    assert [test["attempts"] for test in outcome.tests.values()] == [3, 1, 2]


def test_repeat_fails_a_test_that_fails_once(hit, tree):
    tree.script("second", "echo >> count; test $(wc -l < count) != 2 && echo PASSED")
    tree.script("steady", "echo PASSED")
    outcome = hit.run(tree, "--repeat", "3")
    assert outcome.verdicts == {"second": "failed", "steady": "passed"}
    assert outcome.tests["steady"]["attempts"] == 3


def test_fail_fast_stops_at_a_failure_but_not_at_a_flake(hit, tree):
    tree.script("a", FAILS_ONCE)
    tree.script("b", "sleep 1; exit 1")
    tree.script("c", "sleep 60")
    outcome = hit.run(tree, "--fail-fast", "--retries", "1", "-j1")
    assert (outcome.status, outcome.verdicts) == (1, {"a": "flaky", "b": "failed"})
    assert outcome.report["not_run"] == ["directed_tests/c.tst"]


def test_a_launcher_wraps_each_test(hit, tree):
    tree.script("a", 'echo "$WORD"')
    assert hit.run(tree, "--launcher", "env 'WORD=it PASSED'").verdicts == {"a": "passed"}
    assert hit.run(tree, "--launcher", "env no-such-tool").verdicts == {"a": "failed"}


def test_debug_opens_the_test_in_gdb_with_its_arguments_environment_and_folder(hit, tree):
    body = """
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(int n, char** v) { printf("%s|%s|%s\\n", v[1], getenv("K"), getcwd(0, 0)); }
    """
    build = "BUILD_CMD: %t %cc %S/%s -o %T/%t"
    tree.source("a.c", build, 'TEST: %t "x y" ENV K=v', "TEST: %t other", body=body)
    assert hit.run(tree, "--debug").status == 2
    outcome = hit.run(tree, "--debug", "-R", "xy", env={"HIT_DEBUGGER": "gdb -batch -ex run"})
    assert f"x y|v|{hit.build}\n" in outcome.stdout


def test_shards_lose_and_double_nothing_and_build_only_their_share(hit, tree):
    for name in "abcde":
        tree.script(name, "echo PASSED")
    shares = [hit("list", tree, "--shard", f"{number}/7").names for number in range(1, 8)]
    assert sorted(name for share in shares for name in share) == list("abcde")
    assert hit.run(tree, "--shard", "1/7").status == 0
    outcome = hit.run(tree, "--shard", "2/2")
    assert list(outcome.verdicts) == ["c", "d", "e"]
    assert not (hit.build / "directed_tests/a").exists()


def test_a_written_list_of_known_failures_makes_a_tree_green(hit, mixed):
    mixed.script("hangs", "sleep 60", "TEST_NAMED: %t hangs[*] TIMEOUT 0.2")
    mixed.source("loose.cpp", "BUILD_CMD: %t false")
    hit.run(mixed)
    results, known = hit.json.rename(hit.folder / "first.json"), hit.folder / "known.txt"
    known.write_text("# mine\nxfail nvidia */good.tst elsewhere")
    for _ in range(2):
        assert hit("known", results, "-o", known).status == 0
    assert known.read_text().startswith("# mine\n") and known.read_text().count("\n") == 5
    outcome = hit.run(mixed, "--known-failures", known)
    assert outcome.status == 0
    assert list(outcome.verdicts.values()) == ["xfail", "passed", "skipped", "xfail"]

    (hit.build / "mended").touch()
    outcome = hit.run(mixed, "--known-failures", known)
    assert (outcome.status, outcome.verdicts["bad"]) == (1, "xpass")


@pytest.mark.parametrize(
    "text",
    [
        "# hit known failures, format 1\nxfail cpu directed_tests/bad.tst a bug\n",
        '\ufeff\r\n  XFAIL\tnvidia, CPU  "*/b?d.tst"  it\'s a "bug\r\n',
        json.dumps({"Info": [], "DisabledTests": ["bad", "=== a remark ==="]}),
    ],
)
def test_lists_of_known_failures_are_read_as_typed(hit, mixed, text):
    known = mixed.write("known", text.encode())
    assert hit.run(mixed, "--known-failures", known).verdicts == {"bad": "xfail", "good": "passed"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nxfail cpuu a b", "known:2:7: unknown platform 'cpuu'"),
        ("xfail cpu a", "known:1:1: this line lacks a field"),
        ("# hit known failures, format 2", "newer"),
        ('{"DisabledTests": [\n#if X\n]}', "known:2:1"),
    ],
)
def test_a_bad_list_of_known_failures_is_explained(hit, mixed, text, message):
    outcome = hit.run(mixed, "--known-failures", mixed.write("known", text))
    assert outcome.status == 2 and message in outcome.stderr
