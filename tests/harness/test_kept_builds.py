"""A kept cache serves another checkout, but never with what its own build wouldn't make."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import Hit, Tree

from hit.platforms.cache import cache_root
from hit.platforms.machine import Wishes, prepare

MAIN = '#include <stdio.h>\nint main(void) { puts(V == 1 ? "PASSED" : "no"); return 0; }\n'
BUILD = "BUILD: %t %s HIPCC_OPTIONS -I%S/early -I%S/inc"


class Checkout:
    """A folder with tests and a build folder. Its name must suit every shell and flag."""

    def __init__(self, root):
        self.root, self.tree, self.hit = root, Tree(root / "tests"), Hit(root)
        self.tree.script("idle", "echo PASSED")
        self.tree.write("early/unrelated.h", "")

    def program(self, name, start, build=BUILD):
        return self.tree.source(f"{name}.c", build, "TEST: %t", body=start + MAIN)

    def clone(self, root):
        shutil.copytree(self.tree, root / "tests", symlinks=True)
        return Checkout(root)

    def run(self, *options, **variables):
        return self.hit.run(self.tree, "-j1", *options, env=variables)

    def reused(self, *options, **variables):
        """Builds all, and returns the titles of the steps that came from the cache."""
        assert self.run("-R", "idle", *options, **variables).status == 0
        said = ""
        for step in (self.hit.build / ".hit/steps").glob("*.step"):
            command = [self.hit.build / ".hit/tools/bin/hit-step", f".hit/steps/{step.stem}"]
            environment = os.environ | variables
            said += subprocess.check_output(command, cwd=self.hit.build, env=environment, text=True)
        return set(re.findall(r"^Reusing (?:directed_tests/)?(.*)", said, re.MULTILINE))


def value(number):
    return f"#define V {number}\n"


def failing(outcome):
    return {name for name, verdict in outcome.verdicts.items() if verdict != "passed"}


@pytest.fixture
def cache(cpu_prefix, tmp_path, monkeypatch):
    """It is empty but for the user's tools."""
    prepare("cpu", Wishes("cpu"), needs_device=True)
    folder = tmp_path / "cache/hit"
    folder.mkdir(parents=True)
    for tool in cache_root().glob("*-" + "?" * 16):
        (folder / tool.name).symlink_to(tool)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.parent))
    monkeypatch.setenv("HIT_CPU_PREFIX", str(cpu_prefix))
    monkeypatch.setenv("HIT_KEEP_BUILDS", "1")
    return folder


@pytest.fixture
def first(cache, tmp_path):
    return Checkout(tmp_path / "first one")


@pytest.fixture
def elsewhere(tmp_path):
    return tmp_path / "a/deeper/second"


def test_a_clone_takes_what_is_unchanged_and_builds_the_rest(first, elsewhere):
    changed = {"source", "edited", "hidden", "linked", "probed", "flagged", "responding", "library"}
    for name in ("untouched", "edited", "hidden"):
        first.program(name, f"#include <{name}.h>\n")
        first.tree.write(f"inc/{name}.h", value(1))
    first.program("source", value(1))
    first.program("linked", "#include <linked.h>\n")
    first.tree.write("inc/two.h", value(2))
    (first.tree / "inc/linked.h").symlink_to("untouched.h")
    first.program("probed", f'#if __has_include("new.h")\n{value(2)}#else\n{value(1)}#endif\n')
    first.program("flagged", "", f"{BUILD} -DV=1")
    first.program("responding", "", f"{BUILD} @flags.rsp")
    start = "int v(void);\n#define V v()\n"
    first.program("library", start, "BUILD: %t %s LINK_OPTIONS -L../tests/lib -lv")

    def write_outside_of_c(checkout, number):
        Tree(checkout.hit.build).write("flags.rsp", f"-DV={number}")
        source = checkout.tree.write("lib/v.txt", f"int v(void) {{ return {number}; }}")
        command = "cc -xc -c -fPIC v.txt && ar rc libv.a v.o"
        subprocess.run(command, shell=True, cwd=source.parent, check=True)

    write_outside_of_c(first, 1)
    assert first.run().status == 0

    same = first.clone(elsewhere.with_name("same"))
    write_outside_of_c(same, 1)
    everything = changed | {"untouched"}
    assert same.reused() == everything | {f"{name}.c" for name in everything}

    second = first.clone(elsewhere)
    second.program("source", value(2))
    second.tree.write("inc/edited.h", value(2))
    second.tree.write("early/hidden.h", value(2))
    (second.tree / "inc/linked.h").unlink()
    (second.tree / "inc/linked.h").symlink_to("two.h")
    second.tree.write("new.h", "")
    second.program("flagged", "", f"{BUILD} -DV=2")
    write_outside_of_c(second, 2)
    assert second.reused() == {"untouched.c", "untouched", "library.c"}
    assert failing(second.run()) == changed


