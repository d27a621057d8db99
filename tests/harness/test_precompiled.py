"""The amd platform's hipcc must give what the stock one gives, byte for byte."""

import os
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from hit import resources
from hit.platforms import accelerator, amd

ARCHITECTURE = "--offload-arch=gfx906"
# Otherwise it is a hash of the flags, and our hipcc adds one to ask for the jobs.
UNIT_NAME = "-cuid=unit"
KERNEL = "__global__ void k(int* p) { *p = value() + __LINE__; }\nconst char* file = __FILE__;\n"
# It has no guard, so it must be read exactly once.
HEADER = """#ifndef VALUE
#define VALUE %d
#endif
__attribute__((device)) int value() { return VALUE; }
"""


class Compilers:
    """Both hipccs, in a folder with an awkward name and with a cache of their own."""

    def __init__(self, ours, stock, folder):
        self.ours, self.stock = ours, stock
        self.root = folder / 'a $b #"1'
        self.cache = folder / "cache"
        self.environment = os.environ | {"XDG_CACHE_HOME": str(self.cache)}
        self.flags = [ARCHITECTURE, UNIT_NAME, "-I", self.root / "first"]
        self.flags.append(f"-I{self.root / 'second'}")
        self.write("first/unrelated.h", "")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def call(self, hipcc, *arguments, **variables):
        return subprocess.run(
            [hipcc, *self.flags, *arguments],
            cwd=self.root,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            check=False,
        )

    def commands(self, *arguments, **variables):
        """What our hipcc runs."""
        done = self.call(self.ours, *arguments, HIPCC_VERBOSE="1", **variables)
        assert done.returncode == 0, done.stderr
        return [line for line in done.stderr.splitlines() if line.startswith("hipcc-cmd: ")]

    def headers_used(self, *arguments, **variables):
        """How many jobs took a precompiled header, to make the very file that stock hipcc makes."""
        output = self.root / "out"
        assert self.call(self.stock, *arguments, "-o", "out", **variables).returncode == 0
        expected = output.read_bytes()
        output.unlink()
        commands = self.commands(*arguments, "-o", "out", **variables)
        assert output.read_bytes() == expected
        assert " -###" in " ".join(commands)
        assert ARCHITECTURE not in commands[-1], "it fell back on the driver"
        return sum("-include-pch" in each and "-emit-pch" not in each for each in commands)


@pytest.fixture(scope="module")
def hipccs():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("HIT_STOCK_HIPCC", raising=False)
        ours = amd.find().hipcc
        patch.setenv("HIT_STOCK_HIPCC", "1")
        stock = amd.find().hipcc
    assert "hit-hipcc" in ours.read_text() and "hit-hipcc" not in stock.read_text()
    return ours, stock


@pytest.fixture
def compilers(hipccs, tmp_path):
    return Compilers(*hipccs, tmp_path)


@pytest.fixture
def quick(compilers):
    """For one side and without HIP's headers, a compilation takes a tenth of the time."""
    compilers.flags += ["--cuda-device-only", "-nogpuinc", "-nogpulib", "-c"]
    compilers.flags += ["-D__global__=__attribute__((global))"]
    compilers.write("second/value.h", HEADER % 1)
    compilers.write("k.cpp", '#include "value.h"\n' + KERNEL)
    return compilers


def test_each_side_and_architecture_gets_its_own_header(compilers):
    compilers.write("second/value.h", "#include <hip/hip_runtime.h>\n" + HEADER % 1)
    text = """\ufeff// comment\r\n/* another */ #include "value.h"\r
        __constant__ int scale;
        template <class T> __global__ void k(T* p) { *p = sinf(*p) * scale * warpSize + value(); }
        int main() { k<float><<<1, 1>>>(nullptr); return hipMemcpyToSymbol(scale, "", __LINE__); }
        """
    compilers.write("k.cpp", text)
    arguments = ["--offload-arch=gfx1030", "-c", "k.cpp"]
    compilers.commands(*arguments, "-o", "out")
    assert compilers.headers_used(*arguments) == 3

    (compilers.root / "out").rename(compilers.root / "k.o")
    assert compilers.call(compilers.stock, "k.o", "-o", "stock").returncode == 0
    compilers.commands("k.o", "-o", "learnt")
    (link,) = compilers.commands("k.o", "-o", "my $program")
    assert "clang" in link.split()[1]
    assert (compilers.root / "my $program").read_bytes() == (compilers.root / "stock").read_bytes()


def test_each_unit_keeps_a_name_of_its_own(quick):
    quick.flags.remove(UNIT_NAME)
    quick.write("other.cpp", '#include "value.h"\n' + KERNEL)
    quick.commands("k.cpp", "-o", "out")
    jobs = [" ".join(quick.commands(name, "-o", "out")) for name in ("k.cpp", "other.cpp")]
    assert all("-include-pch" in each for each in jobs)
    assert len({re.search(r" -cuid=(\w+)", each)[1] for each in jobs}) == 2


