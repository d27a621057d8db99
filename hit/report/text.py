"""Makes whatever a test printed fit to show."""

import re

COLOUR_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
# All that XML 1.0 forbids, and the other controls.
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_SIZE_UNITS = (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10))


def printable(text: str) -> str:
    """Replaces the bytes of a name or path that aren't UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def visible(text: str) -> str:
    """Drops colour codes, and spells other control characters as escapes."""
    text = COLOUR_CODES.sub("", printable(text)).replace("\r\n", "\n").replace("\r", "\n")
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def size_text(size: int) -> str:
    for unit, bytes_each in _SIZE_UNITS:
        if size and size % bytes_each == 0:
            return f"{size // bytes_each} {unit}"
    return f"{size} B"


def figure_text(value: float) -> str:
    """Three significant digits, without an exponent for ordinary magnitudes."""
    return f"{value:.0f}" if 100 <= abs(value) < 1e9 else f"{value:#.3g}".removesuffix(".")


def table(rows: list[list[str]], indent: str = "  ") -> list[str]:
    """The first column is set left, the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        indent + "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in rows
    ]
