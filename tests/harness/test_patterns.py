"""Regular expressions, from the scanner's compiler through the launcher's matcher."""

import os
import re
import subprocess
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hit import resources
from hit.platforms.cache import installed_project
from hit.scan.patterns import PatternError, compiled, matches_anything


@cache
def launcher():
    return installed_project("launcher", resources.LAUNCHER, []) / "bin/hit-launch"


def verdict(patterns, command, *options):
    expected = [f"--expect-output={compiled(each)}" for each in patterns]
    words = [launcher(), "--expect-exit=0", *options, *expected, "--", *command]
    return subprocess.run(words, capture_output=True).stdout.splitlines()[-1].decode("latin-1")


def matches(patterns, output):
    octal = "".join(f"\\{byte:03o}" for byte in os.fsencode(output))
    said = verdict(patterns, ["printf", octal])
    assert said.startswith(("hit: passed", "hit: failed: expected output is missing"))
    return said == "hit: passed"


@pytest.mark.parametrize(
    ("patterns", "good", "bad"),
    [
        (["x=.*,", "y=2"], "x=1, y=2, z=3", "y=2, x=1,"),
        (["ab", "b"], "abb", "ab"),
        (["a.*b"], "a b", "a\nb"),
        (["foo", r"\bbar"], "foo bar", "foobar"),
        (["a", "^b"], "a\rb", "ab"),
        (["^$"], "a\r\n\r\nb", "\ra\r\nb\r\n"),
        (["^$"], "", "text\n"),
        (["^ok$"], "\x1b[32mok\x1b[0m\r\n", "oks"),
        (["^.$"], "\U0001f600", "ab"),
        ([r"^\w+$"], "größe", "5°"),
        ([r"caf\b"], "caf°", "café"),
        (["[α-ω]{2}"], "πρ", "π"),  # noqa: RUF001
        (["5 \udcb5s"], "5 \udcb5s", "5 µs"),
        (["^...$"], "\udce2\udc82x", "€x"),
        (["^[[:digit:][:upper:]]+[^[:alpha:]]$"], "A1-", "A1b"),
        (["[]a][^]a][[.-.]][[=x=]]"], "]b-x", "]]-x"),
        ([r"^[\w.-]+[\^\]\\]$"], "a.b-c\\", "a,b^"),
        ([r"\<a\>\t\.\Z"], "<a>\t.", "a\t."),
        (["^a{,2}b{2,}c{}$"], "bbbc{}", "aaabbc{}"),
        (["^(a|)*+b{2}{2}$"], "aabbbb", "bbb"),
        ([r"(\d+) == \1$"], "x 123 == 23", "123 == 12"),
        ([r"^(a*)(?:-)(b)\2\1$"], "aa-bbaa", "aa-bba"),
        ([r"^(?:(a)|b)\1"], "aa", "b"),
        (["^x{1000}$"], "x" * 1000, "x" * 1001),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_the_dialect(patterns, good, bad):
    assert matches(patterns, good)
    assert not matches(patterns, bad)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a", "no '\\)'"),
        ("a)", "no '\\('"),
        ("[a", "no '\\]'"),
        ("[]", "no '\\]'"),
        ("[^]", "no '\\]'"),
        ("a\\", "backslash"),
        ("*a", "nothing to repeat"),
        ("^+", "nothing to repeat"),
        ("a+?", "lazy"),
        ("(?=a)", "not supported"),
        (r"\x41", "not supported"),
        (r"[\D]", "not supported"),
        (r"a\nb", "one line"),
        ("[z-a]", "backwards"),
        ("a{2,1}", "backwards"),
        ("[[:digits:]]", "no class"),
        (r"(a\1)", "before the end"),
        ("a{99999}", "at most"),
        ("(a{30000}){30000}", "too large"),
        ("(" * 500 + ")" * 500, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_matched_is_refused(pattern, cause):
    with pytest.raises(PatternError, match=cause):
        compiled(pattern)


ATOMS = st.sampled_from(["a", "b", "é", " ", ".", r"\d", r"\w", r"\W", r"\s", "[^a]", "[a-é]"])
PATTERNS = st.recursive(
    ATOMS | st.sampled_from(["^", "$", r"\b", r"(?:a|^)", "(.)\\1"]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("(?:{}|{})".format, inner, inner),
        st.builds(
            "(?:{}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,2}", "{2,}"])
        ),
    ),
    max_leaves=5,
).filter(lambda pattern: pattern.count("\\1") < 2)


def some_match_exists(patterns, lines):
    """Tries every end of every match, with Python's own matcher."""
    places = {(0, 0)}
    for pattern in patterns:
        first = min(places, default=(len(lines), 0))
        places = {
            (row, end)
            for row, line in enumerate(lines[first[0] :], first[0])
            for end in range(len(line) + 1)
            if re.compile(f"(?:{pattern})(?=.{{{len(line) - end}}}$)").search(
                line, first[1] if row == first[0] else 0
            )
        }
    return bool(places)


@settings(max_examples=300)
@given(
    st.lists(PATTERNS, min_size=1, max_size=3),
    st.lists(st.text("abé 1", max_size=6), min_size=1, max_size=3),
)
def test_patterns_match_wherever_some_match_exists(patterns, lines):
    assert matches(patterns, "\n".join(lines) + "\n") == some_match_exists(patterns, lines)


@given(PATTERNS.filter(lambda pattern: not re.search(r"(?<!\[)\^|\$|\\b", pattern)))
def test_a_pattern_that_cannot_fail_is_known(pattern):
    assert matches_anything(pattern) == bool(re.search(pattern, ""))


@settings(max_examples=150)
@given(st.text("a1,:.-^$*+?|\\()[]{}", max_size=8))
def test_the_launcher_runs_all_that_lint_accepts(pattern):
    try:
        compiled(pattern)
    except PatternError:
        return
    assert verdict([pattern, "end"], ["echo", "a1, [a]"]).startswith("hit: failed: expected")


def test_a_match_may_span_more_output_than_is_kept():
    script = "printf '<'; yes é | head -n 5000000 | tr -d '\\n'; echo '>'"
    assert verdict(["^<é+>$"], ["sh", "-c", script]) == "hit: passed"


def test_a_pattern_with_more_states_than_are_kept():
    script = "seq 30000 | tr -d '\\n'; echo 1234567890123456789012345678901x"
    assert verdict(["[1-5].{30}x"], ["sh", "-c", script]) == "hit: passed"
    assert verdict(["[2-5].{30}x"], ["sh", "-c", script]).startswith("hit: failed: expected")


def test_costly_back_references_say_so_and_are_not_charged_to_the_test():
    script = "seq -s ' ' 10000; head -c 9000000 /dev/zero"
    said = verdict([r"(.+).*\1x"], ["sh", "-c", script], "--timeout=1")
    assert said.startswith("hit: failed: the back-references of")
