"""Generated test trees."""

from pathlib import Path

_FILES_PER_FOLDER = 15
_LINES_PER_FILE = 200

SMALL_TEST = """\
#include "test_common.h"

__global__ void store(int* cell) { *cell = VALUE; }

int main() {
  int* cell = nullptr;
  HIPCHECK(hipHostMalloc(&cell, sizeof *cell));
  store<<<1, 1>>>(cell);
  HIPCHECK(hipDeviceSynchronize());
  HIPASSERT(*cell == VALUE);
  passed();
}
"""

OWN_HEADER = """\
#pragma once
#include "test_common.h"

template <int kValue>
__global__ void fill(int* cells) { cells[threadIdx.x] = kValue; }
"""

TEST_WITH_OWN_HEADER = """\
#include <vector>

#include "own.h"

int main() {
  std::vector<int> host(64);
  int* cells = nullptr;
  HIPCHECK(hipMalloc(&cells, host.size() * sizeof(int)));
  fill<VALUE><<<1, 64>>>(cells);
  HIPCHECK(hipMemcpy(host.data(), cells, host.size() * sizeof(int), hipMemcpyDeviceToHost));
  HIPASSERT(host.back() == VALUE);
  passed();
}
"""


def block(*directives: str) -> str:
    return "/* HIT_START\n" + "".join(f" * {each}\n" for each in directives) + " * HIT_END\n */\n"


def write_tree(root: Path, texts: list[str], suffix: str = ".cpp") -> Path:
    for number, text in enumerate(texts):
        path = root / f"subject{number // _FILES_PER_FOLDER}/test{number}{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return root


def typical_files(count: int) -> list[str]:
    """Like ROCm's: two files in three are tests with two TEST lines, and each has 200 lines."""
    filler = "".join(
        f"int check{line}(int* p) {{ return p[{line}]; }}  // one of many\n"
        for line in range(_LINES_PER_FILE)
    )
    test = block("BUILD: %t %s ../test_common.cpp", "TEST: %t", "TEST: %t --iterations 10")
    return [(test if number % 3 < 2 else "") + SMALL_TEST + filler for number in range(count)]
