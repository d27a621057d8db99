"""Checks the keys and values of a hit.toml against the options that hit/run/config.py defines."""

import shlex
from argparse import ArgumentTypeError
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hit.files import absolute
from hit.plan.request import BuildSettings
from hit.run.config import OPTIONS, Option, RunConfig
from hit.scan.diagnostics import Diagnostic, nearest, suggestion
from hit.settings.document import Document, SettingsError

Keys = tuple[str, ...]

_BUILD_KEYS = {"std": "std", "include": "include_dirs", "define": "definitions", "options": ""}
_RUN_KEYS = {
    key.lstrip("-"): name
    for name, option in OPTIONS.items()
    for key in (option.key or name.replace("_", "-"), *option.flags)
    if name != "no_defaults"
}
_TAKE_A_FOLDER = ("-I", "-L", "-isystem", "-iquote", "-idirafter")
_MOST_ERRORS = 20


@dataclass
class _Layer:
    """The keys of the file's top, or of one profile, by the name of what each one sets."""

    build: dict[str, tuple[Keys, Any]] = field(default_factory=dict)
    run: dict[str, tuple[Keys, Any]] = field(default_factory=dict)


class Settings:
    """One hit.toml, with every profile checked."""

    def __init__(self, path: Path) -> None:
        self.path, self._document = path, Document(path)
        self._faults: list[tuple[Keys, str, str]] = []
        self._top, self._profiles = _Layer(), dict[str, _Layer]()
        for key, value in self._document.tables.items():
            if key in ("build", "run"):
                self._read_table(self._top, (key,), value)
            elif key == "profile" and self._is_table((key,), value, "[profile.NAME]"):
                self._read_profiles(value)
            elif key != "profile":
                table = "build" if key in _BUILD_KEYS else _normal(key) in _RUN_KEYS and "run"
                hint = suggestion(key, ("build", "run", "profile"), "use build, run or profile")
                self._fault(
                    (key,), f"unknown key '{key}'", f"put it under [{table}]" if table else hint
                )
        if "profile" in self._top.run:
            keys, name = self._top.run["profile"]
            if name and name not in self._profiles:
                self._fault(keys, f"there is no [profile.{name}]", self.hint_for_profile(name))
        self._raise_faults()

    def has_profile(self, name: str) -> bool:
        return name in self._profiles

    def has_run_options(self, profile: str) -> bool:
        return bool(self._top.run or self._profiles.get(profile, _Layer()).run)

    def hint_for_profile(self, name: str) -> str:
        known = f"it has {', '.join(self._profiles)}" if self._profiles else "it has no profile"
        return suggestion(name, self._profiles, known)

    def build(self, profile: str) -> BuildSettings:
        entries = self._top.build | self._profiles.get(profile, _Layer()).build
        values = self._with_paths_checked(entries)
        return BuildSettings(**{name or "options": value for name, value in values.items()})

    def run(self, profile: str, wanted: set[str]) -> dict[str, Any]:
        """Those of [run] that are wanted, or with a profile's name, those of that profile alone."""
        layer = self._profiles.get(profile, _Layer()) if profile else self._top
        return self._with_paths_checked({n: e for n, e in layer.run.items() if n in wanted})

    def unused_run_table(self, profile: str) -> Diagnostic | None:
        """For a file that is not the one that the run goes by."""
        entries = self._top.run | self._profiles.get(profile, _Layer()).run
        if not entries:
            return None
        message = "its options for the run are not used, since not all paths given lie below it"
        hint = "give only paths in its folder, or move these options to a hit.toml above all"
        place = self._document.place_of(next(iter(entries.values()))[0])
        return Diagnostic(place, message, hint, "warning", is_notice=True)

    def _read_profiles(self, profiles: dict[str, Any]) -> None:
        for name, table in profiles.items():
            if self._is_table(("profile", name), table, "[profile.NAME]"):
                layer = self._profiles[name] = _Layer()
                for key, value in table.items():
                    keys = ("profile", name, key)
                    if key in ("build", "run"):
                        self._read_table(layer, keys, value)
                    else:
                        self._read_key(layer, keys, value, "")

    def _read_table(self, layer: _Layer, keys: Keys, table: Any) -> None:
        if self._is_table(keys, table, f"[{'.'.join(keys)}]"):
            for key, value in table.items():
                self._read_key(layer, (*keys, key), value, keys[-1])

    def _read_key(self, layer: _Layer, keys: Keys, value: Any, table: str) -> None:
        """Without a `table`, the key stands in a profile itself, and may belong to either."""
        key = _normal(keys[-1])
        if key in _BUILD_KEYS and table != "run":
            entries, name = layer.build, _BUILD_KEYS[key]
        elif key in _RUN_KEYS and table != "build":
            entries, name = layer.run, _RUN_KEYS[key]
        else:
            return self._fault(keys, f"unknown key '{keys[-1]}'", _hint_for_key(key, table))
        if name in entries:
            return self._fault(keys, f"'{entries[name][0][-1]}' sets this already", "keep one")
        if name == "profile" and layer is not self._top:
            return self._fault(keys, "a profile cannot choose another", "repeat its keys here")
        if name == "bless" and layer is self._top:
            return self._fault(keys, "every run would accept any output", "give --bless when meant")
        try:
            entries[name] = keys, self._value(name, value)
        except (ArgumentTypeError, ValueError) as error:
            self._fault(keys, f"{keys[-1]}: {error}", _hint_for_value(name, keys[-1]))

    def _value(self, name: str, value: Any) -> Any:
        """A path is checked only when it is used, since a profile may be for another machine."""
        folder = self.path.parent
        if not name:
            words = shlex.split(value) if isinstance(value, str) else _texts(value)
            if any("\xa0-" in word for word in words):
                raise ValueError("a no-break space stands between two flags")
            return tuple(_with_paths_from(folder, words))
        option = OPTIONS[name]
        if value is False:
            return getattr(RunConfig, name)
        if not option.placeholder:
            if value is not True:
                raise ValueError(f"{value!r} is neither true nor false")
            return True
        if name == "definitions" and isinstance(value, dict):
            value = [key if each is True else f"{key}={_text(each)}" for key, each in value.items()]
        texts = _texts(value) if option.is_repeated else [_one_text(option, value, folder)]
        if option.takes_a_path:
            if "" in texts:
                raise ValueError("the path is empty")
            parsed = [str(absolute(folder / Path(text).expanduser())) for text in texts]
        else:
            parsed = [option.parse(text) for text in texts]
        return tuple(parsed) if option.is_repeated else parsed[0]

    def _with_paths_checked(self, entries: dict[str, tuple[Keys, Any]]) -> dict[str, Any]:
        values = {}
        for name, (keys, value) in entries.items():
            try:
                if name and (option := OPTIONS[name]).takes_a_path and value:
                    is_list = option.is_repeated
                    value = tuple(map(option.parse, value)) if is_list else option.parse(value)
                values[name] = value
            except ArgumentTypeError as error:
                self._fault(keys, f"{keys[-1]}: {error}", "paths start from this file's folder")
        self._raise_faults()
        return values

    def _is_table(self, keys: Keys, value: Any, heading: str) -> bool:
        if not isinstance(value, dict):
            self._fault(keys, f"'{keys[-1]}' must be a table here", f"write {heading}")
        return isinstance(value, dict)

    def _fault(self, keys: Keys, message: str, hint: str) -> None:
        self._faults.append((keys, message, hint))

    def _raise_faults(self) -> None:
        faults, self._faults = self._faults[:_MOST_ERRORS], []
        if faults:
            located = (
                Diagnostic(self._document.place_of(k), text, hint) for k, text, hint in faults
            )
            raise SettingsError(*sorted(located))


