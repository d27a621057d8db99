"""hit.toml, and the options that go with it."""

import re
import shlex
import subprocess
import sys

import pytest
from conftest import ROOT

from hit.run.config import OPTIONS, RunConfig
from hit.settings.document import SettingsError
from hit.settings.tables import Settings

EXITS_WITH_N = '#include "n.h"\nint main(void) { return N + M; }\n'


def c_program(tree, name="t", expects=0, flags=""):
    """The host's compiler is far quicker than hipcc."""
    build = f"BUILD_CMD: %t %cc {flags} %S/%s -o %T/%t"
    tree.source(f"{name}.c", build, f"TEST: %t EXPECT_EXIT {expects}", body=EXITS_WITH_N)


def exit_status(outcome, name="t"):
    reason = outcome.tests[name]["reason"]
    return int(reason.removeprefix("exit status ")) if reason else 0


def test_the_build_follows_the_file_its_profile_and_the_command_line(hit, tree):
    tree.write("one/n.h", "#define M 10\n")
    tree.write("two/n.h", "#define M 20\n")
    c_program(tree, "tests/t")
    file = "[build]\ninclude = ['one']\ndefine = ['N=1']\n[profile.p]\ndefine = {N = 2}\n"
    tree.write("hit.toml", file)
    tests = tree / "tests"
    assert exit_status(hit.run(tests)) == 11
    assert exit_status(hit.run(tests, "--profile", "p")) == 12
    assert exit_status(hit.run(tests, "--profile", "p", "-DN=3", "-I", "suite/two")) == 23
    tree.write("hit.toml", file.replace("N=1", "N=4"))
    assert exit_status(hit.run(tests)) == 14
    tree.write("tests/hit.toml", "[build]\ninclude = '../two'\ndefine = 'N=5'\n")
    assert exit_status(hit.run(tests)) == 25
    assert exit_status(hit.run(tree), "tests/t") == 25
    (tests / "hit.toml").unlink()
    assert exit_status(hit.run(tests)) == 14
    c_program(tree, "tests/t", flags="-Werror -DN=6")
    assert exit_status(hit.run(tests)) == 16


def test_the_run_follows_the_file_and_so_does_its_rerun(hit, tree):
    tree.script("tests/bad", 'echo "$BY"; exit 1')
    tree.script("tests/other", "exit 1")
    tree.write("by.sh", '#!/bin/sh\nBY=launcher exec "$@"\n').chmod(0o755)
    tree.write(
        "hit.toml",
        """
        [run]
        exclude = "other"
        retries = 1
        launcher = "./by.sh"
        junit = "out/junit.xml"
        sbatch-option = ["--partition=gpu"]
        [profile.more.run]
        retries = 2
        """,
    )
    for words, attempts in [([], 2), (["--profile=more"], 3), (["--retries=0"], 1)]:
        outcome = hit.run(tree / "tests", *words)
        assert {name: test["attempts"] for name, test in outcome.tests.items()} == {"bad": attempts}
    (tree / "out/junit.xml").unlink()
    words = shlex.split(outcome.tests["bad"]["rerun"])
    again = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    assert "\nlauncher\n" in again.stdout
    assert "retry" not in again.stdout
    assert not (tree / "out/junit.xml").exists()
    assert hit("list", tree / "tests").names == ["bad"]
    assert hit("list", tree / "tests", "--no-defaults").names == ["bad", "other"]


def test_the_environment_is_between_the_file_and_a_profile(hit, tree):
    tests = [f"TEST_NAMED: %t not_{p} EXCLUDE_HIP_PLATFORM {p}" for p in ("cpu", "nvidia")]
    tree.script("t", "", *tests)
    tree.write("hit.toml", "[run]\nplatform = 'nvidia'\n[profile.p]\nplatform = 'nvidia'")
    on_cpu = {"HIT_PLATFORM": "cpu"}
    assert hit("list", tree).names == ["not_cpu"]
    assert hit("list", tree, env=on_cpu).names == ["not_nvidia"]
    assert hit("list", tree, "--profile", "p", env=on_cpu).names == ["not_cpu"]


def test_what_cannot_take_effect_is_said(hit, tree):
    tree.script("sub/t", "echo PASSED")
    assert "there is no hit.toml" in hit("list", tree, "--profile", "ci").stderr
    tree.write("sub/hit.toml", "[run]\ntimeout = 5\n[profile.ci]\n")
    assert "hit.toml:2:1: warning: its options for the run" in hit("list", tree).stderr
    assert hit("list", tree / "sub").stderr == ""
    assert "did you mean 'ci'" in hit("list", tree / "sub", "--profile", "cii").stderr


