"""Readies a user's CMake project for a `check`, whose options may change its own targets too."""

import os
from pathlib import Path

from hit.errors import HitError
from hit.generate.consumers import collect_link_lines
from hit.generate.project import ProjectRequest, read_project_request
from hit.run.build import build_prerequisites, configure_again
from hit.run.config import RunConfig

_CHECKS_VARIABLE = "HIT_CHECKS"  # The toolchain file reads it; see hit/platforms/cpu.py.


def refresh_project(root: Path, config: RunConfig) -> None:
    """`config` is what the options mean as far as the last configure can tell."""
    _ask_for_checks(read_project_request(root), config)
    configure_again(root)


def ready_project(project: ProjectRequest, config: RunConfig, platform: str) -> ProjectRequest:
    root, facts = project.request.build_root, project.request.project
    uses_targets = facts.linked or any(facts.answers.values()) or facts.has_other_tests
    if uses_targets and "cpu-prefix" in project.settings and platform != "cpu":
        problem = f"the targets of {root} are built for the CPU device, and not for {platform}"
        raise HitError(problem, "configure another folder without the toolchain file")
    if config.no_build:
        return project
    checks = _ask_for_checks(project, config)
    if checks != project.settings.get("checks-in-use", ""):
        configure_again(root, always=True)
        if checks != read_project_request(root).settings.get("checks-in-use", ""):
            hint = 'configure with --fresh --toolchain "$(hit --toolchain-file)"'
            raise HitError(f"the toolchain file of {root} cannot add the checks: {checks}", hint)
    build_prerequisites(root)
    collect_link_lines(root)
    return read_project_request(root)


def _ask_for_checks(project: ProjectRequest, config: RunConfig) -> str:
    """Those that the project's cache lacks. Each run of CMake under this `check` then has them."""
    sanitizer = config.sanitize if config.sanitize != project.settings.get("sanitize") else None
    checks = ",".join(filter(None, [sanitizer, "coverage" * bool(config.coverage)]))
    os.environ.pop(_CHECKS_VARIABLE, None)
    if checks and "cpu-prefix" in project.settings:
        os.environ[_CHECKS_VARIABLE] = checks
    return os.environ.get(_CHECKS_VARIABLE, "")
