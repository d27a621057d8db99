"""test_common and the suite's checks, as programs see them. One program holds every scenario."""

import re
import subprocess
from pathlib import Path

import pytest

from hit.scan import common
from hit.scan.tokens import code_tokens

TESTS = Path(__file__).resolve().parents[1]
COMMON = TESTS / "common"
PROBES = Path(__file__).parent / "test_common"


def compile_with(*command, env=None):
    return subprocess.run(
        [*map(str, command), f"-I{COMMON}"], capture_output=True, text=True, env=env, check=False
    )


def build(*command, env=None):
    result = compile_with(*command, env=env)
    assert result.returncode == 0, result.stderr


def run(*command):
    return subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=60,
        check=False,
    )


@pytest.fixture(scope="module")
def probe(cpu_prefix, tmp_path_factory):
    program = tmp_path_factory.mktemp("test_common") / "probe"
    sources = [PROBES / "probe.cpp", COMMON / "test_common.cpp", COMMON / "timer.cpp"]
    build(cpu_prefix / "bin/hipcc", "-std=c++17", f"-I{TESTS / 'src'}", *sources, "-o", program)
    return lambda *arguments: run(program, *arguments)


@pytest.mark.parametrize(
    "scenario",
    [
        "passed-in-void",
        "passed-in-void-template",
        "passed-in-static-member",
        "passed-in-thread",
        "passed-in-lambda",
        "passed-after-unfinished-line",
        "no-semicolons",
        "kernels",
        "parsers",
        "timer",
        "helpers-as-values",
    ],
)
def test_passes(probe, scenario):
    result = probe(scenario)
    assert result.returncode == 0, result.stdout
    assert "PASSED!" in result.stdout.splitlines()


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("failure-after-passed-in-helper", "the caller went on"),
        ("passed-in-untaken-branch", "the other branch"),
        ("failure-after-output", "from iostream\nfrom stdio\n"),
        ("failure-in-threads", "thread gave up"),
        ("failure-in-callback", "callback gave up"),
        ("assert", "assertion 7 % 4 == 0 is false"),
        ("hipcheck", "hipSetDevice(-1) returned hipErrorInvalidDevice (101), expected hipSuccess"),
        ("hipcheck-api", "returned hipSuccess (0), expected hipErrorInvalidValue"),
        ("check-test", "element 2 is 9, expected 3"),
        ("check-test-expecting-mismatch", "some should differ"),
        ("check-vector-add", "1 of 3 elements differ"),
        ("check-array", "x=2, y=1, z=0"),
        ("check-close", "1 of 6 elements differ by more than 5 absolute; the worst is [2]: 9, exp"),
        ("huge-array", "overflow"),
        ("free-arrays", "hipFree(array) returned hipErrorInvalid"),
        ("no-threads", "a block needs at least one thread"),
        ("suite-vectors", "values[1] is 2, expected 5; 2 of 3 elements differ"),
        ("suite-lengths", "has 3 elements, expected 2"),
        ("suite-signs", "is -1, expected 18446744073709551615"),
        ("suite-nan", "is nan, expected 1"),
        ("suite-near", "is 1.25, expected 1"),
        ("suite-between", "is 3, expected from 1 to 2"),
        ("suite-refused", "hipSetDevice(0) succeeded"),
    ],
)
def test_fails_with_status_1_and_says_why(probe, scenario, message):
    result = probe(scenario)
    assert result.returncode == 1, result.stdout
    assert message in result.stdout
    assert result.stdout.count("TEST FAILED") == 1
    (line,) = re.findall(r"probe\.cpp:(\d+): error: ", result.stdout)
    named = (PROBES / "probe.cpp").read_text().splitlines()[int(line) - 1]
    assert f'"{scenario}"' in named or "failed(" in named


