"""hit known, and the lists that it adds to."""

import subprocess
from fnmatch import fnmatchcase

from hypothesis import given, settings
from hypothesis import strategies as st

from hit.plan import known_failures

FAILS = "BUILD_CMD: %t cp /bin/false %T/%t"


def test_entries_go_through_a_link_and_match_their_names(hit, tree):
    tree.source("caf\udce9.cpp", FAILS, "TEST: %t", r"TEST: %t [a]*\b 'x\"y'")
    assert hit.run(tree).status == 1
    results = hit.json.rename(hit.folder / "first.json")
    shared = tree.write("shared/list.txt", b"# ours\r\n# too")
    shared.chmod(0o640)
    (link := tree / "list.txt").symlink_to(shared)
    for count in (2, 0):
        assert f"added {count} " in hit("known", results, "-o", link).stdout
    assert link.is_symlink() and shared.stat().st_mode & 0o777 == 0o640
    assert shared.read_bytes().startswith(b"# ours\r\n# too\r\nxfail cpu ")
    assert list(hit.run(tree, "--known-failures", link).verdicts.values()) == ["xfail"] * 2

    assert hit("known", results, "-o", "/dev/stdout").stdout == hit("known", results).stdout
    piped = [*hit.program, *hit.run_arguments(tree, "--known-failures", "/dev/stdin")]
    assert subprocess.run(piped, input=shared.read_bytes(), capture_output=True).returncode == 0


def test_format_1_keeps_its_meaning(tree):
    lines = b'xfail cpu a?b one\nskip cpu caf\xe9 two\nxfail cpu "x\\y z" three\nxfail all * four\n'
    known = known_failures.load([tree.write("list.txt", lines)], "cpu")
    names = ("a\\b", "caf\udce9", "x\\y z", "caf\udce8")
    assert [known.find(name).reason for name in names] == ["one", "two", "three", "four"]


PIECES = st.sampled_from([*"a/*?[]!\\", "[[]", "[*]", "[\\]", "[a/]", "*/"])


@settings(max_examples=400)
@given(st.lists(st.lists(PIECES, max_size=4).map("".join), max_size=8))
def test_a_whole_name_wins_and_then_the_first_pattern_that_matches(patterns):
    known = known_failures.KnownFailures()
    for pattern in patterns:
        known.add(known_failures.KnownFailure("xfail", ("cpu",), pattern, "why"))
    ranked = sorted(patterns, key=lambda pattern: any(each in pattern for each in "*?["))
    for name in (start + end for start in ("", "a", "a/", "[/") for end in "a/*[]!\\"):
        entry = known.find(name)
        first = next((pattern for pattern in ranked if fnmatchcase(name, pattern)), None)
        assert (entry and entry.pattern) == first


def test_a_list_in_utf_16_is_refused_by_that_name(hit, tree):
    tree.source("a.cpp", FAILS, "TEST: %t")
    known = tree.write("list.txt", "xfail cpu * why\n".encode("utf-16"))
    outcome = hit.run(tree, "--known-failures", known)
    assert outcome.status == 2 and "list.txt:1:1: this file is UTF-16" in outcome.stderr
