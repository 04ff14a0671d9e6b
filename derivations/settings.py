"""The table `[tool.derivations]` of the nearest `pyproject.toml` above a document."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from derivations.errors import DerivationsError

_KEYS: dict[str, tuple[str, Callable[[object], bool]]] = {
    "exclude": ("a list of patterns", lambda v: isinstance(v, list) and all(isinstance(p, str) for p in v)),
    "macros": ("the path of a file", lambda v: isinstance(v, str)),
    "strict": ("true or false", lambda v: isinstance(v, bool)),
}


@dataclass(frozen=True)
class Settings:
    root: Path
    exclude: tuple[str, ...] = ()
    """Patterns as in a `.gitignore` that stands in `root`."""
    macros: Path | None = None
    strict: bool = False

    def excludes(self, path: Path) -> bool:
        return bool(self.exclude) and self._matches(os.path.relpath(path, self.root))

    @cached_property
    def _matches(self) -> Callable[[str], bool]:
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in self.exclude).match_file


def settings_for(folder: Path) -> Settings:
    """The settings that hold for the documents in `folder`."""
    folder = Path(os.path.abspath(folder))
    for root in (folder, *folder.parents):
        file = root / "pyproject.toml"
        if os.path.isfile(file) and (settings := _parsed(file, file.read_bytes())):
            return settings
    return Settings(folder)


@cache
def _parsed(file: Path, content: bytes) -> Settings | None:
    try:
        table = tomllib.loads(content.decode("utf-8-sig")).get("tool", {}).get("derivations")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise DerivationsError(f"{file} is not valid TOML: {error}") from error
    return None if table is None else _validated(table, file)


def _validated(table: Any, file: Path) -> Settings:
    if not isinstance(table, dict):
        raise DerivationsError(f"{file}: tool.derivations must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise DerivationsError(f"{file}: [tool.derivations] has no `{key}`, only {', '.join(_KEYS)}")
        wanted, fits = _KEYS[key]
        if not fits(value):
            raise DerivationsError(f"{file}: `{key}` in [tool.derivations] must be {wanted}")
    macros = file.parent / table["macros"] if "macros" in table else None
    if macros and not macros.is_file():
        raise DerivationsError(f"{file}: `macros` names {table['macros']}, and there is no such file")
    return Settings(file.parent, tuple(table.get("exclude", ())), macros, table.get("strict", False))