def test_the_scanner_knows_the_names_that_the_headers_have():
    def names_in(*patterns):
        files = (path for pattern in patterns for path in COMMON.glob(pattern))
        return {token.text for path in files for token in code_tokens(path.read_text())}

    plain, catch2 = names_in("*.h", "hit/*.h"), names_in("*.hh", "hit/kernels.h", "compare*.h")
    assert {*common.NOT_UNDER_CATCH2, *common.ALSO_UNDER_CATCH2} <= plain
    assert catch2 >= common.ALSO_UNDER_CATCH2
    assert {path.name for path in COMMON.glob("*.cpp")} == set(common.SOURCES)


def test_skip_ends_with_its_reason(probe):
    result = probe("suite-skip")
    assert (result.returncode, result.stdout) == (127, "no such hardware\n")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], "N=4194304 tests=-1 iterations=1 byte=66 word=deadbeef rest="),
        (["-N", "256M", "--tests", "0x0A"], "N=268435456 tests=10 "),
        (["--N", "5G"], "N=5368709120 "),
        (["--memsetval", "0xa6", "--memsetD32val", "0xCAFEBABE"], "byte=166 word=cafebabe"),
        ([" ", "a", "-i", "3", "--b"], "iterations=3 byte=66 word=deadbeef rest=a,--b,"),
    ],
)
def test_options_set_the_globals(probe, arguments, expected):
    assert expected in probe("options", *arguments).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["-N", "junk"],
        ["-N", "12x"],
        ["-N", "-1"],
        ["-N", ""],
        ["-N", "17179869184G"],
        ["-N", "99999999999999999999"],
        ["-N"],
        ["--iterations", "4294967297"],
        ["--threadsPerBlock", "0"],
        ["--memsetval", "256"],
        ["--unknown"],
    ],
)
def test_bad_options_fail_and_are_named(probe, arguments):
    result = probe("strict-options", *arguments)
    assert result.returncode == 1
    assert arguments[0] in result.stdout
    assert "probe.cpp:" in result.stdout


@pytest.mark.parametrize("compiler", [["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]])
def test_host_compilers_need_only_the_header(cpu_prefix, tmp_path, compiler):
    program = tmp_path / "plain"
    hip = ["-D__HIP_PLATFORM_AMD__", f"-isystem{cpu_prefix}/include", f"-L{cpu_prefix}/lib"]
    link = [f"-Wl,-rpath,{cpu_prefix}/lib", "-lamdhip64", "-o", program]
    build(*compiler, "-Wall", "-Wextra", "-Werror", *hip, PROBES / "plain.c", *link)
    assert run(program).stdout.split() == ["PASSED!"]
    assert run(program, "fail").returncode == 1


@pytest.mark.parametrize("compiler", ["c++", "{}/llvm/bin/clang++"], ids=["host", "clang"])
def test_our_source_bears_a_strict_projects_warnings(cpu_prefix, compiler):
    warnings = "error all extra pedantic shadow conversion old-style-cast double-promotion"
    flags = [*(f"-W{each}" for each in warnings.split()), "-std=c++17", "-fsyntax-only"]
    hip = ["-D__HIP_PLATFORM_AMD__", f"-isystem{cpu_prefix}/include"]
    build(compiler.format(cpu_prefix), *flags, *hip, COMMON / "test_common.cpp")


def test_a_trees_own_source_fits_our_header(cpu_prefix, tmp_path):
    hip = ["-D__HIP_PLATFORM_AMD__", f"-isystem{cpu_prefix}/include"]
    build("c++", "-std=c++11", *hip, PROBES / "own_source.cpp", "-o", tmp_path / "own")
    assert run(tmp_path / "own").stdout.split() == ["PASSED!"]


@pytest.mark.parametrize("flags", [[], ["-O2", "-ffast-math"]], ids=["exact", "fast-math"])
def test_arrays_are_compared_within_a_tolerance(cpu_prefix, tmp_path, flags):
    source, program = PROBES / "closeness.cpp", tmp_path / "closeness"
    build(cpu_prefix / "bin/hipcc", "-std=c++11", "-Wall", "-Werror", *flags, source, "-o", program)
    assert run(program).stdout.split() == ["PASSED!"]
