"""The directive language, through `hit list`: every era, oddity and fault."""

import os

import pytest

from hit.scan import language

CLEAN = "/* HIT_START\n * BUILD: %t %s\n * TEST: %t -N 4\n * HIT_END\n */\nint main() {}\n"


def listed(hit, tree, platform="amd"):
    return hit("list", tree, "--platform", platform)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("/* HIT", "/*HIT"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        "// Copyright Andr\udce9\n" + CLEAN,
        CLEAN.replace(" * ", "* "),
        CLEAN.replace(" * ", "\t*\t"),
        CLEAN.replace(" * ", "    "),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace(": ", ":"),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("TEST:", "RUN:"),
        CLEAN.replace("HIT_END\n */", "HIT_END */"),
        CLEAN.replace("%t -N", "%t \\\n *   -N"),
        CLEAN.replace(" * TEST", " * // TEST: %t off\n *\n * TODO: more\n * Some prose.\n * TEST"),
        CLEAN.replace(" * TEST", " * XXBUILD: x y\n * ZZZTEST: %t\n * TEST"),
        CLEAN.replace("-N 4", "-N 4 EXCLUDE_HIP_PLATFORM"),
        CLEAN.replace("%s", "%s ../../test_common.cpp timer.cpp"),
        "// HIT_START\n// BUILD: %t %s\n// * TEST: %t -N 4\n// HIT_END\n",
        "/*\n * BUILD: %t %s\n * TEST: %t -N 4\n */\n// TEST: %t not live\n",
        '// A HIT_START block follows.\nauto s = "HIT_START";\n' + CLEAN,
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(hit, tree, text):
    tree.write("a.cpp", os.fsencode(text))
    tree.write("blob.c", bytes(range(256)) * 10)
    outcome = listed(hit, tree)
    assert (outcome.status, outcome.names) == (0, ["a-N4"])


def test_names_follow_folders_arguments_and_chosen_names(hit, tree):
    tree.source(
        "sub/dir/a.b.cpp",
        "BUILD: %t %s",
        "BUILD: unused %s",
        "BUILD_CMD: named %cc %S/%s -o %T/other",
        'TEST: %t "x y" %size %t2',
        "TEST_NAMED: %t %t-chosen* --flag",
        "RUN_NAMED: other old",
        "TEST: other",
    )
    assert hit("list", tree, "--label", "unit_tests").stdout.split() == [
        "unit_tests/sub/dir/a.b-chosen*.tst",
        "unit_tests/sub/dir/a.bxy%sizea.b2.tst",
        "unit_tests/sub/dir/old.tst",
        "unit_tests/sub/dir/other.tst",
    ]


def test_a_files_names_start_at_its_suite(hit, tree):
    inside = tree.source("tests/src/deep/a.cpp", "BUILD: %t %s", "TEST: %t")
    tree.source("tests/src/deep/b.cpp", "BIULD: %t %s")
    outside = tree.source("elsewhere/c.cpp", "BUILD: %t %s", "TEST: %t")
    outcome = hit("list", inside, outside)
    assert (outcome.status, outcome.names) == (0, ["c", "deep/a"])


def test_two_folders_with_the_same_file_names_stay_apart(hit, tree):
    for folder in "xy":
        tree.source(f"{folder}/a.cpp", "BUILD: %t %s", "TEST: %t")
    assert hit("list", tree / "x", tree / "y").names == ["x/a", "y/a"]


def test_colliding_names_become_distinct_whatever_their_order(hit, tree):
    tree.source("a.cpp", "BUILD: %t %s", "TEST: %t 1 23", "TEST: %t 12 3")
    first = listed(hit, tree).names
    tree.source("a.cpp", "BUILD: %t %s", "TEST: %t 12 3", "TEST: %t 1 23")
    assert len(set(first)) == 2
    assert listed(hit, tree).names == first


@pytest.mark.parametrize(
    ("sections", "runs_on"),
    [
        ("EXCLUDE_HIP_PLATFORM amd", "nvidia"),
        ("EXCLUDE_HIP_PLATFORM hcc", "nvidia"),
        ("EXCLUDE_HIP_PLATFORM rocclr", "nvidia"),
        ("EXCLUDE_HIP_PLATFORM AMD", "nvidia"),
        ("EXCLUDE_HIP_PLATFORM nvcc", "amd cpu"),
        ("EXCLUDE_HIP_PLATFORM Nvidia cpu", "amd"),
        ("EXCLUDE_HIP_PLATFORM all", ""),
        ("EXCLUDE_HIP_RUNTIME rocclr", "nvidia"),
        ("EXCLUDE_HIP_RUNTIME HCC", "amd cpu nvidia"),
        ("EXCLUDE_HIP_COMPILER clang", "nvidia"),
        ("EXCLUDE_HIP_RUNTIME rocclr EXCLUDE_HIP_COMPILER hcc", "amd cpu nvidia"),
        ("EXCLUDE_HIP_RUNTIME rocclr EXCLUDE_HIP_COMPILER clang", "nvidia"),
        ("EXCLUDE_HIP_LIB_TYPE static", "amd cpu nvidia"),
        ("EXCLUDE_HIP_LIB_TYPE shared", ""),
    ],
)
def test_exclusions_apply_to_a_test_and_through_its_build(hit, tree, sections, runs_on):
    tree.source("a.cpp", "BUILD: %t %s", f"TEST: %t {sections}", "TEST: %t always")
    tree.source("b.cpp", f"BUILD: %t %s {sections}", "TEST: %t")
    for platform in ("amd", "cpu", "nvidia"):
        expected = ["a", "aalways", "b"] if platform in runs_on else ["aalways"]
        assert listed(hit, tree, platform).names == expected


def test_one_target_with_complementary_exclusions_keeps_its_tests(hit, tree):
    tree.source(
        "a.cpp",
        "BUILD: %t %s EXCLUDE_HIP_PLATFORM amd",
        "BUILD: %t %s HIPCC_OPTIONS -O1 EXCLUDE_HIP_PLATFORM nvidia",
        "TEST: %t",
    )
    assert listed(hit, tree, "amd").names == listed(hit, tree, "nvidia").names == ["a"]


def test_one_output_from_two_files_needs_one_command(hit, tree):
    for name in "ab":
        tree.source(
            f"{name}.cpp", "BUILD_CMD: k %hc %S/k.cpp -o k.code", "BUILD: %t %s", "TEST: %t"
        )
    assert listed(hit, tree).status == 0
    tree.source("b.cpp", "BUILD_CMD: k %hc -O0 %S/k.cpp -o k.code")
    outcome = listed(hit, tree)
    assert outcome.status == 1
    assert "a.cpp:2:4" in outcome.stderr and "b.cpp:2:4" in outcome.stderr


@pytest.mark.parametrize(
    ("directives", "place", "words"),
    [
        (["BIULD: %t %s"], "2:4", ["BIULD", "'BUILD:'"]),
        (["BUILD: %t %s", "test: %t"], "3:4", ["'TEST:'"]),
        (["BUILD: %t %s", "TEST %t"], "3:4", ["colon"]),
        (["BUILD: %t"], "2:4", ["incomplete"]),
        (["BUILD: %t %s HIPCC_OPTION -O2"], "2:17", ["'HIPCC_OPTIONS'"]),
        (["BUILD: %t %s", "TEST: %t EXCLUDE_PLATFORM amd"], "3:13", ["'EXCLUDE_HIP_PLATFORM'"]),
        (["BUILD: %t %s EXCLUDE_HIP_PLATFORM nvida"], "2:38", ["nvida", "'nvidia'"]),
        (["BUILD: %t %s \\", "  EXCLUDE_HIP_PLATFORM amdd"], "3:27", ["'amd'"]),
        (["BUILD: %t %s", "EXCLUDE_HIP_PLATFORM amd"], "3:4", ["backslash"]),
        (["BUILD: %t %s HIPCC_OPTIONS", "-O2"], "3:4", ["backslash"]),
        (["BUILD: %t %s", "TEST: %t NVCC_OPTIONS -g"], "3:13", ["does not apply"]),
        (["BUILD: %t %s god.cpp"], "2:17", ["god.cpp", "'good.cpp'"]),
        (["BUILD: program %s", "TEST: porgram"], "3:10", ["'program'"]),
        (["BUILD: %t %s DEPENDS goood"], "2:25", ["'good'"]),
        (["BUILD: x %s DEPENDS y", "BUILD: y %s DEPENDS x"], "2:4", ["cycle", "x -> y -> x"]),
        (["BUILD: %t %s", 'TEST: %t "open'], "3:13", ["never closed"]),
        (["BUILD: ../../out %s"], "2:11", ["cannot be a target"]),
        (["BUILD: %t %s", "TEST: %t GPUS two"], "3:18", ["GPUS count"]),
        (["BUILD: %t %s", "TEST: %t TIMEOUT 0"], "3:21", ["TIMEOUT seconds"]),
        (["BUILD: %t %s", "TEST: %t EXCLUSIVE -N"], "3:23", ["before the sections"]),
        (["BUILD: %t %s", 'TEST: %t EXPECT_OUTPUT "("'], "3:27", ["regular expression"]),
        (["BUILD: %t %s", 'TEST: %t XFAIL cpu ""'], "3:23", ["reason"]),
        (["BUILD: %t %s", 'TEST: %t XFAIL cpuu "why"'], "3:19", ["'cpu'"]),
    ],
)
def test_a_fault_names_its_place_and_spares_other_files(hit, tree, directives, place, words):
    tree.source("good.cpp", "BUILD: %t %s", "TEST: %t")
    bad = tree.source("bad.cpp", *directives)
    outcome = listed(hit, tree)
    assert (outcome.status, outcome.names) == (1, ["good"])
    assert outcome.stderr.startswith(f"{bad}:{place}: error: ")
    assert all(word in outcome.stderr for word in [*words, "hint"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(" * HIT_END\n", "").encode(), "1:4: error: this block has no HIT_END"),
        (CLEAN.replace("HIT_START", "HIT_STRAT").encode(), "4:4: error: HIT_END has no"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (b" " * (language.MAX_FILE_BYTES + 1), "16 MiB"),
        (CLEAN.replace(" * TEST", " * TEST: %t\n" * 10_000 + " * TEST").encode(), "than 10000"),
        (CLEAN.replace("-N", "x" * 40_000).encode(), "longer than"),
    ],
    ids=["no end", "no start", "utf-16", "size", "count", "length"],
)
def test_a_file_that_cannot_be_taken_is_refused(hit, tree, content, message):
    tree.source("good.cpp", "BUILD: %t %s", "TEST: %t")
    tree.write("bad.cpp", content)
    outcome = listed(hit, tree)
    assert (outcome.status, outcome.names) == (1, ["good"])
    assert message in outcome.stderr


def test_links_and_build_folders_are_not_followed_twice(hit, tree):
    tree.source("real/a.cpp", "BUILD: %t %s", "TEST: %t")
    tree.source("build/copy.cpp", "BUILD: %t %s", "TEST: %t")
    tree.source("../beside.cpp", "BUILD: %t %s", "TEST: %t")
    tree.write("build/CMakeCache.txt", "")
    for name, target in {"real/up": "..", "alias": "real", "self": "self", "out": ".."}.items():
        (tree / name).symlink_to(target)
    os.mkfifo(tree / "pipe.cpp")
    outcome = listed(hit, tree)
    assert (outcome.status, outcome.names) == (0, ["real/a"])

    (tree / "gone.cpp").symlink_to("nowhere")
    outcome = listed(hit, tree)
    assert (outcome.status, outcome.names) == (1, ["real/a"])
    assert "gone.cpp:1:1: error: cannot read" in outcome.stderr


def test_finding_nothing_is_an_error(hit, tree):
    assert listed(hit, tree).status == 2
    assert hit("list", tree / "missing").status == 2


def test_listing_needs_no_toolchain(hit, tree):
    tree.source("a.cpp", "BUILD: %t %s", "TEST: %t")
    assert hit("list", tree, "--platform", "nvidia", env={"PATH": ""}).names == ["a"]
