"""A reused build folder gives the verdicts of a fresh one, and rebuilds no more than it must."""

import os
import random
import re
import shutil
import socket
import subprocess
import sys
import threading
import uuid

import pytest
from conftest import Hit

MAIN = '#include <stdio.h>\nint main(void) { puts(V == 1 ? "PASSED" : "no"); return 0; }\n'
CC = "BUILD_CMD: %t %cc %S/%s -o %T/%t"
SHELL = "BUILD_CMD: %t cp /bin/sh %T/%t"


@pytest.fixture(params=["traced", "untraced"])
def tracing(request, monkeypatch):
    monkeypatch.setenv("HIT_NO_TRACING", "1" if request.param == "untraced" else "")


def program(tree, name, build=CC, start='#include "v.h"\n'):
    return tree.source(f"{name}.c", build, "TEST: %t", body=start + MAIN)


def value(number):
    return f"#define V {number}\n"


def save_with_its_old_date(path, text):
    """As `cp -p` or `rsync -a --inplace` can: the same inode, the same size, the same date."""
    status = path.stat()
    path.write_text(text)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def steps_run(outcome):
    return sorted(re.findall(r"building \[.*?\] (?:directed_tests/)?(.*)", outcome.stdout))


def passing(outcome):
    return {name for name, verdict in outcome.verdicts.items() if verdict == "passed"}


def ctest_passes(folder):
    output = subprocess.run(["ctest"], cwd=folder, capture_output=True, text=True).stdout
    print(output)
    return set(re.findall(r"directed_tests/(\S+)\.tst \.+ +Passed", output))


class Editor:
    """Changes a small suite in the ways that people and their tools do."""

    HEADERS = ("first/v.h", "second/v.h", "one/v.h", "two/v.h", "made/v.h", "extra.h")
    BUILDS = (
        f"{CC} -I%S/first -I%S/second",
        f"{CC} -I%S/link",
        f"{CC} @%S/flags.rsp -I%S/second",
        "BUILD: %t %s HIPCC_OPTIONS -I%S/first -I%S/link",
        "BUILD_CMD: %t cd %S && %cc %s -Isecond -o %B/%T/%t",
        "BUILD_CMD: %t cat %S/made/*.h > %T/%t.h && %cc %S/%s -include %T/%t.h -Ifirst -o %T/%t",
    )
    OPENING = """
#if __has_include("extra.h")
#include "extra.h"
#elif !defined(V)
#include <v.h>
#endif
"""
    COPIES = ("BUILD_CMD: data cp -r %S/made %T/data", "CMAKECMD: copy_directory %S/one %T/data")

    def __init__(self, tree, seed):
        self.tree, self.random, self.backups = tree, random.Random(seed), []
        for name in self.HEADERS[1:-1]:
            tree.write(name, value(1))
        tree.write("flags.rsp", "-DW=1")
        (tree / "link").symlink_to("one")
        for number, build in enumerate(self.BUILDS):
            program(tree, f"t{number}", build, self.OPENING)
        self._write_reader(self.COPIES[0])

    def edit(self):
        actions = (self.save, self.save, self.delete, self.rename, self.restore, self.restore)
        actions += (self.switch_link, self.change_flags, self.change_build, self.change_copy)
        action = self.random.choice(actions)
        print("--", action.__name__, action(self.tree / self.random.choice(self.HEADERS)))

    def save(self, path):
        text = value(self.random.choice("112"))
        if path.exists():
            self._back_up(path)
            save_with_its_old_date(path, text)
        else:
            os.utime(self.tree.write(path, text), (1e9, 1e9))
        return path, text

    def delete(self, path):
        if path.exists():
            self._back_up(path)
            path.unlink()
        return path

    def rename(self, path):
        target = self.tree / self.random.choice(self.HEADERS)
        if path.exists():
            target.parent.mkdir(exist_ok=True)
            path.replace(target)
        return path, target

    def restore(self, _):
        if self.backups:
            path, text, date = self.backups.pop(self.random.randrange(len(self.backups)))
            os.utime(self.tree.write(path, text), ns=(date, date))
            return path, text
        return None

    def switch_link(self, _):
        target = "two" if os.readlink(self.tree / "link") == "one" else "one"
        (self.tree / "link").unlink()
        (self.tree / "link").symlink_to(target)
        return target

    def change_flags(self, _):
        flags = self.random.choice(["-DV=1", "-DV=2", "-DW=1"])
        save_with_its_old_date(self.tree / "flags.rsp", flags)
        return flags

    def change_build(self, _):
        name, build = f"t{self.random.randrange(len(self.BUILDS))}", self.random.choice(self.BUILDS)
        self._back_up(self.tree / f"{name}.c")
        program(self.tree, name, build, self.OPENING)
        return name, build

    def change_copy(self, _):
        self._back_up(self.tree / "reader.c")
        return self._write_reader(self.random.choice([*self.COPIES, "// Nothing makes it."]))

    def _write_reader(self, copy):
        test = "TEST_NAMED: %t reader -c \"grep -q 'V 1' %T/data/v.h && echo PASSED\""
        self.tree.source("reader.c", copy, SHELL, test)
        return copy

    def _back_up(self, path):
        self.backups.append((path, path.read_text(), path.stat().st_mtime_ns))