def test_a_header_is_precompiled_once_it_recurs_and_only_for_the_same_flags(quick):
    assert [quick.headers_used("k.cpp") for _ in range(3)] == [0, 1, 1]
    assert quick.headers_used("k.cpp", "-DVALUE=2") == 0
    assert quick.headers_used("k.cpp", HIPCC_COMPILE_FLAGS_APPEND="-DVALUE=3") == 0


@pytest.mark.parametrize(
    "opening",
    [
        '#define VALUE 9\n#include "value.h"\n',
        '// hidden \\\n#include "value.h"\n#define value() 7\n',
        '#if 0\n#include "value.h"\n#endif\n#define value() 8\n',
    ],
)
def test_what_comes_before_an_include_keeps_its_effect(quick, opening):
    quick.commands("k.cpp", "-o", "out")
    assert quick.headers_used("k.cpp") == 1
    quick.write("other.cpp", opening + KERNEL)
    quick.headers_used("other.cpp")


def test_every_change_of_the_headers_is_noticed(quick):
    probe = "#if __has_include(<sub/extra.h>)\n#define VALUE 4\n#endif\n"
    quick.write("second/value.h", probe + '#include "inner.h"\n')
    inner = quick.write("first/inner.h", HEADER % 1)
    quick.commands("k.cpp", "-o", "out")
    assert quick.headers_used("k.cpp") == 1

    before = inner.stat()
    inner.write_text(HEADER % 2)
    os.utime(inner, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert quick.headers_used("k.cpp") == 1
    for name, value in [("second/inner.h", 3), ("first/sub/extra.h", 0), ("first/value.h", 5)]:
        quick.write(name, HEADER % value)
        assert quick.headers_used("k.cpp") == 1

    quick.write("first/new.h", "")
    assert not any("-emit-pch" in each for each in quick.commands("k.cpp", "-o", "out"))
    quick.write("value.h", HEADER % 6)
    quick.headers_used("k.cpp")


@pytest.mark.parametrize(
    ("header", "rest"),
    [
        ("#define VALUE sizeof(__BASE_FILE__)\n", ""),
        (
            '#define N 1\n#pragma push_macro("N")\n#undef N\n#define N 2\n',
            '#pragma pop_macro("N")\n#define value() N\n',
        ),
    ],
)
def test_a_header_that_would_not_survive_is_read_afresh(quick, header, rest):
    quick.write("second/value.h", header + HEADER % 1)
    quick.write("k.cpp", '#include "value.h"\n' + rest + KERNEL)
    quick.commands("k.cpp", "-o", "out")
    quick.headers_used("k.cpp")


def test_all_of_an_opening_is_precompiled_once_its_source_is_edited(quick):
    def made_after_edit(value):
        opening = '#include "lower.h"\n#include "value.h"\n#include <last.h>\n'
        quick.write("k.cpp", f"{opening}{KERNEL}int edit = {value};\n")
        commands = quick.commands("k.cpp", "-o", "out")
        skipped = re.findall(r"-preamble-bytes=(\d+)", " ".join(commands))
        return sum("-emit-pch" in each for each in commands), skipped == [str(len(opening))]

    quick.write("second/lower.h", "#define VALUE 2\n")
    quick.write("second/last.h", "")
    made = [made_after_edit(value) for value in (1, 1, 1, 2, 3)]
    assert made == [(0, False), (2, False), (0, False), (1, True), (0, True)]
    for name, text in [("second/last.h", "#define value() 7\n"), ("first/lower.h", "")]:
        quick.write(name, text)
        assert made_after_edit(3) == (1, True)
        assert quick.headers_used("k.cpp") == 1


def test_a_layer_outlives_none_below_it(quick):
    for _ in range(2):
        quick.commands("k.cpp", "-o", "out")
    (first,) = (each for each in quick.cache.rglob("below") if not each.read_text())
    shutil.rmtree(first.parent)
    assert [quick.headers_used("k.cpp") for _ in range(2)] == [0, 1]


@pytest.mark.parametrize("flags", [[], ["-include", "second/value.h"]])
def test_a_projects_template_sees_the_overloads_that_follow_it(quick, flags):
    quick.write(
        "second/value.h",
        """#pragma once
        struct Thing {};
        template <class T> __attribute__((device)) int rank(T) { return 1; }
        template <class T> __attribute__((device)) int rank_of(T thing) { return rank(thing); }
        inline __attribute__((device)) int value() { return rank_of(Thing()); }
        """,
    )
    overload = "__attribute__((device)) int rank(Thing) { return 2; }\n"
    quick.write("k.cpp", '#include "value.h"\n' + overload + KERNEL)
    assert quick.headers_used("k.cpp", *flags, HIT_PRECOMPILE_AT_ONCE="1") == 1


def test_errors_are_the_stock_compilers_and_warnings_are_not_lost(quick):
    quick.write("second/value.h", "#warning from the header\n" + HEADER % 1)
    for _ in range(3):
        said = quick.call(quick.ours, "k.cpp", "-o", "out", "-lm").stderr
        assert said.count("warning: from the header") == 1
        assert said.count("-lm: 'linker' input unused") == 1

    quick.write("k.cpp", '#include "value.h"\nint wrong = value(1);\n')
    for arguments in (["k.cpp"], ["absent.cpp"], ["k.cpp", "--no-such-flag"]):
        ours, stock = (quick.call(each, *arguments) for each in (quick.ours, quick.stock))
        assert (ours.returncode, ours.stderr) == (stock.returncode, stock.stderr)
        assert ours.returncode != 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["--version"],
        ["--cxxflags", "k.cpp"],
        ["-E", "k.cpp"],
        ["--cuda-host-only", "-MD", "-MF-", "k.cpp"],
    ],
)
def test_questions_get_the_stock_answers(quick, arguments):
    expected = quick.call(quick.stock, *arguments).stdout
    assert expected
    assert [quick.call(quick.ours, *arguments).stdout for _ in range(2)] == [expected] * 2


