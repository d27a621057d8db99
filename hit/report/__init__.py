"""Results, and the ways to show them."""

import os


def is_on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"
