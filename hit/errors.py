"""The failure that stops a whole command."""


class HitError(Exception):
    """Wrong usage, or no usable toolchain or device: reported without a traceback, exit 2."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message}\n  hint: {hint}" if hint else message)
