"""The examples of the porting and Catch2 pages do what the pages show."""

import os
import re
import subprocess

import pytest
from conftest import ROOT


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(("name", "file"), [("porting.md", "bias.cpp"), ("catch2.md", "memory.cc")])
def test_each_command_prints_the_lines_shown(hit, tree, name, file):
    page = (ROOT / "docs" / name).read_text()
    tree.write(file, blocks(page, "cpp")[0])
    steps = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]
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