def test_what_came_from_the_cache_goes_stale_with_its_own_checkout(first, elsewhere):
    first.program("a", "#include <v.h>\n")
    first.tree.write("inc/v.h", value(1))
    first.run()
    second = first.clone(elsewhere)
    assert second.reused() == {"a.c", "a"}
    shutil.rmtree(first.root)
    outcome = second.run("-v")
    assert outcome.status == 0 and "building [" not in outcome.stdout
    second.tree.write("inc/v.h", value(2))
    assert second.run("--no-build").verdicts["a"] == "build-failed"
    assert second.run().verdicts["a"] == "failed"


def test_a_step_that_names_its_checkout_suits_no_other(first, elsewhere):
    first.tree.write("inc/v.h", value(1))
    first.program("literal", f'#include "{first.tree / "inc/v.h"}"\n')
    first.program(
        "searching", "#include <v.h>\n", f'BUILD: %t %s HIPCC_OPTIONS "-I{first.tree / "inc"}"'
    )
    shows = '#include <stdio.h>\nint main(void) { printf("%s\\nPASSED\\n", WHERE); }\n'
    quoted = "#define TEXT(x) #x\n#define QUOTED(x) TEXT(x)\n#define WHERE QUOTED(FOLDER)\n"
    first.tree.source("macro.c", f"{BUILD} -DFOLDER=%S", "TEST: %t", body=quoted + shows)
    by_cc = "BUILD_CMD: %t %cc %S/%s -DWHERE=__FILE__ -o %T/%t"
    first.tree.source("host.c", by_cc, "TEST: %t", body=shows)
    assert first.run().status == 0

    second = first.clone(elsewhere)
    first.tree.write("inc/v.h", value(2))
    assert second.reused() == set()
    outcome = second.run()
    assert failing(outcome) == {"literal", "searching"}
    for name in ("macro", "host"):
        said = subprocess.check_output([second.hit.build / "directed_tests" / name], text=True)
        assert said.startswith(str(second.tree.root))

    shutil.rmtree(first.hit.build)
    assert first.reused() - {"literal", "searching"} == {"macro.c", "macro", "host"}


def test_variables_and_tools_count_and_no_value_is_kept(first, elsewhere, cache, tmp_path):
    outside = Tree(tmp_path / "outside")
    wrapper = f'#!/bin/sh\nexec {shutil.which("cc")} -DV=$WANTED "$@"\n'
    outside.write("bin/cc", wrapper).chmod(0o755)
    for number in (1, 2):
        outside.write(f"{number}/v.h", value(number))
    first.program("path", "#include <v.h>\n")
    first.program("wrapped", "", "BUILD_CMD: %t %cc %S/%s -o %T/%t")
    usual = {"CPATH": str(outside / "1"), "WANTED": "1", "A_TOKEN": "1"}
    usual["PATH"] = f"{outside / 'bin'}:{os.environ['PATH']}"
    first.run(**usual)
    assert not any(b"A_TOKEN" in each.read_bytes() for each in cache.glob("kept-builds/*/*"))

    def reused_with(**variables):
        shutil.rmtree(first.hit.build)
        return first.reused(**usual | variables)

    assert reused_with(A_TOKEN="2") == {"path.c", "path", "wrapped"}
    assert reused_with(WANTED="2") == {"path.c", "path"}
    assert reused_with(CPATH=str(outside / "2")) == set()
    outside.write("bin/cc", wrapper.replace("$WANTED", "3"))
    assert reused_with() == {"path.c", "path"}


