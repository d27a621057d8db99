"""Names and reasons for what a project's own build, or its own CTest, has done."""

import re

_ERROR = re.compile(r"^.*(?:error\b|: Failure$|undefined reference).*", re.MULTILINE | re.I)


def name_of_target(target: str) -> str:
    """Tests are often named as their programs are, and this must not be taken for one."""
    return f"the target {target}"


def with_cause(reason: str, output: str) -> str:
    error = _ERROR.search(output)
    return f"{reason}: {error[0].strip()[:300]}" if error else reason


def why_unbuilt(what: str, log: str) -> str:
    causes = [line for line in log.splitlines() if "error:" in line or "undefined ref" in line]
    return with_cause(f"{what} did not build", "\n".join(causes) or log)
