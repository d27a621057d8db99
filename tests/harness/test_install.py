"""The ways to get hit into another project, each with the checkout out of reach."""

import os
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from conftest import ROOT

from hit import __version__

OFFLINE = ["--no-index", "--no-build-isolation", "--no-cache-dir"]
EXAMPLE_TESTS = {f"saxpy_tests/{name}.tst" for name in ("one", "part_of_a_block", "many")}


def run(*command, cwd=None, **variables):
    environment = {**os.environ, "PYTHONPATH": "", "HIT_PLATFORM": "cpu", **variables}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def repository_in(folder):
    """The working tree as it is now, committed."""
    ignored = shutil.ignore_patterns(".*", "build", "build-*", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=ignored, symlinks=True)
    run("git", "init", "-q", "-b", "main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "All", cwd=folder)
    return folder


def install(what, folder):
    """Returns a PATH with that `hit` first."""
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", folder)
    run(folder / "bin/python", "-m", "pip", "install", *OFFLINE, what)
    return f"{folder / 'bin'}:{os.environ['PATH']}"


@pytest.fixture
def example(tmp_path):
    skip_builds = shutil.ignore_patterns("build")
    return shutil.copytree(ROOT / "examples/saxpy", tmp_path / "saxpy", ignore=skip_builds)


def test_a_wheel_runs_the_example_through_find_package(tmp_path, example):
    source = repository_in(tmp_path / "source")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", tmp_path, source)
    (wheel,) = tmp_path.glob("hit-*.whl")
    modules = {str(path.relative_to(ROOT)) for path in (ROOT / "hit").rglob("*.py")}
    assert modules <= set(zipfile.ZipFile(wheel).namelist())
    shutil.rmtree(source)
    path = install(wheel, tmp_path / "venv")

    assert run("hit", "--version", PATH=path) == f"hit {__version__}\n"
    assert run("hit", "--cmake-dir", PATH=path).startswith(str(tmp_path / "venv"))
    run(example / "ci.sh", PATH=path)
    cases = list(ElementTree.parse(example / "build/junit.xml").iter("testcase"))
    assert len(cases) == len(EXAMPLE_TESTS)
    assert "<script" in (example / "build/report.html").read_text()
    assert "3 passed" in run("cmake", "--build", example / "build", "--target", "check")


def test_an_install_from_git_runs_a_test_from_any_folder(tmp_path, example):
    source = repository_in(tmp_path / "source")
    path = install(f"git+{source.as_uri()}", tmp_path / "venv")
    shutil.rmtree(source)
    shutil.copy(example / "include/saxpy.h", example / "tests")

    output = run(
        "hit", "run", example / "tests/values.cpp", "-B", tmp_path / "b", cwd="/", PATH=path
    )
    assert "3 passed" in output
    assert "gave the right values" in run("hit", "doctor", cwd="/", PATH=path)


def test_fetch_content_brings_the_functions_and_none_of_our_tests(tmp_path, example):
    source = repository_in(tmp_path / "source")
    fetch = (
        "include(FetchContent)\n"
        f"FetchContent_Declare(hit GIT_REPOSITORY {source.as_uri()} GIT_TAG main)\n"
        "FetchContent_MakeAvailable(hit)"
    )
    lists = example / "CMakeLists.txt"
    text = lists.read_text().replace("find_package(HIT REQUIRED)", fetch)
    lists.write_text(text.replace("recursive(", "recursive(${HIP_CTEST_CONFIG_DEFAULT} "))
    run("cmake", "-S", example, "-B", example / "build")
    shutil.rmtree(source)

    assert "3 passed" in run("cmake", "--build", example / "build", "--target", "check")
    listing = run("ctest", "--test-dir", example / "build", "-N")
    assert {word for word in listing.split() if word.endswith(".tst")} == EXAMPLE_TESTS
