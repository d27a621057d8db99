"""From directives to builds and tests. Nothing here needs a toolchain."""
