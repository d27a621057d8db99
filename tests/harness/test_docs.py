"""The manual's examples work, and its tables and links agree with the code."""

import os
import re
import subprocess

import pytest
from conftest import ROOT

from hit.scan import language

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SESSIONS = {
    "README.md": "reverse.cpp",
    "docs/catch2.md": "memory.cc",
    "docs/googletest.md": "scale.cpp",
    "docs/known-failures.md": "old.cpp",
    "docs/porting.md": "bias.cpp",
    "docs/writing-tests.md": "fill.cpp",
}
"""Pages whose commands work on their first program, and its name."""


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(("name", "file"), SESSIONS.items())
def test_each_command_prints_the_lines_shown(hit, tree, name, file):
    tree.write(file, blocks(ROOT / name, "cpp")[0])
    steps = re.split(r"^\$ ", "".join(blocks(ROOT / name, "console")), flags=re.MULTILINE)[1:]
    assert steps
    for command, *shown in map(str.splitlines, steps):
        output = subprocess.run(
            ["bash", "-c", f'hit() {{ "$PYTHON" "$HIT" "$@"; }}; {command} 2>&1'],
            cwd=tree,
            env={**os.environ, "PYTHON": hit.program[0], "HIT": hit.program[1]},
            capture_output=True,
            text=True,
        ).stdout
        for line in shown:
            assert re.search(".*".join(map(re.escape, line.split("..."))), output), (line, output)


def test_every_other_program_passes(hit, tree):
    for page in PAGES:
        has_session = str(page.relative_to(ROOT)) in SESSIONS
        assert has_session == bool(blocks(page, "console")), page
        for number, code in enumerate(blocks(page, "cpp")[has_session:]):
            if "HIT_START" in code:
                tree.write(f"{page.stem}{number}.cpp", code)
    for name in ("suite.h", "support"):
        (tree / name).symlink_to(ROOT / "tests/src" / name)
    assert list(hit.run(tree).verdicts.values()) == ["passed"] * 3


def test_the_reference_is_the_language():
    page = (ROOT / "docs/directives.md").read_text()
    scopes = {
        ("BUILD",): "`BUILD`",
        language.BUILDS: "builds",
        language.TESTS: "tests",
        ("TEST", "TEST_NAMED"): "`TEST`, `TEST_NAMED`",
        ("BUILD", *language.TESTS): "`BUILD`, tests",
        language.BUILDS + language.TESTS: "all",
    }
    rows = []
    for name, kind in language.DIRECTIVES.items():
        once = f". Once `{kind.old_name}:`" * bool(kind.old_name)
        rows.append(f"| `{name}: {kind.usage}` | {kind.meaning}{once} |")
    for name, section in language.SECTIONS.items():
        usage = f"{name} {section.usage}".strip()
        rows.append(f"| `{usage}` | {scopes[section.on]} | {section.meaning} |")
    rows += [f"| `%{name}` | {meaning} |" for name, meaning in language.PLACEHOLDERS.items()]
    assert (
        re.findall(r"^\| `[A-Z_]+[:` ].*\|.*\|$|^\| `%.*", page, re.MULTILINE)[: len(rows)] == rows
    )
    assert f"| {language.MAX_FILE_BYTES >> 20} MiB |" in page
    assert f"| {language.MAX_DIRECTIVES_PER_FILE:,} |" in page
    assert f"| {language.MAX_DIRECTIVE_CHARACTERS:,} |" in page
    assert f"| {language.MAX_COMBINATIONS:,} |" in page


@pytest.mark.parametrize("command", ["run", "check", "list", "lint", "port", "report", "known"])
def test_every_option_is_in_the_manual(hit, command):
    option = r"(?<![\w-])--?[A-Za-z][\w-]*"
    offered = set(re.findall(option, hit(command, "--help").stdout.partition("\n\n")[0]))
    described = {name for page in PAGES for name in re.findall(option, page.read_text())}
    assert offered - described == {"-h"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()


def test_the_files_that_the_architecture_names_exist():
    page = (ROOT / "docs/architecture.md").read_text()
    named = re.findall(r"`((?:hit|cpu|launcher|cmake|scripts|tests)/[\w./]+)`", page)
    assert len(named) > 40
    assert [name for name in named if not (ROOT / name).exists()] == []
