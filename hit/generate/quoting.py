"""Text as a CMake argument."""


def bracket(text: object) -> str:
    """A bracket argument, in which CMake expands and splits nothing."""
    fence = ""
    while f"]{fence}]" in f"{text}]":
        fence += "="
    return f"[{fence}[{text}]{fence}]"
