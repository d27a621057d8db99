"""`--coverage`. A line that ends in a number, as a comment, must have run that often."""

import re

import pytest

SHARED = """
    #pragma once
    #include <hip/hip_runtime.h>
    __host__ __device__ inline int twice(int value) {
      return 2 * value;  // 131
    }
    __device__ inline int never_called(int value) {
      return value;  // 0
    }
"""
PROGRAM = """
    #include "shared.h"
    #include "test_common.h"
    __global__ void fill(int* out) {
      __shared__ int first;
      if (threadIdx.x == 0) {
        first = 1;  // 2
      }
      __syncthreads();
      if (first != 1) {
        *out = -1;  // 0
      }
      out[blockIdx.x * 64 + threadIdx.x] = twice(first);  // 128
    }
    int main(int argc, char**) {
      int* out;
      HIPCHECK(hipMalloc(&out, 128 * sizeof(int)));
      if (argc == twice(1)) {  // 3
        fill<<<2, 64>>>(out);  // 1
      }
      HIPCHECK(hipDeviceSynchronize());
      passed();
    }
"""
TWIN = """
    #include <hip/hip_runtime.h>
    __global__ void same_name() {
      printf("PASSED\\n");  // %d
    }
    int main(int argc, char**) {
      if (argc > 1) {
        same_name<<<1, 1>>>();  // %d
      }
      puts("PASSED");
      return hipDeviceSynchronize();
    }
"""


def counts_in(lcov):
    return {
        path: {int(line): int(n) for line, n in re.findall(r"^DA:(\d+),(\d+)", body, re.MULTILINE)}
        for path, body in re.findall(r"SF:([^\n]*)\n(.*?)end_of_record", lcov, re.DOTALL)
    }


def assert_counts_as_marked(lcov, *sources):
    found = counts_in(lcov.read_text())
    assert sorted(found) == sorted(map(str, sources))
    for source in sources:
        lines = enumerate(source.read_text().split("\n"), 1)
        marked = {n: int(mark[1]) for n, line in lines if (mark := re.search(r"// (\d+)$", line))}
        assert marked
        assert {line: found[str(source)].get(line) for line in marked} == marked
    return [count for lines in found.values() for count in lines.values()]


def test_host_and_kernel_lines_are_counted_over_all_tests(hit, tree):
    tests = ["TEST: %t", "TEST_NAMED: %t again", "TEST_NAMED: %t launching go"]
    sources = [
        tree.write("shared.h", SHARED),
        tree.source("fill.cpp", "BUILD: %t %s test_common.cpp", *tests, body=PROGRAM),
        tree.source("runs.cpp", "BUILD: %t %s", "TEST: %t go", body=TWIN % (1, 1)),
        tree.source("idles.cpp", "BUILD: %t %s", "TEST: %t", body=TWIN % (0, 0)),
    ]
    for _ in range(2):  # The second run starts from nothing too.
        outcome = hit.run(tree, "--coverage", "lines.info", "--sanitize", "race")
        assert outcome.status == 0
        counts = assert_counts_as_marked(hit.folder / "lines.info", *sources)
    assert f"coverage: {sum(map(bool, counts))} of {len(counts)} lines (" in outcome.stdout
    assert re.search(r"host [1-9]\d* of .*, kernels [1-9]\d* of", outcome.stdout)
    assert list(hit.folder.rglob("*.profraw")) == []
    shared = next(each for each in outcome.report["coverage"] if each["file"] == str(sources[0]))
    assert 5 in shared["host_ran"] and 5 in shared["kernel_ran"] and 8 in shared["kernel_missed"]


def test_device_code_that_is_linked_late_is_counted(hit, tree):
    kernel = """
        #include "shared.h"
        __device__ int other();
        __global__ void both(int* out) {
          *out = twice(1) + other();  // 65
        }
        int main() {
          int* out;
          if (hipMalloc(&out, twice(2)) == hipSuccess) both<<<65, 1>>>(out);
          puts("PASSED");
          return hipDeviceSynchronize();
        }
    """
    other = '#include "shared.h"\n__device__ int other() {\n  return twice(2);  // 65\n}\n'
    build = "BUILD: %t %s other.cpp HIPCC_OPTIONS -fgpu-rdc"
    sources = [tree.write("shared.h", SHARED), tree.write("other.cpp", other)]
    sources.append(tree.source("late.cpp", build, "TEST: %t", body=kernel))
    assert hit.run(tree, "--coverage", "lines.info").status == 0
    assert_counts_as_marked(hit.folder / "lines.info", *sources)


def test_a_program_that_crashes_keeps_its_lines_in_the_report(hit, tree):
    body = "#include <stdlib.h>\nint main() {\n  abort();  // 0\n}\n"
    source = tree.source("crashes.c", "BUILD: %t %s", "TEST: %t", body=body)
    outcome = hit.run(source, "--coverage", "lines.info")
    assert (outcome.status, outcome.verdicts) == (1, {"crashes": "crashed"})
    assert_counts_as_marked(hit.folder / "lines.info", source)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--platform", "amd"], "--coverage is not supported on amd"),
        (["--platform", "nvidia"], "--coverage is not supported on nvidia"),
        (["--debug"], "--debug and --coverage don't go together"),
        (["--slurm", "2"], "--slurm and --coverage don't go together"),
    ],
)
def test_it_is_refused_where_it_cannot_count_and_leaves_no_old_file(hit, tree, options, message):
    tree.script("a", "echo PASSED")
    old = tree.write("lines.info", "SF:old\n")
    outcome = hit.run(tree, "--coverage", old, *options)
    assert (outcome.status, old.exists()) == (2, False)
    assert message in outcome.stderr
