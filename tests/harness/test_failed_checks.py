"""A failed check fails the test, in whichever process or thread it happens."""

import re
import subprocess

import pytest
from conftest import Hit, Tree

PROGRAM = r"""
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hit/verdict.h"

static void* check(void* unused) { HIPASSERT(unused != NULL); return unused; }

int main(int argc, char** argv) {
  const char way = argv[1][0];
  if (way == 'm') check(NULL);
  if (way == 't') {  // The thread never gets to print.
    pthread_t thread;
    flockfile(stdout);
    pthread_create(&thread, NULL, check, NULL);
    sleep(1);
    puts("PASSED");
    fflush(stdout);
    _exit(0);
  }
  int ends[2];
  if (pipe(ends) == 0 && fork() == 0) {
    if (way == 'a') setenv("HIT_CHECKS_MAY_FAIL", "1", 1);
    if (way != 'a' && !freopen("/dev/null", "w", stdout)) return 2;
    if (way == 'e') execle(argv[0], argv[0], "main", NULL, (char*[]){NULL});
    if (way == 'o' && (setsid() < 0 || fork() > 0)) return 0;
    if (way != 's') check(NULL);
    return 0;
  }
  close(ends[1]);
  if (read(ends[0], ends, 1) != 0) return 2;
  if (argc > 2 && argv[2][0] == 'k') abort();
  if (argc > 2) return atoi(argv[2]);
  passed();
}
"""
CASES = {
    "sound": ("sound", "passed"),
    "fork": ("fork", "failed"),
    "exec": ("exec", "failed"),
    "orphan": ("orphan", "failed"),
    "thread": ("thread", "failed"),
    "then_skips": ("fork 127", "failed"),
    "then_aborts": ("fork kill", "failed"),
    "then_as_expected": ("fork 3 EXPECT_EXIT 3", "failed"),
    "by_status": ("fork 0 EXPECT_EXIT 0", "failed"),
    "known": ('fork XFAIL cpu "a bug"', "xfail"),
    "meant_to_fail": ("main EXPECT_EXIT 1", "passed"),
    "allowed_by_the_child": ("allowed", "passed"),
    "allowed_by_the_directive": ("fork ENV HIT_CHECKS_MAY_FAIL=1", "passed"),
}
EXPECTED = {name: verdict for name, (_, verdict) in CASES.items()}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    hit = Hit(tmp_path_factory.mktemp("checks"))
    tests = (f"TEST_NAMED: %t {name} {words}" for name, (words, _) in CASES.items())
    tree = Tree(hit.folder / "suite")
    tree.source("a.c", "BUILD: %t %s", *tests, body=PROGRAM)
    return hit, hit.run(tree, env={"HIT_CHECKS_MAY_FAIL": "1"})


def test_no_parent_hides_a_failed_check(judged):
    assert judged[1].verdicts == EXPECTED
    assert re.search(r"a\.c:\d+: error: assertion unused", judged[1].tests["exec"]["reason"])


def test_nor_under_plain_ctest(judged):
    done = subprocess.run(["ctest"], cwd=judged[0].build, capture_output=True, text=True)
    failed = set(re.findall(r"/(\w+)\.tst \(Failed\)", done.stdout))
    assert failed == {name for name, verdict in EXPECTED.items() if verdict == "failed"}
