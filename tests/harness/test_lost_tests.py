"""No test vanishes: what looks like a directive is read or reported, and prose is left alone."""

import os
import subprocess
from pathlib import Path

import pytest

from hit.scan.directives import parse

START = "/* HIT_START\n * BUILD: %t %s\n * TEST: %t a"
END = "\n * HIT_END\n */\n"


def scanned(text):
    """The words of each test, and the lines of what every command shows."""
    parsed = parse(Path("a.cpp"), text)
    tests = [" ".join(w.text for w in e.words) for e in parsed.directives if e.kind == "TEST"]
    return tests, [e.place.line for e in parsed.diagnostics if e.is_notice or e in parsed.errors]


@pytest.mark.parametrize(
    "line",
    [
        " \\\n * TEST: %t b",
        "\n+ * TEST: %t \\\n+ *   b",
        "\n+TEST: %t b",
        "\n *\udca0TEST:\udca0%t\udca0b",
        "\n * \u200bTEST\u200b: %t b\u200b",
        "\n\ufeff * TEST: %t b \u200eEXPECT_EXIT\u2060 0",
    ],
)
def test_a_slip_with_one_meaning_is_read(line):
    assert scanned(START + line + END) == (["%t a", "%t b"], [])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (START + "\n- * TEST: other" + END, 4),
        (START + "\n * 2. TEST: %t b" + END, 4),
        (START + "\n * also TEST: %t b" + END, 4),
        (START + "\n * TE\u200bST: other" + END, 4),
        (START + " \\\n * TSET: %t b" + END, 4),
        (START + " \\\n * TEST %t b" + END, 4),
        (START + '\n * "b" EXPECT_OUTPUT c' + END, 4),
        (START + " EXPECT_\u200bOUTPUT c" + END, 3),
        (START + " TEST: %t b" + END, 3),
        (START + END + "int x;\n// TEST: %t b\n", 7),
        ("// HIT_START\n// HIT_END\n//\n// TEST: other\n", 4),
        (START.replace("D: %t", "D: other") + END + "// TEST: other b\n", 6),
        ("// BUILD: other a.cpp\n", 1),
        ("/* test: %t */\n", 1),
        ("/* hit_start\n * build: x x.cpp\n * hit_end */\n", 2),
        *((f"{START} {each}{END}", 3) for each in ("| wc", "|wc", "< in", ">o", "2>&1", "&& b")),
        (START + ' EXPECT_OUTPUT "| 1 | 2 |"' + END, 3),
        (START + " LABELS quick --size 5" + END, 3),
    ],
)
def test_any_other_slip_is_reported(text, line):
    assert scanned(text)[1] == [line]


@pytest.mark.parametrize(
    "text",
    [
        START
        + END
        + "/*\n * Test: copies 4 bytes.\n * Run: by hand\n */\n// TEST: a null pointer\n",
        START
        + END
        + 'void f() {\n  printf(\n"TEST: %t %s");\nRUN: g();\n}\n// BUILD: needs C++17\n',
        START
        + "\n * // TEST: %t off\n * XXTEST: %t\n * - a test: of copies\n * TODO: TEST: %t"
        + END,
        START + ' \'|\' ">" a|b <int> >=3 "TEST:"' + END,
        START + r' EXPECT_OUTPUT "\| 1 \|" "^$" "a|b" LABELS multi-gpu' + END,
        START + ' "one \\\n * TEST: two"' + END,
        "// RUN: %clang %s -o %t\n// RUN: %t | FileCheck %s\n",
        "// hit_start\nfloat hit_start;\n// Test: a ray\n",
    ],
)
def test_prose_code_and_quotes_raise_no_alarm(text):
    assert scanned(text)[1] == []


def test_every_command_shows_what_may_be_lost(hit, tree):
    tree.script("a", "echo PASSED", "TEST_NAMED: %t a | wc", "> TEST: %t")
    for folder in ("built", ".old"):
        tree.source(f"{folder}/deep/b.cpp", "BUILD: %t %s", "TEST: %t")
    for name in (".c.cpp", "f.hpp"):
        tree.source(name, "BUILD: %t %s", "TEST: %t")
    tree.write("g.h", "// Each test says this in its HIT_START block.")
    (tree / "gone").symlink_to("../submodule/tests")
    for name in ("built/CMakeCache.txt", "harmless/CMakeCache.txt", "harmless/d.c", ".cache/e.c"):
        tree.write(name, "")
    expected = {"a.cpp:3:21", "a.cpp:4:4"}
    expected |= {f"{name}:1:1" for name in ("built", ".old", ".c.cpp", "f.hpp", "gone")}
    for shown in (hit.run(tree).stderr, hit("list", tree).stderr, hit("lint", tree).stdout):
        places = (line.split(": warning: ")[0] for line in shown.splitlines() if "warning:" in line)
        assert {os.path.basename(place) for place in places} == expected
    assert hit("list", tree / "built").names == ["deep/b"]


@pytest.mark.parametrize("action", ["xfail", "skip"])
def test_no_known_failure_covers_a_malformed_block(hit, tree, action):
    old, new = 'TEST_NAMED: %t old XFAIL cpu "a bug"', "TEST_NAMED: %t new TIMEOUT 5s"
    tree.script("a", "exit 1", old, new)
    known = tree.write("known.txt", f"{action} all * a bug\n")
    for options in (["--build-only"], []):
        outcome = hit.run(tree, "--known-failures", known, *options)
        assert (outcome.status, outcome.verdicts) == (1, {"old": "build-failed"})
    assert subprocess.run(["ctest"], cwd=hit.build, capture_output=True).returncode != 0

    listing = hit("known", hit.json.rename(hit.folder / "last.json"))
    assert "old.tst" not in listing.stdout and "no known failure covers" in listing.stderr
