"""hit.toml: how a team's tests are built and run. docs/settings.md is the reference."""