def test_parallel_compilers_build_a_header_once(quick):
    with ThreadPoolExecutor(6) as pool:
        runs = list(pool.map(lambda n: quick.commands("k.cpp", "-o", f"{n}.o"), range(6)))
    made = (command for run in runs for command in run if "-emit-pch" in command)
    built = [re.search(r" -o (\S+)", command)[1] for command in made]
    assert len(built) == len(set(built)) > 0
    assert sum("-include-pch" in " ".join(run) for run in runs) >= 4
    assert quick.headers_used("k.cpp") == 1


def test_a_kill_while_precompiling_leaves_no_harm(quick, tmp_path):
    quick.commands("k.cpp", "-o", "out")
    with subprocess.Popen(
        [quick.ours, *quick.flags, "k.cpp", "-o", "out"],
        cwd=quick.root,
        env=quick.environment | {"HIPCC_VERBOSE": "1", "TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        assert any(b"-emit-pch" in line for line in process.stderr)
        os.killpg(process.pid, signal.SIGKILL)
    assert quick.headers_used("k.cpp") == 1


def test_a_damaged_or_unusable_cache_only_costs_time(quick):
    quick.commands("k.cpp", "-o", "out")
    assert quick.headers_used("k.cpp") == 1
    expected = (quick.root / "out").read_bytes()
    for header in quick.cache.rglob("*.pch"):
        header.write_bytes(b"damaged")
    for cache in (quick.cache, quick.write("file", "")):
        (quick.root / "out").unlink()
        quick.commands("k.cpp", "-o", "out", XDG_CACHE_HOME=str(cache))
        assert (quick.root / "out").read_bytes() == expected


def test_an_unknown_hip_gets_no_shortcut(tree, monkeypatch):
    tree.write("bin/hipcc", "#!/bin/sh\necho $# $1").chmod(0o755)
    tree.write("include/hip/hip_runtime.h", "")
    tree.write("lib/libamdhip64.so", "")
    version = "#define HIP_VERSION_MAJOR 9\n#define HIP_VERSION_MINOR 1\n"
    tree.write("include/hip/hip_version.h", version)
    monkeypatch.setenv("HIP_PATH", str(tree.root))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tree / "cache"))
    hipcc = amd.find().hipcc
    assert "hit-hipcc" not in hipcc.read_text()
    assert subprocess.check_output([hipcc, "k.cpp"]) == b"1 k.cpp\n"


def test_a_compiler_that_makes_other_code_gets_no_shortcut(tree, monkeypatch):
    real = accelerator.installed_project("hipcc accelerator", resources.PRECOMPILE, [])
    tree.write("bin/hit-hipcc", f'#!/bin/sh\nexec {real}/bin/hit-hipcc "$@" -O1').chmod(0o755)
    monkeypatch.setattr(accelerator, "installed_project", lambda *_: tree.root)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tree / "cache"))
    toolchain = amd.find()
    assert "hit-hipcc" not in toolchain.hipcc.read_text()
    assert toolchain.findings["headers"].endswith("makes other code with them")


def test_a_build_follows_the_headers_inside_a_precompiled_one(hit, tree):
    tree.write("value.h", '#include "inner.h"\n')
    tree.write("inner.h", "#define VALUE 1\n")
    for name in "abc":
        build = "BUILD_CMD: %t %hc --genco -nogpuinc %S/%s -o %T/%t.code"
        tree.source(f"{name}.cpp", build, body='#include "value.h"\nstatic_assert(VALUE, "");\n')
    arguments = [tree, "--platform=amd", "--arch=gfx906", "--build-only", "-j1"]
    assert hit.run(*arguments).status == 0
    tree.write("inner.h", "#define VALUE 0\n")
    assert list(hit.run(*arguments).verdicts.values()) == ["build-failed"] * 3
