"""An edit of a side, and what the kinds of slip share in making one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from derivations.judging.fixing.passages import Passage, Replacement, Site
from derivations.reading.syntax import (
    Name,
    Node,
    Row,
    Script,
    Signed,
    Span,
    Terms,
)


class Edit(NamedTuple):
    description: str
    replacements: list[Replacement]


Slip = Callable[[Passage], Iterable[Edit]]


def each_and_all(sites: Iterable[Site], edits: Callable[[Site], Iterable[Edit]]) -> Iterator[Edit]:
    """The edits at each site, then at all sites that hold the same: a slip is often copied along a line."""
    alike: defaultdict[tuple[Node, str], list[Replacement]] = defaultdict(list)
    for site in sites:
        for edit in edits(site):
            yield edit
            alike[site.node, edit.description] += edit.replacements
    for (_, description), replacements in alike.items():
        if len(replacements) > 1:
            yield Edit(f"{description}, throughout", replacements)


def brief(passage: Passage, node: Node) -> str:
    latex = " ".join(passage[node].split())
    return f"`{latex}`" if len(latex) <= 48 else f"`{latex[:40].rpartition(' ')[0] or latex[:40]} ...`"


def substitution(passage: Passage, site: Site, latex: str, what: str = "") -> Edit:
    return Edit(f"write `{latex}` for {what}{brief(passage, site.node)}", [passage.replacing(site, latex)])


def start_of(node: Node) -> Span:
    return Span(node.span.start, node.span.start)


def end_of(node: Node) -> Span:
    return Span(node.span.end, node.span.end)


def factors_of(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Row) else (node,)


def spellings_of(passage: Passage, sites: Iterable[Site]) -> dict[Node, str]:
    """Each distinct node that is written out on its own, and not only within a macro or an accent."""
    spellings: dict[Node, str] = {}
    for site in sites:
        if site.holder is None or site.holder.span != site.node.span or isinstance(site.holder, Signed):
            spellings.setdefault(site.node, passage[site.node])
    return spellings


def products(passage: Passage) -> Iterator[Site]:
    """Each whole term, and each side, numerator or bracket that is a single term."""
    for site in passage.sites:
        is_whole = not isinstance(site.holder, Row | Script) and not isinstance(site.node, Terms | Signed)
        if is_whole and not site.is_index:
            yield site


def is_exponent(site: Site) -> bool:
    holder = site.holder
    return isinstance(holder, Script) and holder.above is site.node and not is_transpose(site.node)


def is_transpose(node: Node | None) -> bool:
    return isinstance(node, Name) and node.text in ("T", "⊤", "′")


def is_differential(node: Node) -> bool:
    first = factors_of(node)[0]
    return isinstance(node, Row) and isinstance(first, Name) and first.text in ("∂", "d")
