"""Seeded properties of the scanner's parsers."""

import re
import subprocess
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from hit.generate.quoting import bracket
from hit.plan import known_failures
from hit.plan.placeholders import expand_for_shell
from hit.report.text import printable
from hit.scan import language
from hit.scan.directives import parse

FILE = Path("a.cpp")
AWKWARD = st.text("ab 1;[]=$#'\"`*&|<>(){}%-é", max_size=8)
FRAGMENTS = [*language.DIRECTIVE_BY_SPELLING, *language.SECTIONS, "HIT_START", "HIT_END"]
FRAGMENTS += [
    " * ",
    "/*",
    "*/",
    "//",
    ":",
    " ",
    "\n",
    "\r\n",
    "\\",
    '"',
    "'",
    "%t",
    "amd",
    "\0",
    "3",
]


def block(*lines, leader=" * ", end="\n"):
    return end.join(["/* HIT_START", *(leader + line for line in lines), leader + "HIT_END", "*/"])


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_text_parses_and_diagnostics_point_into_it(soup):
    for text in (soup, block(soup)):
        lines = re.split(r"\r\n?|\n", text)
        for diagnostic in parse(FILE, text).diagnostics:
            assert 1 <= diagnostic.place.column <= len(lines[diagnostic.place.line - 1]) + 1
            assert diagnostic.hint


@given(
    st.lists(AWKWARD, max_size=5),
    st.sampled_from([" * ", "*", "\t* ", "// ", "   "]),
    st.sampled_from(["\n", "\r\n", " \n"]),
    st.sampled_from([" ", "\t", " \\\n * "]),
)
def test_quoted_arguments_survive_any_layout(arguments, leader, end, gap):
    quoted = ['"' + argument.replace('"', '\\"') + '"' for argument in arguments]
    text = block(gap.join(["TEST: t", *quoted]), leader=leader, end=end)
    (directive,) = parse(FILE, text).directives
    assert [word.text for word in directive.words] == ["t", *arguments]
    for word in directive.words:
        assert text.splitlines()[word.place.line - 1][word.place.column - 1 :].startswith(word.raw)


@settings(max_examples=40)
@given(AWKWARD, st.sampled_from(["", '"', "'"]))
def test_a_placeholder_reaches_the_shell_as_text(value, quote):
    command = expand_for_shell(f"printf %b {quote}x%S/y{quote}", {"S": [value]})
    assert subprocess.check_output(["sh", "-c", command], text=True) == f"x{value}/y"


@settings(max_examples=10)
@given(st.lists(AWKWARD, min_size=20, max_size=20))
def test_bracketed_text_reaches_cmake_as_text(tmp_path_factory, texts):
    script = tmp_path_factory.mktemp("cmake") / "echo.cmake"
    script.write_text("".join(f"message({bracket(text)})\n" for text in texts))
    done = subprocess.run(["cmake", "-P", script], capture_output=True, text=True, check=True)
    assert done.stderr.split("\n")[:-1] == texts


JUNK = [
    "",
    " ",
    "\t",
    "*",
    "+",
    "-",
    ">",
    "#",
    "|",
    "12",
    "\xa0",
    "\udca0",
    "\u200b",
    "\ufeff",
    "\1",
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(JUNK), max_size=3).map("".join),
    st.sampled_from(["TEST", "test", "Run", "TEST_NAMED", "TE\u200bST", "\uff34EST"]),
    st.sampled_from([":", " :", "\u200b:", ":\u200b", "\uff1a"]),
    st.sampled_from(["", " \\", "\n * Some prose \\", "\n * HIT_END", "\n * HIT_END\n */\n/*"]),
)
def test_a_line_like_a_directive_is_read_or_reported(junk, spelling, colon, before):
    text = f"/* HIT_START\n * TEST: %t a{before}\n{junk}{spelling}{colon} %t b\n"
    number = text.count("\n")
    parsed = parse(FILE, text + (" */" if "HIT_END" in before else " * HIT_END */"))
    words = {each.place.line: [word.text for word in each.words] for each in parsed.directives}
    shown = [e.place.line for e in parsed.diagnostics if e.severity == "error" or e.is_notice]
    assert words[2] == ["%t", "a"]
    assert words.get(number) == ["%t", "b"] or number in shown


@given(
    st.lists(AWKWARD | st.sampled_from("\\?!\r\t\xa0\udce9\udce2\udc82"), max_size=4).map("".join),
    AWKWARD.map("why {}".format),
)
def test_a_written_known_failure_matches_its_test(tmp_path_factory, middle, reason):
    name = f"d/{middle}\\.tst"
    pattern = known_failures.pattern_for(printable(name))  # As a results file has it.
    entry = known_failures.KnownFailure("xfail", ("cpu",), pattern, reason)
    path = tmp_path_factory.mktemp("known") / "list.txt"
    path.write_text(known_failures.file_text([entry]))
    known = known_failures.load([path], "cpu")
    assert known.find(name).reason.split() == reason.split()
    assert known.find("d/other" + name) is known.find(name.replace("\\", "x")) is None
