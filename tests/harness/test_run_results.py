"""Reports and remembered failures belong to the run that made them."""

import json
import os
import signal
import subprocess
import threading

import pytest
from results_files import result, write_results
from slurm_cluster import eventually

REPORTS = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html"]


@pytest.fixture
def green(hit, tree):
    tree.script("a", "echo PASSED")
    assert hit.run(tree, *REPORTS).status == 0
    return tree


def reports_in(folder):
    return sorted(path.name for path in folder.glob("r.*"))


@pytest.mark.parametrize("fault", [["-R", "nothing"], ["-R", "("], ["--no-such"], ["missing"]])
def test_no_old_report_survives_a_run_that_never_starts(hit, green, fault):
    assert reports_in(hit.folder) == ["r.html", "r.json", "r.xml"]
    assert hit.run(green, *fault, *REPORTS).status == 2
    assert reports_in(hit.folder) == []


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_no_old_report_survives_a_signal_during_the_imports(hit, green, name):
    hook = f"""
        import os, signal, sys

        def on_event(event, arguments):
            if event == "import" and arguments[0] == "hit.run.runner":
                os.kill(os.getpid(), signal.{name})

        sys.addaudithook(on_event)
    """
    site = green.write("site/sitecustomize.py", hook).parent
    assert hit.run(green, *REPORTS, env={"PYTHONPATH": str(site)}).status == 130
    assert reports_in(hit.folder) == []


def test_a_wrong_command_line_removes_nothing_but_reports(hit, tree):
    source = tree.script("a", "echo PASSED")
    assert hit("run", "--json", source).status == 2
    assert source.exists()


def test_a_killed_run_leaves_no_report_and_its_failures_are_run_again(hit, green):
    green.script("a", "exit 1")
    green.script("b", "test -f began && echo PASSED && exit; touch began; sleep 60")
    command = [*hit.program, *hit.run_arguments(green, "-j1", *REPORTS)]
    with subprocess.Popen(command, cwd=hit.folder) as run:
        eventually((hit.build / "began").exists, "the second test")
        run.send_signal(signal.SIGKILL)
    assert reports_in(hit.folder) == []
    assert hit.run(green, "--rerun-failed").verdicts == {"a": "failed"}


def test_a_link_stays_and_its_file_is_emptied(hit, green):
    (hit.folder / "link").symlink_to("r.json")
    hit.run(green, "-R", "nothing", "--json", "link")
    assert (hit.folder / "r.json").read_text() == ""
    hit.run(green, "--json", "link")
    assert (hit.folder / "link").is_symlink() and "passed" in (hit.folder / "r.json").read_text()


def test_a_pipe_is_written_to_and_stays(hit, green):
    os.mkfifo(pipe := hit.folder / "pipe")
    texts = []
    reader = threading.Thread(target=lambda: texts.append(pipe.read_text()), daemon=True)
    reader.start()
    assert hit.run(green, "--json", pipe).status == 0
    reader.join(60)
    assert json.loads(texts[0])["schema"] == 1 and pipe.is_fifo()


def test_a_report_on_standard_output_loses_nothing_of_a_log(hit, green):
    log = hit.folder / "log"
    with log.open("w") as file:
        print("earlier", file=file, flush=True)
        command = [*hit.program, *hit.run_arguments(green, "--json", "/dev/stdout")]
        subprocess.run(command, stdout=file, check=True)
    before, _, rest = log.read_text().partition("{")
    report, end = json.JSONDecoder().raw_decode("{" + rest)
    assert before.startswith("earlier\nhit: platform") and "hit: 1 passed" in rest[end:]
    assert report["tests"][0]["status"] == "passed"


def test_a_report_that_cannot_be_written_costs_nothing_else(hit, green):
    for outcome in (
        hit.run(green, *REPORTS, "--junit", "/dev/full"),
        hit("report", "r.json", "--json", "/dev/full", "--junit", "r.xml"),
    ):
        assert outcome.status == 2 and "/dev/full: No space left" in outcome.stderr
        assert "hit: 1 passed" in outcome.stdout
    assert reports_in(hit.folder) == ["r.html", "r.json", "r.xml"]


def test_a_refused_merge_leaves_no_old_report_and_keeps_its_inputs(hit, green):
    assert hit("report", "r.json", "missing.json", *REPORTS).status == 2
    assert reports_in(hit.folder) == ["r.json"]


@pytest.mark.parametrize(
    ("options", "message"), [(["-E", "/y"], "different lists"), (["--build-only"], "only built")]
)
def test_unlike_shards_do_not_merge(hit, tree, options, message):
    tree.script("t", "echo PASSED", *(f"TEST_NAMED: %t {name}" for name in "abxy"))
    hit.run(tree, "--shard", "1/2", "--json", "s/1.json", *options)
    hit.run(tree, "--shard", "2/2", "--json", "s/2.json")
    outcome = hit("report", "s")
    assert outcome.status == 2 and message in outcome.stderr


@pytest.mark.parametrize(
    ("tests", "members", "status"),
    [
        ([], {}, 1),
        ([], {"shard": "1/1"}, 1),
        ([], {"built": ["a"]}, 1),
        ([], {"build_only": True}, 1),
        ([result("a", "excluded")], {}, 1),
        ([], {"build_only": True, "built": ["a"]}, 0),
    ],
)
def test_a_file_with_no_tests_is_not_green(hit, tests, members, status):
    assert hit("report", write_results(hit.folder / "a.json", *tests, **members)).status == status
