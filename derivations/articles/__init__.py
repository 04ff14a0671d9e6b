"""Five articles on regression: their losses, printed steps and printed figures."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from derivations.errors import DerivationsError

if TYPE_CHECKING:
    from derivations.articles.outcome import Reproduction


@dataclass(frozen=True)
class Article:
    title: str
    source: str


ARTICLES = {
    "simple": Article("Simple regression", "takarotoooooo.hatenablog.com, 2022-10-27"),
    "multiple": Article("Multiple regression", "takarotoooooo.hatenablog.com, 2022-11-03"),
    "logistic": Article("Logistic regression", "takarotoooooo.hatenablog.com, 2022-11-06"),
    "f1": Article("F1 lap times", "takarotoooooo.hatenablog.com, 2022-11-13"),
    "fuel": Article("Fuel and range", "ROXX developer blog, also on www.ritolab.com"),
}
"""By the name of the module that reproduces each."""


def reproduce(name: str, data: str | Path | None = None, fetch: bool = False) -> Reproduction:
    """Derive, fit and recompute one article, on its own rows if the folder `data` or FastF1 has them."""
    from derivations.articles.sources import Sources

    if name not in ARTICLES:
        raise DerivationsError(f"there is no article {name!r}; choose from {', '.join(ARTICLES)}")
    sources = Sources(None if data is None else Path(data), fetch)
    result: Reproduction = import_module(f"{__name__}.{name}").reproduce(sources)
    return result
