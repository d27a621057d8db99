"""Lets CMake, the build and plain CTest notice that a plan is out of date."""

import os
import re
import shutil
import zlib
from collections.abc import Iterable
from pathlib import Path

from hit.files import write_if_changed
from hit.generate.project import GENERATION
from hit.generate.quoting import bracket
from hit.plan.model import Plan
from hit.platforms.cache import digest

_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./+-]+")


def as_planned(plan: Plan, file: Path) -> str:
    """The file with a checksum of the text that was scanned, for launcher/readiness.cpp."""
    return f"{zlib.crc32(plan.sources.text(file).encode('utf-8', 'surrogateescape'))}:{file}"


def write_planned_list(plan: Plan, setup_steps: Iterable[str]) -> None:
    """What `hit-step --replan` checks before each build."""
    files = dict.fromkeys([*(file.path for file in plan.files), *plan.sources.paths_read])
    entries = [*map(_folder_as_it_is, plan.folders), *(as_planned(plan, each) for each in files)]
    searched = dict.fromkeys(path for each in plan.settings_searched.values() for path in each)
    entries += [_settings_as_planned(plan, path) for path in searched]
    generation = zlib.crc32(plan.request.project.generation.encode())
    entries.append(f"{generation}:{GENERATION}")
    text = "".join(f"{entry}\0" for entry in (*entries, *setup_steps))
    write_if_changed(plan.request.build_root / ".hit/planned", text)


def write_settings_lists(plan: Plan) -> dict[Path, str]:
    """For each folder of tests, a list of where a hit.toml would count, for plain CTest."""
    lists = {}
    for folder, searched in plan.settings_searched.items():
        lists[folder] = f".hit/settings/{digest([folder])}"
        text = "".join(f"{_settings_as_planned(plan, path)}\0" for path in searched)
        write_if_changed(plan.request.build_root / lists[folder], text)
    return lists


def _settings_as_planned(plan: Plan, path: Path) -> str:
    return as_planned(plan, path) if os.path.lexists(path) else f"absent:{path}"


def _folder_as_it_is(folder: Path) -> str:
    names = sorted(name for name in os.listdir(os.fsencode(folder)) if not name.startswith(b"."))
    return f"{zlib.crc32(b''.join(name + b'/' for name in names))}:{folder}"


def write_watch_list(plan: Plan) -> None:
    """Makes CMake configure again when a scanned file changes, or a folder gains or loses one."""
    root = plan.request.build_root
    links = root / ".hit/watched"
    shutil.rmtree(links, ignore_errors=True)
    links.mkdir(parents=True)
    names = []
    for path in dict.fromkeys([*plan.folders, *plan.sources.paths_read]):
        # CMake's lists, Make and Ninja each stumble over other characters.
        if _PLAIN_PATH.fullmatch(str(path)):
            names.append(str(path))
        else:
            names.append(str(links / str(len(names))))
            Path(names[-1]).symlink_to(path)
    write_if_changed(root / ".hit/watched.cmake", f"_hit_watch({bracket(';'.join(names))})\n")