def _normal(key: str) -> str:
    return key.lstrip("-").replace("_", "-")


def _hint_for_key(key: str, table: str) -> str:
    tables = {"build": _BUILD_KEYS, "run": _RUN_KEYS}
    for name, keys in tables.items():
        if key in keys:
            return f"it belongs in [{name}]"
    valid = [each for name, keys in tables.items() if table in ("", name) for each in keys]
    if match := nearest(key, valid):
        return f"did you mean '{match}'?"
    return f"[build] has {', '.join(_BUILD_KEYS)}; [run] has the options of 'hit run --help'"


def _hint_for_value(name: str, key: str) -> str:
    if not name:
        return 'write options = ["-O2", "-Wall"]'
    option = OPTIONS[name]
    form = f'"{option.placeholder}"' if option.placeholder else "true"
    return f"write {key} = {f'[{form}, ...]' if option.is_repeated else form}"


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(f"{str(value).lower()[:40]} is neither text nor a number")
    if "\0" in str(value) or "\n" in str(value):
        raise ValueError("it holds a line break or a NUL")
    return str(value)


def _texts(value: Any) -> list[str]:
    return [_text(each) for each in (value if isinstance(value, list) else [value])]


def _one_text(option: Option, value: Any, folder: Path) -> str:
    """As it would be typed on the command line."""
    if option.placeholder == "LIST":
        return ",".join(_texts(value))
    if option.placeholder == "CMD":
        words = _texts(value) if isinstance(value, list) else shlex.split(_text(value))
        if words and "/" in words[0]:
            words[0] = str(folder / words[0])
        return shlex.join(words)
    return _text(value)


def _with_paths_from(folder: Path, words: list[str]) -> Iterator[str]:
    """Compilers run in the build folder, so a relative path would else lead there."""
    for before, word in zip(["", *words], map(_text, words), strict=False):
        flag = next((each for each in _TAKE_A_FOLDER if word.startswith(each)), "")
        if flag and word != flag:
            yield f"{flag}{absolute(folder / word.removeprefix(flag))}"
        elif before in _TAKE_A_FOLDER or (not word.startswith("-") and (folder / word).is_file()):
            yield str(absolute(folder / word))
        else:
            yield word
