"""What a developer waits for, apart from the tests themselves."""

import itertools
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.measure import Cost, Row, least_costs, memory_row
from bench.rig import Rig
from bench.trees import OWN_HEADER, TEST_WITH_OWN_HEADER, block, write_tree
from hit.errors import HitError

_ECHO = "BUILD_CMD: %t install /bin/echo %T/%t # -o %T/%t"
_TESTS_PER_FILE = 50


def edit_and_run(rig: Rig) -> Iterator[Row]:
    """Each edit is another value, which both the kernel and the host code hold."""
    source = rig.folder / "edited/small.cpp"
    source.parent.mkdir()
    source.with_name("own.h").write_text(OWN_HEADER)
    directives = block("BUILD: %t %s test_common.cpp", "TEST: %t")
    values = itertools.count()

    def edit() -> Cost:
        source.write_text(directives + TEST_WITH_OWN_HEADER.replace("VALUE", str(next(values))))
        return rerun()

    rerun = partial(rig.hit_run, source, "edit")
    rig.forget_builds()
    edit()  # This one writes the test.
    first, second = edit(), edit()
    stock = partial(rig.stock_hipcc, "-c", source)
    later, unchanged, hipcc = least_costs(rig.repeats, edit, rerun, stock)
    baseline = "stock hipcc -c", hipcc.seconds, "s"
    yield Row("Edit a test with a header, run it on cpu", later.seconds, *baseline, target=0.3)
    yield Row("Its first edit, measured once", first.seconds, *baseline)
    yield Row("Its second edit, measured once", second.seconds, *baseline)
    yield Row("Run it again, unchanged", unchanged.seconds, *baseline, target=0.08)


def overhead_per_test(rig: Rig) -> Iterator[Row]:
    """A file for each test, which runs `echo`. What a run of one test costs is taken off."""
    ours = block(_ECHO, "TEST: %t PASSED")
    runs = []
    for count in (1, 1 + rig.files):
        tree = write_tree(rig.folder / f"hit{count}", [ours] * count)
        runs.append(partial(rig.hit_run, tree, f"trivial{count}"))
        runs[-1]()
        tree = write_tree(rig.folder / f"lit{count}", ["RUN: /bin/echo PASSED\n"] * count, ".txt")
        (tree / "lit.cfg").write_text(
            "import lit.formats\n"
            "config.name, config.suffixes = 'trivial', ['.txt']\n"
            "config.test_format = lit.formats.ShTest()\n"
        )
        runs.append(partial(rig.run, sys.executable, _find_lit(), "-j1", tree))
    hit_one, lit_one, hit_all, lit_all = (each.seconds for each in least_costs(rig.repeats, *runs))
    hit, lit = (1000 * more / rig.files for more in (hit_all - hit_one, lit_all - lit_one))
    yield Row("Overhead per trivial test", hit, "lit", lit, "ms", target=0.6)


def many_tests(rig: Rig) -> Iterator[Row]:
    """A first run, which plans, configures, builds, tests and writes the results file."""
    text = block(_ECHO, *(f"TEST: %t PASSED {number}" for number in range(_TESTS_PER_FILE)))
    costs = []
    for count in (1, rig.tests, 10 * rig.tests):
        tree = write_tree(rig.folder / f"many{count}", [text] * -(-count // _TESTS_PER_FILE))
        results = str(rig.folder / "many.json")
        costs.append(rig.hit_run(tree, f"many{count}-build", "--json", results))
    _, few, many = costs  # The first leaves Python's bytecode for the others.
    work = f"First run of {10 * rig.tests} tests"
    yield Row(work, many.seconds, f"{rig.tests} tests", few.seconds, "s", target=11)
    yield memory_row(work, many)


def _find_lit() -> Path:
    if found := sorted(Path("/usr/lib").glob("llvm-*/build/utils/lit/lit.py")):
        return found[-1]
    raise HitError("LLVM's lit was not found", "install it (on Debian: llvm-15-tools or later)")
