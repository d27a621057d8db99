"""STDIN, EXPECT_STDOUT and --bless."""

import subprocess

import pytest
from test_sweeps import plan_of

COMPARED = "TEST: %t EXPECT_STDOUT %t.out"


def test_stdout_is_held_against_the_file_here_and_in_ctest(hit, tree):
    files = {
        "clean": (b"A\nB\n", "passed"),
        "windows": (b"\xef\xbb\xbfA\r\nB\r\n", "passed"),
        "unended": (b"A\nB", "passed"),
        "other": (b"A\nC\n", "failed"),
        "blank": (b"A\nB \n", "failed"),
        "longer": (b"A\nB\n\n", "failed"),
        "shorter": (b"A\n", "failed"),
        "wide": ("A\nB\n".encode("utf-16"), "failed"),
    }
    for name, (text, _) in files.items():
        tree.write(f"my data/{name}", text)
    tree.write("my data/in", "a\nb\n")
    line = 'TEST_NAMED: %t %{F} STDIN "my data/in" EXPECT_STDOUT "my data/%{F}" SWEEP F='
    tree.script("t", "echo noise >&2; tr a-z A-Z", line + ",".join([*files, "missing"]))
    tree.script("exits", "exit 3", "TEST: %t EXPECT_STDOUT /dev/null")
    tree.script("meant", "exit 3", "TEST: %t EXPECT_STDOUT /dev/null EXPECT_EXIT 3")
    tree.script("no_input", "echo PASSED", 'TEST: %t STDIN gone XFAIL all "never covers this"')
    tree.script("endless", "head -c 17000000 /dev/zero", "TEST: %t EXPECT_STDOUT /dev/null")
    outcome = hit.run(tree)
    wanted = {name: status for name, (_, status) in files.items()} | {"meant": "passed"}
    wanted |= dict.fromkeys(["missing", "exits", "no_input", "endless"], "failed")
    assert outcome.verdicts == wanted
    assert outcome.tests["other"]["reason"].endswith('other:2: expected "C", got "B"')
    assert outcome.tests["other"]["output"].endswith(" A\n-C\n+B\n")
    assert outcome.tests["shorter"]["reason"].endswith(':2: expected the end, got "B"')
    for name, word in [("missing", "--bless"), ("wide", "UTF-16"), ("endless", "16 MiB")]:
        assert word in outcome.tests[name]["reason"]

    lines = subprocess.run(["ctest"], cwd=hit.build, capture_output=True, text=True).stdout
    passed = {line.split("/")[2].split(".")[0] for line in lines.splitlines() if " Passed " in line}
    assert passed == {name for name, status in wanted.items() if status == "passed"}
    assert [
        line.split(": error: ")[1].split(" does")[0]
        for line in hit("lint", tree).stdout.splitlines()
    ] == [
        str(tree / "gone"),
        str(tree / "my data/missing"),
    ]


def test_bless_writes_only_from_a_run_that_is_otherwise_sound(hit, tree):
    kept = {
        "exits": ("echo new; exit 1", COMPARED, "failed"),
        "crashes": ("echo new; kill -SEGV $$", COMPARED, "crashed"),
        "hangs": ("echo new; sleep 60", f"{COMPARED} TIMEOUT 0.2", "timeout"),
        "skips": ("echo new; exit 127", COMPARED, "skipped"),
        "unmet": ("echo new", f"{COMPARED} EXPECT_OUTPUT other", "failed"),
        "known": ("echo new", f'{COMPARED} XFAIL all "wrong"', "xfail"),
        "input": ("echo new", f"{COMPARED} STDIN %t.out", "failed"),
    }
    for name, (script, test, _) in kept.items():
        tree.script(name, script, test)
        tree.write(f"{name}.out", "old\n")
    tree.script("linked", "echo new", COMPARED)
    tree.write("real", "old\n").chmod(0o640)
    (tree / "linked.out").symlink_to("real")
    tree.script("fresh", "echo new", "TEST: %t EXPECT_STDOUT a/b.out")
    tree.script("same", "echo new", COMPARED)
    tree.write("same.out", b"new\r\n")
    tree.script("blocked", "echo new", "TEST: %t EXPECT_STDOUT real/x")
    tree.script("shared", "echo $1", "TEST: %t %{N} SWEEP N=1,2 EXPECT_STDOUT %t.out")

    outcome = hit.run(tree, "--bless")
    verdicts = outcome.verdicts
    assert sorted(verdicts.pop(f"shared-N={n}") for n in (1, 2)) == ["failed", "passed"]
    wanted = {name: status for name, (_, _, status) in kept.items()} | {"blocked": "failed"}
    assert verdicts == wanted | dict.fromkeys(["linked", "fresh", "same"], "passed")
    assert {(tree / f"{name}.out").read_text() for name in kept} == {"old\n"}
    assert (tree / "a/b.out").read_text() == (tree / "real").read_text() == "new\n"
    assert (tree / "real").stat().st_mode & 0o777 == 0o640
    assert (tree / "same.out").read_bytes() == b"new\r\n"
    assert outcome.tests["fresh"]["reason"] == f"wrote {tree / 'a/b.out'}"
    assert "--bless" not in outcome.tests["exits"]["rerun"]

    tree.write("a/b.out", "edited\n")
    assert hit.run(tree, "-R", "fresh").verdicts == {"fresh": "failed"}


@pytest.mark.parametrize(
    "arguments", ["--from STDIN", "STDIN --fast", "STDIN 5", "STDIN a b", '"STDIN" a', "STDIN_FD"]
)
def test_an_older_test_keeps_stdin_as_an_argument(tree, arguments):
    plan = plan_of(tree, "BUILD: %t %s", f"TEST: %t {arguments} TIMEOUT 5")
    assert plan.errors == []
    assert plan.tests[0].arguments == arguments.replace('"', "").split()


def test_the_source_cannot_be_the_expected_file(tree):
    (error,) = plan_of(tree, "BUILD: %t %s", "TEST: %t EXPECT_STDOUT %s").errors
    assert "would overwrite r.cpp" in error.message
