"""`--sanitize`, on the CPU device and on an NVIDIA GPU where there is one."""

import re

import pytest
from conftest import ROOT

from hit.platforms.devices import gpu_vendors_present

BUGS = ROOT / "tests/harness/hidden_bugs"


@pytest.mark.parametrize("platform", sorted({"cpu", *gpu_vendors_present()} - {"amd"}))
@pytest.mark.parametrize(
    ("sanitizer", "names"),
    [("memory", ["after_free", "dynamic_shared", "past_end"]), ("race", ["no_barrier"])],
)
def test_a_hidden_bug_fails_with_its_kernel_thread_and_line(hit, platform, sanitizer, names):
    outcome = hit.run(BUGS, "--platform", platform, "--sanitize", sanitizer, "-R", "|".join(names))
    assert outcome.verdicts == dict.fromkeys(names, "failed")
    for name, test in outcome.tests.items():
        line = (BUGS / f"{name}.cpp").read_text().partition("// the bug")[0].count("\n") + 1
        assert f"{name}.cpp:{line}" in test["output"]
        assert "buggy" in test["output"]
        assert re.search(r"[Tt]hread \(\d+,0,0\)", test["output"])


@pytest.mark.parametrize("sanitizer", ["memory", "race"])
def test_a_kernel_without_its_checks_fails_by_name(hit, tree, sanitizer):
    body = """
        #include <hip/hip_runtime.h>
        __global__ void unchecked(int) {}
        int main() {
          unchecked<<<1, 1>>>(0);
          puts("PASSED");
          return hipDeviceSynchronize();
        }
    """
    compiles = "BUILD_CMD: object %hip-path/bin/hipcc -c %S/%s -o %T/plain.o"
    links = "BUILD_CMD: %t %cxx %T/plain.o -L%hip-path/lib -lamdhip64 -o %T/%t DEPENDS object"
    tree.source("a.cpp", compiles, links, "TEST: %t", body=body)
    test = hit.run(tree, "--sanitize", sanitizer).tests["a"]
    assert test["status"] == "failed"
    assert f"kernel unchecked(int) has no {sanitizer} checks" in test["reason"]