def test_a_large_tool_is_known_by_its_bytes(first, tmp_path):
    """Both have one size and one date."""

    def install(number):
        text = f'#!/bin/sh\nexec {shutil.which("cc")} -DV={number} "$@"\n'
        tool = Tree(tmp_path).write("bin/cc", text)
        os.truncate(tool, 17 << 20)
        tool.chmod(0o755)
        os.utime(tool, (1e9, 1e9))
        shutil.rmtree(first.hit.build, ignore_errors=True)
        return first.reused(PATH=f"{tool.parent}:{os.environ['PATH']}")

    first.program("a", "", "BUILD_CMD: %t %cc %S/%s -o %T/%t")
    assert [install(1), install(1), install(2)] == [set(), {"a"}, set()]


def test_a_step_with_a_date_or_a_second_output_runs_again(first):
    first.program("dated", f"{value(1)}const char* date = __DATE__;\n")
    first.program("stamped", value(1), "BUILD_CMD: %t %cc -DSTAMP=__DATE__ %S/%s -o %T/%t")
    first.program("listed", value(1), "BUILD_CMD: %t %cc %S/%s -MD -MF %T/%t.d -o %T/%t")
    first.run()
    shutil.rmtree(first.hit.build)
    assert first.reused() - {"dated"} == set()
    assert (first.hit.build / "directed_tests/listed.d").exists()


def test_a_damaged_cache_only_costs_time(first, elsewhere, cache):
    first.program("a", value(1))
    first.run()
    entries = list(cache.glob("kept-builds/*/*"))
    assert any(b"PASSED" in each.read_bytes() for each in entries)
    for each in entries:
        each.write_bytes(each.read_bytes().replace(b"PASSED", b"BROKEN"))
    assert first.clone(elsewhere).run().status == 0


def test_a_key_keeps_only_its_latest_results(first, cache):
    first.program("a", "#include <v.h>\n")
    for number in range(10):
        first.tree.write("inc/v.h", f"{value(1)}int number = {number};\n")
        first.run()
    keys = [each.name.partition("-")[0] for each in cache.glob("kept-builds/*/*")]
    assert max(map(keys.count, keys)) == 8


def test_findings_and_failed_checks_name_the_checkout_that_ran_them(first, elsewhere):
    first.tree.write(
        "inc/store.h",
        """\
        #include <hip/hip_runtime.h>
        __global__ void store(int* cells) { cells[threadIdx.x] = 1; }
        """,
    )
    overflows = """\
        #include "store.h"
        int main() {
          int* cells = nullptr;
          if (hipMalloc(&cells, 4) == hipSuccess) store<<<1, 2>>>(cells);
          return hipDeviceSynchronize();
        }
        """
    first.tree.source("kernel.cpp", BUILD, "TEST: %t", body=overflows)
    opens_itself = (
        '#include <assert.h>\n#include <stdio.h>\nint main(void) { assert(!fopen(__FILE__, "r")); }'
    )
    first.tree.source("check.c", f"{BUILD} -g", "TEST: %t", body=opens_itself)
    checks, variables = ("--sanitize", "memory"), {"HIT_PRECOMPILE_AT_ONCE": "1"}
    first.run(*checks, **variables)

    second = first.clone(elsewhere)
    assert second.reused(*checks, **variables) == {"kernel.cpp", "kernel", "check.c", "check"}
    outcome = second.run(*checks, **variables)
    assert outcome.tests["kernel"]["findings"][0]["file"] == str(second.tree / "inc/store.h")
    assert f"{second.tree / 'check.c'}:8: " in outcome.stdout
    assert str(first.root) not in outcome.stdout
    gdb = ["gdb", "-nx", "-batch", "-ex=list main", "directed_tests/check"]
    assert "fopen(__FILE__" in subprocess.check_output(gdb, cwd=second.hit.build, text=True)

    third = first.clone(elsewhere.with_name("third"))
    third.tree.write(
        "early/store.h", "#include <hip/hip_runtime.h>\n__global__ void store(int*) {}"
    )
    assert third.reused(*checks, **variables) == {"check.c", "check"}


def test_a_wish_that_cannot_be_met_is_not_ignored(first):
    outcome = first.run(HIT_NO_TRACING="1")
    assert "HIT_KEEP_BUILDS has no effect" in outcome.stdout + outcome.stderr
    assert "HIT_KEEP_BUILDS is 'yes'" in first.run(HIT_KEEP_BUILDS="yes").stderr