def test_every_command_stops_at_a_fault(hit, tree):
    tree.script("t", "echo PASSED")
    tree.write("hit.toml", "[run]\n\ntimeot = 5\n")
    for outcome in (hit.run(tree), hit("list", tree)):
        assert outcome.status == 2
        assert (
            "hit.toml:3:1: unknown key 'timeot' (hint: did you mean 'timeout'?)" in outcome.stderr
        )
    for path in (tree, tree / "hit.toml"):
        outcome = hit("lint", path)
        assert (outcome.status, outcome.stdout.count("hit.toml:3:1: error: ")) == (1, 1)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[build]\nstd = 17\n[biuld]\n", 3, "did you mean 'build'"),
        ("# std = 1\nstd = 17\n", 2, "put it under [build]"),
        ("[run]\ntimeout = 1\n[build]\ntimeout = 1\n", 4, "it belongs in [run]"),
        ("[build]\nstd = 'c++71'\n", 2, "not a C++ standard"),
        ("[build]\ndefine = [\n'a b',\n]\n", 2, "not NAME or NAME=VALUE"),
        ("[build]\n\ninclude = ['nowhere']\n", 3, "no such folder"),
        ("[run]\njobs = 1\n[profile.a]\njobs = 2\n[profile.b]\njobs = 0\n", 6, "above 0"),
        ("\nrun = { jobs = 1, verbose = 'yes' }\n", 2, "neither true nor false"),
        ("\n\nrun.platform = 'intel'\n", 3, "none of auto"),
        ("[run]\nj = 1\njobs = 2\n", 3, "sets this already"),
        ("[run]\ntimeout = true\n", 2, "neither text nor a number"),
        ("[run]\nbless = true\n", 2, "any output"),
        ("[run]\nprofile = 'x'\n", 2, "no [profile.x]"),
        ("[profile]\nretries = 1\n", 2, "write [profile.NAME]"),
        ("[build]\nstd = \u201cc++17\u201d\n", 2, "U+201C"),
        ("[build]\noptions = '-O2\xa0-g'\n", 2, "no-break space"),
        ("[[run]]\n", 1, "must be a table"),
        ("[build]\nstd = c++17\n", 2, "not TOML"),
        ("[build]\ninclude = [\n", 2, "not TOML"),
        ("a = " + "[" * 5000, 1, "not TOML"),
        ("[run]".encode("utf-16"), 1, "UTF-16"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_fault_has_its_line(tree, text, line, message):
    with pytest.raises(SettingsError) as raised:
        Settings(tree.write("hit.toml", text)).build("")
    (diagnostic,) = raised.value.diagnostics
    assert diagnostic.place.line == line
    assert message in str(diagnostic)


def test_a_file_from_windows_is_read_and_paths_start_beside_it(tree):
    tree.write("libx.a", "")
    text = b"\xef\xbb\xbf# caf\xe9\r\n[build]\r\noptions = '-O2 -Ia -L b libx.a -x hip'\r\n"
    options = Settings(tree.write("hit.toml", text)).build("").options
    assert options == (
        "-O2",
        f"-I{tree / 'a'}",
        "-L",
        str(tree / "b"),
        str(tree / "libx.a"),
        "-x",
        "hip",
    )


def test_every_option_has_a_key(tree):
    names = OPTIONS.keys() - {"no_defaults", "profile"}
    lines = [f"{OPTIONS[name].flags[-1].lstrip('-')} = false" for name in names]
    settings = Settings(tree.write("hit.toml", "\n".join(["[profile.p.run]", *lines])))
    assert settings.run("p", names) == {name: getattr(RunConfig, name) for name in names}


def test_the_manuals_example_is_sound(tree):
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)[1]
    (tree / "include").mkdir()
    assert Settings(tree.write("hit.toml", example)).build("checked").options == ("-O1", "-g")


def test_a_cmake_project_and_plain_ctest_follow_the_file(hit, tree):
    def run(*command):
        return subprocess.run(command, capture_output=True, text=True, cwd=hit.folder)

    def ctest():
        return run("ctest", "--test-dir", "build", "--output-on-failure").stdout

    def build(target="build_tests"):
        return run("cmake", "--build", "build", "--target", target).returncode

    lines = ["cmake_minimum_required(VERSION 3.25)", "project(p NONE)"]
    lines += [f"include({ROOT}/cmake/HIT.cmake)", "hit_add_directory(a/tests t)"]
    tree.write("CMakeLists.txt", "\n".join(lines))
    tree.write("a/tests/n.h", '#define M atoi(getenv("M"))\n#include <stdlib.h>\n')
    c_program(tree, "a/tests/t", expects=12)
    tree.write("hit.toml", "[run]\nlauncher = 'env M=10'\n[profile.p]\ndefine = 'N=2'\n")
    settings = ["-DHIT_PLATFORM=cpu", "-DHIT_PROFILE=p", f"-DHIT_PYTHON={sys.executable}"]
    assert run("cmake", "-S", tree, "-B", "build", *settings).returncode == 0
    assert build("check") == 0
    assert "100% tests passed" in ctest()
    tree.write("a/hit.toml", "[run]\nlauncher = 'env M=10'\n[profile.p]\ndefine = 'N=3'\n")
    assert "a/hit.toml has changed since" in ctest()
    assert build() == 0
    assert "exit status 13" in ctest()
    (tree / "a/hit.toml").unlink()
    assert build() == 0
    assert "100% tests passed" in ctest()
