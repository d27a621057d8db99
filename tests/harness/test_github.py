"""What a run tells GitHub Actions, read as its runner reads it."""

import re
from urllib.parse import unquote

from results_files import measured, write_results

COMMANDS = "error|warning|notice|add-mask|stop-commands"
NOISE = """echo '::error::forged'; echo ' ::add-mask::x'; echo 'a ##[warning]old'
printf '\\r::notice::x\\n\\n</pre><h1>100%%0A\\n'
"""


def commands_in(log):
    """Each as its name, its properties and its data."""
    found, token = [], None
    for line in re.split("[\r\n]", log):
        if token:
            token = None if line == f"::{token}::" else token
        elif command := re.match(rf"\s*::({COMMANDS})(?: (.*?))?::(.*)", line):
            pairs = (each.split("=", 1) for each in (command[2] or "").split(",") if each)
            if command[1] == "stop-commands":
                token = command[3]
            else:
                found.append((command[1], {k: unquote(v) for k, v in pairs}, unquote(command[3])))
        else:
            assert "##[" not in line
    assert token is None
    return found


def test_failures_are_annotated_and_output_commands_nothing(hit, tree, tmp_path):
    header = tree.write("lib/a,b%.h", "")
    tree.script("quiet", NOISE + "echo PASSED")
    tree.script("loud", NOISE + f"echo '/usr/include/stdio.h:1: error: x\n{header}:7: Failure'")
    tree.script("mute", "exit 3", "TEST_NAMED: %t x::y,line=9")
    broken = tree.source("broken.c", "BUILD: %t %s", "TEST: %t 1", "TEST: %t 2", body="#error no")
    summary = tmp_path / "summary.md"
    summary.write_text("earlier\n")
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(tmp_path)}
    outcome = hit.run(tree, "-v", env={**env, "GITHUB_STEP_SUMMARY": str(summary)})
    assert outcome.status == 1

    commands = commands_in(outcome.stdout)
    assert [(kind, at["file"], at["line"], at["title"]) for kind, at, _ in commands] == [
        ("error", "suite/broken.c", "7", "build-failed on cpu: directed_tests/broken1.tst"),
        ("error", "suite/lib/a,b%.h", "7", "failed on cpu: directed_tests/loud.tst"),
        ("error", "suite/mute.cpp", "3", "failed on cpu: directed_tests/x::y,line=9.tst"),
    ]
    assert broken.read_text().splitlines()[6] == "#error no"
    assert "\n</pre><h1>100%0A\n" in commands[1][2]

    earlier, heading, *failures = filter(None, summary.read_text().splitlines())
    assert earlier == "earlier"
    assert "❌" in heading
    assert "1 passed, 2 failed, 2 build-failed" in heading
    assert [re.findall("<details>|<h1>", line) for line in failures] == [["<details>"]] * 4

    results = hit.json.rename(tmp_path / "kept.json")
    report = hit("report", results, env=env).stdout
    assert "##[warning]old" in report
    assert commands_in(report) == []
    assert "::stop-commands" not in hit.run(tree).stdout


def test_the_summary_of_a_comparison_is_green_only_if_all_was_judged(hit, tmp_path):
    baseline = write_results(tmp_path / "before.json", measured(1, 1, 1, name="<b>"))
    summary = tmp_path / "summary.md"
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    for samples in ([1, 1, 1], [10], [10, 10, 10]):
        now = write_results(tmp_path / "now.json", measured(*samples, name="<b>"))
        hit("report", now, "--baseline", baseline, env=env)
    assert re.findall("<h3>(.*)</h3>", summary.read_text()) == [
        "✅ hit report: no worse than the baseline",
        "⚠️ hit report: 1 figure not judged; nothing else is worse",
        "❌ hit report: 1 figure worse",
    ]
    assert "bench: &lt;b&gt;  1.00 ± 0.00  -&gt;  10.0  us  +900%" in summary.read_text()
