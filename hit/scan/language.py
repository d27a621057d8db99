"""The directive language as tables, for the parser, the linter and the reference page."""

from dataclasses import dataclass, field

MAX_FILE_BYTES = 16 << 20
MAX_DIRECTIVES_PER_FILE = 10_000
MAX_DIRECTIVE_CHARACTERS = 32_000
MAX_COMBINATIONS = 1_000


@dataclass(frozen=True)
class DirectiveKind:
    """A row of the table of directives."""

    usage: str
    meaning: str
    required_words: int
    old_name: str = ""


DIRECTIVES = {
    "BUILD": DirectiveKind(
        "target sources...", "A program built by hipcc; sources are relative to the file", 2
    ),
    "BUILD_CMD": DirectiveKind(
        "target command...",
        "A shell command, run in the build root; its output is what follows the last `-o`",
        2,
    ),
    "TEST": DirectiveKind(
        "target args...", "A test; `target` may also be the output of a `BUILD_CMD`", 1, "RUN"
    ),
    "TEST_NAMED": DirectiveKind(
        "target name args...", "The same under a chosen name", 2, "RUN_NAMED"
    ),
    "TEST_CASES": DirectiveKind("target args...", "One test for each case in the target", 1),
    "CMAKECMD": DirectiveKind("args...", "Runs `cmake -E args...` at configure time", 1),
}

DIRECTIVE_BY_SPELLING = {
    spelling: name
    for name, kind in DIRECTIVES.items()
    for spelling in (name, kind.old_name)
    if spelling
}

BUILDS = ("BUILD", "BUILD_CMD")
TESTS = ("TEST", "TEST_NAMED", "TEST_CASES")


def _spellings(*current: str, **old: str) -> dict[str, str]:
    return {**{name: name for name in current}, **old}


PLATFORMS = _spellings(
    "amd", "nvidia", "cpu", "all", hcc="amd", rocclr="amd", vdi="amd", nvcc="nvidia"
)


@dataclass(frozen=True)
class Section:
    """A row of the table of sections."""

    on: tuple[str, ...]
    usage: str
    meaning: str
    choices: dict[str, str] = field(default_factory=dict)
    """The values that it takes, each with its current spelling."""
    form: str = ""
    """A regular expression for each value."""
    fewest: int = 0
    most: int | None = None


SECTIONS = {
    "HIPCC_OPTIONS": Section(("BUILD",), "flags...", "Flags for every platform"),
    "CLANG_OPTIONS": Section(("BUILD",), "flags...", "Flags for `amd` and `cpu`"),
    "NVCC_OPTIONS": Section(("BUILD",), "flags...", "Flags for `nvidia`"),
    "HCC_OPTIONS": Section(("BUILD",), "flags...", "Flags for hcc, which is gone: ignored"),
    "LINK_OPTIONS": Section(
        ("BUILD",), "flags...", "Link flags; a bare name is a CMake target, or else a library"
    ),
    "DEPENDS": Section(
        BUILDS, "targets...", "Targets of the same folder, or of CMake, to build first"
    ),
    "EXCLUDE_HIP_PLATFORM": Section(
        BUILDS + TESTS, "platforms...", "Not on these platforms; `amd` covers `cpu`", PLATFORMS
    ),
    "EXCLUDE_HIP_RUNTIME": Section(
        BUILDS + TESTS,
        "runtimes...",
        "Not with these runtimes; `amd` and `cpu` count as `rocclr`",
        _spellings("rocclr", "cuda", "hcc", vdi="rocclr"),
    ),
    "EXCLUDE_HIP_COMPILER": Section(
        BUILDS + TESTS,
        "compilers...",
        "Not with these compilers; `amd` and `cpu` use `clang`",
        _spellings("clang", "nvcc", "hcc"),
    ),
    "EXCLUDE_HIP_LIB_TYPE": Section(
        BUILDS + TESTS,
        "types...",
        "Not with this kind of runtime library; ours is always `shared`",
        _spellings("static", "shared"),
    ),
    "GPUS": Section(
        TESTS,
        "count",
        "Devices needed; with fewer, the test is `skipped`",
        form=r"[1-9][0-9]{0,3}",
        fewest=1,
        most=1,
    ),
    "EXCLUSIVE": Section(TESTS, "", "Shares its device with no other test", most=0),
    "TIMEOUT": Section(
        TESTS,
        "seconds",
        "The time limit, in place of the run's",
        form=r"(?=.*[1-9])[0-9]{0,9}\.?[0-9]{1,9}",
        fewest=1,
        most=1,
    ),
    "LABELS": Section(TESTS, "names...", "Labels, for `-L`", form=r"[\w.+:/-]+", fewest=1),
    "ENV": Section(
        TESTS, "NAME=value...", "Environment variables", form=r"[A-Za-z_]\w*=.*", fewest=1
    ),
    "EXPECT_EXIT": Section(
        TESTS,
        "status",
        "This exit status (0 to 255), in place of the `PASSED` rule",
        form=r"25[0-5]|2[0-4][0-9]|1?[0-9]{1,2}",
        fewest=1,
        most=1,
    ),
    "EXPECT_OUTPUT": Section(TESTS, '"regex"...', "Must all appear, in this order", fewest=1),
    "STDIN": Section(TESTS, "file", "The test's standard input", form=r".+", fewest=1, most=1),
    "EXPECT_STDOUT": Section(
        ("TEST", "TEST_NAMED"),
        "file",
        "[This standard output](#input-and-expected-output), in place of the `PASSED` rule",
        form=r".+",
        fewest=1,
        most=1,
    ),
    "XFAIL": Section(
        TESTS,
        'platform "reason"',
        "A known failure on that platform; never covers a timeout",
        fewest=2,
    ),
    "EXPECT_ERROR": Section(
        ("BUILD",),
        '"regex"',
        "Compiling must fail with this message; counts as a test",
        fewest=1,
        most=1,
    ),
    "SWEEP": Section(
        ("BUILD", *TESTS),
        "NAME=a,b,c...",
        "One build or test [for each combination](#sweeps), used as `%{NAME}`",
        fewest=1,
    ),
}

PATTERN_SECTIONS = ("EXPECT_OUTPUT", "EXPECT_ERROR")

PLACEHOLDERS = {
    "s": "The file's name",
    "t": "The file's name without its last extension",
    "S": "The source folder, absolute",
    "T": "The target folder, relative to the build root",
    "B": "The build root, absolute",
    "hc": "hipcc",
    "cc": "The C compiler",
    "cxx": "The C++ compiler",
    "hip-path": "A HIP prefix with `bin/hipcc`, `include/` and `lib/`",
    "rocm-path": "The ROCm prefix",
}