@pytest.mark.parametrize("seed", range(int(os.environ.get("HIT_TEST_SEEDS", "1"))))
def test_after_any_edits_the_verdicts_are_those_of_a_fresh_folder(
    hit, tree, request, tracing, seed
):
    editor, fresh = Editor(tree, f"{request.node.name}{seed}"), Hit(hit.folder)
    fresh.build = hit.folder / "fresh"
    history = [hit.run(tree).verdicts]
    assert set(history[0].values()) == {"passed"}
    for _ in range(8):
        editor.edit()
        editor.edit()
        shutil.rmtree(fresh.build, ignore_errors=True)
        expected = fresh.run(tree)
        if not os.environ["HIT_NO_TRACING"]:
            assert passing(hit.run(tree, "--no-build")) <= passing(expected)
            assert ctest_passes(hit.build) <= passing(expected)
        assert hit.run(tree).verdicts == expected.verdicts
        history.append(expected.verdicts)
    assert len({str(each) for each in history}) > 1


def test_only_a_change_of_content_rebuilds_and_until_then_it_is_refused(hit, tree, tracing):
    names = {"edited", "deleted", "hidden", "library", "directive", "untouched"}
    for name in names - {"library"}:
        program(tree, name, f"{CC} -I%S/early -I%S/inc", f"#include <{name}.h>\n")
        tree.write(f"inc/{name}.h", value(1))
    start = "int v(void);\n#define V v()\n"
    program(tree, "library", "BUILD: %t %s LINK_OPTIONS -L%S/lib -lv", start)

    def write_library(number):
        source = tree.write("lib/v.txt", f"int v(void) {{ return {number}; }}")
        command = f"cc -xc -c -fPIC {source.name} && ar rc libv.a v.o && touch -d 2020-01-01 libv.a"
        subprocess.run(command, shell=True, cwd=tree / "lib", check=True)

    write_library(1)
    (tree / "early").mkdir()
    assert passing(hit.run(tree)) == names
    tree.write("inc/untouched.h", value(1))
    tree.write("inc/unrelated.h", value(2))
    assert steps_run(hit.run(tree, "-v")) == []

    save_with_its_old_date(tree / "inc/edited.h", value(2))
    (tree / "inc/deleted.h").unlink()
    tree.write("early/hidden.h", value(2))
    write_library(2)
    program(tree, "directive", f"{CC} -DV=2", "")
    assert passing(hit.run(tree, "--no-build")) == ctest_passes(hit.build) == {"untouched"}
    outcome = hit.run(tree, "-v")
    assert passing(outcome) == {"untouched"}
    assert steps_run(outcome) == sorted(names - {"untouched"})


def test_ctest_refuses_an_edited_test_line_and_no_known_failure_covers_what_is_stale(hit, tree):
    tree.script("line", "echo PASSED")
    tree.script("known", "false", 'TEST: %t XFAIL cpu "a bug"')
    assert hit.run(tree).status == 0
    assert ctest_passes(hit.build) == {"line", "known"}
    tree.script("line", "echo PASSED", "TEST: %t EXPECT_EXIT 3")
    tree.write("known.sh", "#!/bin/sh\necho PASSED\n")
    assert ctest_passes(hit.build) == set()
    assert hit.run(tree, "--no-build").verdicts == {"line": "failed", "known": "build-failed"}


