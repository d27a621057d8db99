"""Gives back their full paths to the files that kept builds name from the build root."""

import os
import re
from dataclasses import replace
from pathlib import Path

from hit.run.launchers import Answer

_PLACE = r"(?<![\w./-])\.\./[^\n:]{1,1000}(?=:\d)"


def with_full_paths(answer: Answer, build_root: Path) -> Answer:
    root = os.path.realpath(build_root)

    def full(path: str) -> str:
        whole = os.path.normpath(os.path.join(root, path))
        return whole if os.path.isfile(whole) else path

    def in_text(text: str) -> str:
        return re.sub(_PLACE, lambda place: full(place[0]), text)

    findings = [
        replace(each, file=full(each.file), summary=in_text(each.summary), text=in_text(each.text))
        for each in answer.findings
    ]
    return answer._replace(
        reason=in_text(answer.reason), output=in_text(answer.output), findings=findings
    )
