"""How a first configure grows with the tree."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.measure import Cost, Row, least_costs, memory_row
from bench.rig import ARCHITECTURE, Rig
from bench.trees import typical_files, write_tree
from hit import resources
from hit.generate.quoting import bracket
from hit.platforms.cache import generator_arguments


def scaling(rig: Rig) -> Iterator[Row]:
    projects = [_project(rig, count) for count in (rig.files, 10 * rig.files)]
    small, large = least_costs(rig.repeats, *(partial(_configure, rig, each) for each in projects))
    work = f"Configure {10 * rig.files} files"
    yield Row(work, large.seconds, f"{rig.files} files", small.seconds, "s", target=11)
    yield memory_row(work, large)


def _project(rig: Rig, count: int) -> Path:
    root = rig.folder / f"project{count}"
    write_tree(root / "src", typical_files(count))
    (root / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\n"
        "project(generated LANGUAGES NONE)\n"
        f"include({bracket(resources.CMAKE / 'HIT.cmake')})\n"
        "hit_add_directory_recursive(src directed_tests)\n"
    )
    return root


def _configure(rig: Rig, project: Path) -> Cost:
    shutil.rmtree(project / "build", ignore_errors=True)
    settings = ["-DHIT_PLATFORM=amd", f"-DOFFLOAD_ARCH_STR={ARCHITECTURE}", *generator_arguments()]
    return rig.run("cmake", "-S", project, "-B", project / "build", *settings)