def test_no_known_failure_covers_a_failed_build_once_it_is_stale(hit, tree, tracing):
    tree.source("a.c", CC, 'TEST: %t XFAIL cpu "a bug"', body='#include "v.h"\n' + MAIN)
    tree.write("v.h", "#error a bug")
    assert hit.run(tree).verdicts == hit.run(tree, "--no-build").verdicts == {"a": "xfail"}
    assert ctest_passes(hit.build) == {"a"}
    tree.write("v.h", value(1))
    assert hit.run(tree, "--no-build").verdicts == {"a": "build-failed"}
    assert ctest_passes(hit.build) == set()
    assert hit.run(tree).verdicts == {"a": "xpass"}


def test_no_known_failure_covers_a_failed_cmakecmd(hit, tree):
    tree.script("a", "false", "CMAKECMD: false", 'TEST: %t XFAIL cpu "a bug"')
    assert hit.run(tree).verdicts == hit.run(tree, "--no-build").verdicts == {"a": "build-failed"}


def test_a_header_saved_during_its_build_is_picked_up(hit, tree, tracing):
    """The `cc` on PATH waits for an editor just after the real one has read the header."""
    header, pipe = tree.write("inc/v.h", value(1)), hit.folder / "pipe"
    os.mkfifo(pipe)
    wrapper = f'#!/bin/sh\n{shutil.which("cc")} "$@"\necho > {pipe}; cat {pipe}\n'
    tree.write("bin/cc", wrapper).chmod(0o755)

    def edit_during_both_builds():
        for _ in range(2):
            pipe.read_text()
            save_with_its_old_date(header, value(2))
            pipe.write_text("")

    threading.Thread(target=edit_during_both_builds, daemon=True).start()
    program(tree, "a", f"{CC} -I%S/inc")
    env = {"PATH": f"{tree / 'bin'}:{os.environ['PATH']}"}
    assert hit.run(tree, env=env).verdicts == {"a": "passed"}
    assert hit.run(tree, "--no-build", env=env).verdicts == {"a": "build-failed"}
    assert hit.run(tree, env=env).verdicts == {"a": "failed"}


def test_the_variables_that_a_step_reads_count_and_others_do_not(hit, tree, tracing):
    tree.write("one/v.h", value(1))
    tree.write("two/v.h", value(2))
    program(tree, "path")
    program(tree, "named", f"{CC} -DV=$WANTED", "")
    env = {"CPATH": str(tree / "one"), "WANTED": "1"}
    assert hit.run(tree, env=env).status == 0
    elsewhere = {"SLURM_JOB_ID": "7", "HIP_VISIBLE_DEVICES": "0", "TMPDIR": str(hit.folder)}
    assert "path" not in steps_run(hit.run(tree, "-v", env=env | elsewhere))
    assert hit.run(tree, "--no-build").status == 0
    assert passing(hit.run(tree, env=env | {"WANTED": "2"})) == {"path"}
    assert passing(hit.run(tree, env=env | {"CPATH": str(tree / "two")})) == {"named"}


def test_another_compiler_on_the_path_rebuilds(hit, tree, tracing):
    program(tree, "a", start="#ifndef V\n#define V 1\n#endif\n")
    assert hit.run(tree).status == 0
    tree.write("bin/cc", f'#!/bin/sh\nexec {shutil.which("cc")} -DV=2 "$@"\n').chmod(0o755)
    env = {"PATH": f"{tree / 'bin'}:{os.environ['PATH']}"}
    assert hit.run(tree, env=env).verdicts == {"a": "failed"}


def test_a_link_among_system_headers_counts_though_gcc_opens_only_its_target(hit, tree):
    link = tree / "a/long/way/to/v.h"
    link.parent.mkdir(parents=True)
    link.symlink_to(tree.write("1.h", value(1)))
    program(tree, "a", f"{CC} -isystem %S/a/long/way/to")
    assert hit.run(tree).status == 0
    link.unlink()
    link.symlink_to(tree.write("2.h", value(2)))
    assert hit.run(tree).verdicts == {"a": "failed"}


def test_what_a_removed_directive_made_goes(hit, tree, tracing):
    tree.write("data/x.txt", "")
    made = ["directed_tests/data", "directed_tests/log.txt", "copied.txt"]
    tree.source(
        "a.c",
        "BUILD_CMD: data cp -r %S/data %T/",
        "BUILD_CMD: other echo > %T/log.txt",
        "CMAKECMD: copy %S/data/x.txt %B/copied.txt",
    )
    tree.script("b", "echo PASSED")
    hit.run(tree)
    assert all((hit.build / path).exists() for path in made)
    (tree / "a.c").unlink()
    assert hit.run(tree).status == 0
    assert [path for path in made if (hit.build / path).exists()] == []


