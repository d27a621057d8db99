"""The ways to get hit into another project, each with the checkout out of reach."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

from conftest import ROOT

from hit import __version__

OFFLINE = ["--no-index", "--no-build-isolation", "--no-cache-dir"]
KERNEL_TEST = """\
/* HIT_START
 * BUILD: %t %s test_common.cpp
 * TEST: %t
 * HIT_END
 */
#include "test_common.h"
__global__ void nothing() {}
int main() {
  nothing<<<1, 1>>>();
  HIPCHECK(hipDeviceSynchronize());
  passed();
}
"""


def run(*command, cwd=None, succeeds=True, **variables):
    environment = {**os.environ, "PYTHONPATH": "", "HIT_PLATFORM": "cpu", **variables}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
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


def test_a_wheel_runs_the_example_and_catches_bugs_in_its_library(tmp_path):
    skip_builds = shutil.ignore_patterns("build")
    example = shutil.copytree(ROOT / "examples/vecops", tmp_path / "vecops", ignore=skip_builds)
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
    assert len(cases) == 7
    assert "<script" in (example / "build/report.html").read_text()

    def check(*options):
        command = ["cmake", "--build", example / "build", "--target", "check"]
        results = tmp_path / "results.json"
        words = shlex.join([*options, "--json", str(results)])
        run(*command, succeeds=False, PATH=path, HIT_ARGS=words)
        tests = json.loads(results.read_text())["tests"]
        assert len(tests) == len(cases)
        return {each["name"]: each["reason"] for each in tests if each["status"] != "passed"}

    # Only the sanitizer sees the second, since what it reads goes unused.
    library = example / "src/vecops.hip"
    text = library.read_text().replace("y[i] += factor", "y[i] -= factor")
    library.write_text(text.replace("i < count ? values[i] : 0", "values[i] * (i < count)"))
    wrong = {f"vecops_tests/saxpy_{name}.tst" for name in ("one", "part_of_a_block", "many")}
    wrong.add("Saxpy.ScalesAndAdds")
    reasons = check("--sanitize", "memory")
    assert reasons.keys() == {*wrong, "vecops_tests/sum_with_a_rest.tst"}
    finding = reasons["vecops_tests/sum_with_a_rest.tst"]
    assert str(library) in finding and "read of 4 bytes out of bounds" in finding
    assert check("--coverage", str(tmp_path / "lcov")).keys() == wrong
    assert f"SF:{library}\n" in (tmp_path / "lcov").read_text()


def test_an_install_from_git_runs_a_test_from_any_folder(tmp_path, tree):
    source = repository_in(tmp_path / "source")
    path = install(f"git+{source.as_uri()}", tmp_path / "venv")
    shutil.rmtree(source)
    test = tree.write("a.cpp", KERNEL_TEST)

    assert "1 passed" in run("hit", "run", test, "-B", tmp_path / "b", cwd="/", PATH=path)
    assert "gave the right values" in run("hit", "doctor", cwd="/", PATH=path)


def test_fetch_content_brings_the_functions_and_none_of_our_tests(tmp_path, tree):
    source = repository_in(tmp_path / "source")
    tree.write("tests/a.cpp", KERNEL_TEST)
    lists = f"""
        cmake_minimum_required(VERSION 3.25)
        project(user LANGUAGES NONE)
        include(FetchContent)
        FetchContent_Declare(hit GIT_REPOSITORY {source.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(hit)
        hit_add_directory_recursive(${{HIP_CTEST_CONFIG_DEFAULT}} tests mine)
    """
    tree.write("CMakeLists.txt", lists)
    run("cmake", "-S", tree, "-B", tree / "build")
    shutil.rmtree(source)

    assert "1 passed" in run("cmake", "--build", tree / "build", "--target", "check")
    listing = run("ctest", "--test-dir", tree / "build", "-N")
    assert [word for word in listing.split() if word.endswith(".tst")] == ["mine/a.tst"]
