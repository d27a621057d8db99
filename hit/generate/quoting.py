"""Text as a CMake argument."""

import re


def bracket(text: object) -> str:
    """A bracket argument, in which CMake expands and splits nothing."""
    if re.search(r"\A\n|\r", str(text)):  # These would be lost between brackets.
        escaped = re.sub(r'[\\"$@]', r"\\\g<0>", str(text))
        return '"{}"'.format(escaped.replace("\r", "\\r"))
    fence = ""
    while f"]{fence}]" in f"{text}]":
        fence += "="
    return f"[{fence}[{text}]{fence}]"