def test_a_folder_that_a_test_wrote_into_is_made_anew(hit, tree, tracing):
    test = 'TEST_NAMED: %t a -c "touch %T/copy/litter; cat %T/copy/word"'
    tree.source("a.c", "BUILD_CMD: copy cp -r %S/data %T/copy", SHELL, test)
    for word, verdict in (("PASSED", "passed"), ("wrong", "failed")):
        tree.write("data/word", word)
        assert hit.run(tree).verdicts == {"a": verdict}


def test_a_step_that_talks_to_a_server_always_runs(hit, tree):
    address = f"\0hit-{uuid.uuid4()}"  # A path could be too long.
    client = f"import socket; socket.socket(socket.AF_UNIX).connect({address!r})"
    tree.source("a.c", f"BUILD_CMD: a {sys.executable} -S {tree.write('client.txt', client)}")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen(2)
        assert [steps_run(hit.run(tree, "-v")) for _ in range(2)] == [["a"], ["a"]]


def test_a_copied_build_folder_runs_without_its_original(hit, tree, tracing):
    tree.write("v.h", value(1))
    program(tree, "a", "BUILD: %t %s")
    program(tree, "b", "BUILD_CMD: %t %cc %S/%s -o %B/%T/%t")
    hit.run(tree, "--build-only")
    original, hit.build = hit.build, hit.folder / "deeper/copy"
    shutil.copytree(original, hit.build, symlinks=True)
    shutil.rmtree(original)
    assert passing(hit.run(tree, "--no-build")) == {"a", "b"}
    tree.write("v.h", value(2))
    assert set(hit.run(tree, "--no-build").verdicts.values()) == {"build-failed"}


def test_a_step_that_tracing_would_break_still_builds(hit, tree):
    tree.write("tool.txt", '#include <stdio.h>\nint main(void) { puts("#define V 1"); }\n')
    tree.source("tool.c", "BUILD_CMD: tool %cc -fsanitize=leak -xc %S/tool.txt -o %T/tool")
    program(tree, "a", "BUILD_CMD: %t %T/tool > %T/v.h && %cc %S/%s -I%T -o %T/%t")
    assert hit.run(tree).verdicts == {"a": "passed"}


def test_a_traced_command_has_all_the_cores(hit, tree):
    count = "$(for i in $(seq 500); do env -u OMP_NUM_THREADS nproc; done | sort -n | head -n 1)"
    tree.write("count.sh", f'echo "#define V ({count} == {len(os.sched_getaffinity(0))})"\n')
    program(tree, "a", "BUILD_CMD: %t sh %S/count.sh > %T/v.h && %cc %S/%s -I%T -o %T/%t")
    assert hit.run(tree).verdicts == {"a": "passed"}


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_under_another_tracer_compilations_are_still_reused(hit, tree):
    header = tree.write("v.h", value(1))
    program(tree, "a")
    program(tree, "b", f"{CC} && true")
    hit.program = ("strace", "-f", "-o", os.devnull, "-e", "trace=none", *hit.program)
    assert hit.run(tree).status == 0
    assert steps_run(hit.run(tree, "-v")) == ["b"]
    save_with_its_old_date(header, value(2))
    assert passing(hit.run(tree)) == set()


def test_a_precompiled_header_hides_no_change(hit, tree, tracing):
    header, env = tree.write("inc/v.h", value(1)), {"HIT_PRECOMPILE_AT_ONCE": "1"}
    build = "BUILD: %t %s HIPCC_OPTIONS -I%S/early -I%S/inc"
    tree.source("a.cpp", build, "TEST: %t", body='#include "v.h"\n' + MAIN)
    assert hit.run(tree, env=env).status == 0
    tree.write("inc/unrelated.h", "")
    assert steps_run(hit.run(tree, "-v", env=env)) == []
    tree.write("early/v.h", value(2))
    assert hit.run(tree, "--no-build").verdicts == {"a": "build-failed"}
    (tree / "early/v.h").unlink()
    save_with_its_old_date(header, value(2))
    assert hit.run(tree, env=env).verdicts == {"a": "failed"}
