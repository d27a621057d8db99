"""-R may spare a program its build only if none of its cases could match."""

import re
import warnings

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from hit.plan.selection import _literal_starts

ATOMS = st.sampled_from(
    [*"aab/.^$", r"\|", r"\(", r"\\", r"\.", r"\w", "[|(]", "[]|]", "[^]|]", r"[\])]", "(?#(|)"]
)
REPEATS = st.sampled_from(["", "", "", "", "*", "?", "+", "{0}"])


def alternatives_of(pieces):
    sequence = st.lists(st.tuples(pieces, REPEATS).map("".join), max_size=3).map("".join)
    anchored = st.tuples(st.sampled_from(["^", "^", "^", ""]), sequence).map("".join)
    return st.lists(anchored, min_size=1, max_size=3).map("|".join)


GROUPS = st.tuples(st.sampled_from(["(", "(?:", "(?i:"]), alternatives_of(ATOMS), st.just(")"))
FLAGS = st.sampled_from(["", "", "", "", "(?i)", "(?x)"])
PATTERNS = st.tuples(FLAGS, alternatives_of(ATOMS | GROUPS.map("".join))).map("".join)
LETTERS = "abA/.|(]\\"
NAMES = ["", *LETTERS, *(a + b + c for a in LETTERS for b in LETTERS for c in ["", *LETTERS])]


@settings(max_examples=500)
@given(PATTERNS)
@example("^a(?#()|^b")
@example("^a[(]|^b")
@example("(?i)^b|^a")
@example("^a(?#b)*")
def test_every_match_has_one_of_the_starts(text):
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pattern = re.compile(text)
    except re.error:
        assume(False)
    starts = tuple(_literal_starts(pattern))
    assert all(name.startswith(starts) for name in filter(pattern.search, NAMES))


@pytest.mark.parametrize(
    ("pattern", "starts"),
    [
        (r"^a/b\.tst$|^c/d", ["a/b.tst", "c/d"]),
        ("^ab(c|d)|^e[|]|^fg?", ["ab", "e", "f"]),
        (r"^a\|b", ["a|b"]),
        ("^a|b", ["a", ""]),
    ],
)
def test_each_alternative_has_a_start_of_its_own(pattern, starts):
    assert _literal_starts(re.compile(pattern)) == starts
