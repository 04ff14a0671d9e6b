"""The slips that authors make, each as the edits of a side that would undo one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from derivations.judging.passages import Passage, Replacement, Site, is_factor, is_sum, is_symbol
from derivations.reading.syntax import (
    Bracket,
    Comparison,
    Name,
    Node,
    Numeral,
    Operator,
    Ratio,
    Root,
    Row,
    Script,
    Signed,
    Span,
    Terms,
)

_MINUS_ONE = Terms((Signed("-", Numeral("1")),))


class Edit(NamedTuple):
    description: str
    replacements: list[Replacement]


Slip = Callable[[Passage], Iterable[Edit]]


def _each_and_all(sites: Iterable[Site], edits: Callable[[Site], Iterable[Edit]]) -> Iterator[Edit]:
    """The edits at each site, then at all sites that hold the same: a slip is often copied along a line."""
    alike: defaultdict[tuple[Node, str], list[Replacement]] = defaultdict(list)
    for site in sites:
        for edit in edits(site):
            yield edit
            alike[site.node, edit.description] += edit.replacements
    for (_, description), replacements in alike.items():
        if len(replacements) > 1:
            yield Edit(f"{description}, throughout", replacements)


def _brief(passage: Passage, node: Node) -> str:
    latex = " ".join(passage[node].split())
    return f"`{latex}`" if len(latex) <= 40 else f"`{latex[:32]} ...`"


def _substitution(passage: Passage, site: Site, latex: str, what: str = "") -> Edit:
    return Edit(f"write `{latex}` for {what}{_brief(passage, site.node)}", [passage.replacing(site, latex)])


def _before(node: Node) -> Span:
    return Span(node.span.start, node.span.start)


def _after(node: Node) -> Span:
    return Span(node.span.end, node.span.end)


def _factors(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Row) else (node,)


def _spellings(passage: Passage, sites: Iterable[Site]) -> dict[Node, str]:
    """Each distinct node that is written out on its own, and not only within a macro or an accent."""
    spellings: dict[Node, str] = {}
    for site in sites:
        if site.holder is None or site.holder.span != site.node.span or isinstance(site.holder, Signed):
            spellings.setdefault(site.node, passage[site.node])
    return spellings


def _products(passage: Passage) -> Iterator[Site]:
    """Each whole term, and each side, numerator or bracket that is a single term."""
    for site in passage.sites:
        is_whole = not isinstance(site.holder, Row | Script) and not isinstance(site.node, Terms | Signed)
        if is_whole and not site.is_index:
            yield site


# Signs


def _flipped(passage: Passage, site: Site, term: Signed) -> Replacement:
    is_first = isinstance(site.node, Terms) and site.node.terms[0] is term
    sign = "-" if term.sign != "-" else "" if is_first else "+"
    written = passage.source[Span(term.span.start, term.body.span.start)]
    if term.sign and written.count("{") == written.count("}") and is_first:
        return Span(term.span.start, term.body.span.start), sign
    at = term.span.start + max(0, *(written.find(mark) for mark in "+-−－＋"))
    return Span(at, at + bool(term.sign)), sign


def signs(passage: Passage) -> Iterator[Edit]:
    def flips(site: Site) -> Iterator[Edit]:
        node = site.node
        if isinstance(node, Signed) and site.parent:
            description = f"change the sign of {_brief(passage, node.body)}"
            yield Edit(description, [_flipped(passage, site.parent, node)])
        elif isinstance(node, Terms):
            if len(node.terms) > 1:
                description = f"change every sign in {_brief(passage, node)}"
                yield Edit(description, [_flipped(passage, site, term) for term in node.terms])
        elif site.holder is None or isinstance(site.holder, Bracket) or _is_exponent(site):
            description = f"change the sign of {_brief(passage, node)}"
            yield Edit(description, [passage.replacing(site, f"-{passage[node]}")])

    return _each_and_all((site for site in passage.sites if not site.is_index), flips)


def _is_exponent(site: Site) -> bool:
    holder = site.holder
    return isinstance(holder, Script) and holder.above is site.node and not _is_transpose(site.node)


def _is_transpose(node: Node | None) -> bool:
    return isinstance(node, Name) and node.text in ("T", "⊤", "′")


# Constant factors


def _number(value: Fraction, decimals: bool = False) -> str:
    if value.denominator == 1:
        return str(value)
    if decimals:
        return f"{Decimal(value.numerator) / value.denominator:f}"
    return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"


def _scaled(passage: Passage, node: Node, by: Fraction) -> list[Replacement]:
    """A product times a positive number, which joins its leading number or fraction if it has one."""
    first, *rest = _factors(node)
    if by == 1:
        return []
    match first:
        case Numeral(text):
            value = Fraction(text) * by
            if "." in text and 10**12 % value.denominator:
                value = round(value, len(text.partition(".")[2]))
            return [_coefficient(first, rest, value, "." in text)]
        case Ratio(Numeral(above), Numeral(below)) if Fraction(below):
            return [_coefficient(first, rest, Fraction(above) / Fraction(below) * by)]
        case Ratio(above, below) if not _is_differential(below):
            leading = _factors(below)[0]
            divisor = (isinstance(leading, Numeral) and Fraction(leading.text)) or 1
            by /= divisor
            numerator = _times(passage, above, Fraction(by.numerator))
            denominator = _times(passage, below, Fraction(by.denominator) / divisor)
            fraction = numerator if denominator == "1" else rf"\frac{{{numerator}}}{{{denominator}}}"
            return [(first.span, fraction)]
    return [(_before(node), f"{_number(by)} ")]


def _coefficient(number: Node, rest: list[Node], value: Fraction, decimals: bool = False) -> Replacement:
    if value == 1 and rest and not isinstance(rest[0], Operator):
        return Span(number.span.start, rest[0].span.start), ""
    return number.span, _number(value, decimals)


def _times(passage: Passage, node: Node, by: Fraction) -> str:
    if isinstance(node, Terms) and by != 1:
        return f"{_number(by)}({passage[node]})"
    return passage.edited(_scaled(passage, node, by), node) or passage[node]


def _is_differential(node: Node) -> bool:
    first = _factors(node)[0]
    return isinstance(node, Row) and isinstance(first, Name) and first.text in ("∂", "d")


def whole_factor(passage: Passage, ratio: Fraction) -> Iterator[Edit]:
    """The side times `ratio`: term by term where each has room for it, else before a bracket."""
    side = passage.side
    terms = side.terms if isinstance(side, Terms) else (Signed("", side, span=side.span),)
    site = Site(Terms(terms), None)
    replacements = [part for term in terms for part in _scaled(passage, term.body, abs(ratio))]
    if ratio < 0:
        replacements = [*(_flipped(passage, site, term) for term in terms), *replacements]
    is_figure = len(terms) == 1 and isinstance(_factors(terms[0].body)[0], Numeral)
    is_plain = max(abs(ratio.numerator), ratio.denominator) <= 100
    description = "change the overall sign" if ratio == -1 else f"multiply by {ratio}"
    if is_plain or is_figure:
        is_number = isinstance(terms[0].body, Numeral) and is_figure
        yield Edit(description if is_plain and not is_number else "correct the number", replacements)
    if is_plain:
        factor = "-" * (ratio < 0) + _number(abs(ratio)) * (ratio != -1)
        yield Edit(description, [(side.span, rf"{factor} \left( {passage[side]} \right)")])


def term_factors(passage: Passage) -> Iterator[Edit]:
    for site in _products(passage):
        if not isinstance(site.holder, Ratio):
            for by, verb in ((Fraction(2), "double"), (Fraction(1, 2), "halve")):
                yield Edit(f"{verb} {_brief(passage, site.node)}", _scaled(passage, site.node, by))


def size_factors(passage: Passage) -> Iterator[Edit]:
    """The n of a sum over n rows, lost or left over."""
    limits = (
        s for s in passage.sites + passage.other_sites if _is_exponent(s) and is_sum(s.holder or s.node)
    )
    for size in _spellings(passage, (site for site in limits if is_symbol(site.node))).values():
        for site in _products(passage):
            term, node = _brief(passage, site.node), site.node
            if node == Numeral("1"):
                yield _substitution(passage, site, size)
            elif not isinstance(site.holder, Ratio):
                first = _factors(node)[0]
                place = _after(first) if isinstance(first, Numeral) else _before(first)
                yield Edit(f"multiply {term} by `{size}`", [(place, f"{size} ")])
                yield Edit(f"divide {term} by `{size}`", [(_before(node), rf"\frac{{1}}{{{size}}} ")])


def numbers(passage: Passage) -> Iterator[Edit]:
    def neighbours(site: Site) -> Iterator[Edit]:
        node = site.node
        if isinstance(node, Numeral) and node.text.isdigit():
            value = int(node.text)
            for other in dict.fromkeys([value + 1, value - 1, 2 * value, value // 2, value**2]):
                if other > 0 and other != value and not (other == 1 and _is_exponent(site)):
                    yield _substitution(passage, site, str(other))
        elif is_symbol(node) and isinstance(site.holder, Ratio) and site.holder.denominator is node:
            yield _substitution(passage, site, f"{passage[node]} - 1")

    return _each_and_all(passage.sites, neighbours)


# Superscripts


def _raised(passage: Passage, site: Site, script: str) -> Replacement:
    node = site.node
    needs_brackets = isinstance(node, Ratio) or (isinstance(node, Script) and node.above is not None)
    return passage.replacing(site, f"({passage[node]}){script}" if needs_brackets else passage[node] + script)


def _toggled(
    passage: Passage, site: Site, has: Callable[[Node], bool], script: str
) -> tuple[bool, Replacement]:
    """Whether the factor had such a superscript, and the replacement that removes or adds it."""
    node = site.node
    if isinstance(node, Script) and node.above and has(node.above):
        return True, passage.removing_script(node.above)
    return False, _raised(passage, site, script)


def _superscripts(
    passage: Passage, has: Callable[[Node], bool], script: str, verb: str, noun: str
) -> Iterator[Edit]:
    def toggles(site: Site) -> Iterator[Edit]:
        had, replacement = _toggled(passage, site, has, script)
        name = _brief(passage, site.node)
        yield Edit(f"drop the {noun} of {name}" if had else f"{verb} {name}", [replacement])

    return _each_and_all(passage.factors, toggles)


def powers(passage: Passage) -> Iterator[Edit]:
    yield from _superscripts(passage, lambda above: isinstance(above, Numeral), "^2", "square", "power")
    for site in passage.factors:
        if isinstance(site.node, Root):
            body = passage[site.node.body]
            yield _substitution(passage, site, f"({body})" if isinstance(site.node.body, Terms) else body)
    yield Edit("take the square root", [(passage.side.span, rf"\sqrt{{{passage[passage.side]}}}")])
    yield Edit("take the absolute value", [(passage.side.span, f"|{passage[passage.side]}|")])


def transposes(passage: Passage) -> Iterator[Edit]:
    yield from _superscripts(passage, _is_transpose, passage.transpose, "transpose", "transpose")
    for first, second in pairwise(sorted(passage.factors, key=lambda site: site.node.span)):
        toggles = [_toggled(passage, site, _is_transpose, passage.transpose) for site in (first, second)]
        if first.holder is second.holder and toggles[0][0] != toggles[1][0]:
            description = (
                f"move the transpose to {_brief(passage, (second if toggles[0][0] else first).node)}"
            )
            yield Edit(description, [replacement for _, replacement in toggles])


def inverses(passage: Passage) -> Iterator[Edit]:
    for site in passage.factors:
        if isinstance(ratio := site.node, Ratio):
            above, below = passage[ratio.numerator], passage[ratio.denominator]
            yield Edit(f"invert {_brief(passage, ratio)}", [(ratio.span, rf"\frac{{{below}}}{{{above}}}")])
    yield from _superscripts(passage, lambda above: above == _MINUS_ONE, "^{-1}", "invert", "inverse")


# Indices, limits and symbols


def _swaps(passage: Passage, sites: list[Site], pool: dict[Node, str], what: str = "") -> Iterator[Edit]:
    def swaps(site: Site) -> Iterator[Edit]:
        return (
            _substitution(passage, site, latex, what) for node, latex in pool.items() if node != site.node
        )

    return _each_and_all(sites, swaps)


def _symbols(passage: Passage) -> dict[Node, str]:
    sites = passage.other_sites + passage.sites
    return _spellings(passage, (site for site in sites if is_symbol(site.node) and is_factor(site)))


def _index_names(passage: Passage) -> dict[Node, str]:
    sites = (site for site in passage.other_sites + passage.sites if site.is_index)
    return _spellings(
        passage, (site for site in sites if isinstance(site.node, Name) and is_symbol(site.node))
    )


def indices(passage: Passage) -> Iterator[Edit]:
    pool = _index_names(passage)
    for site in passage.sites:
        match site.node:
            case Script(_, Row((Name() as first, Name() as second))) if first != second:
                swapped = [(first.span, passage[second]), (second.span, passage[first])]
                yield Edit(f"swap the indices of {_brief(passage, site.node)}", swapped)
    sites = [site for site in passage.sites if site.is_index and site.node in pool]
    for site in sites:
        for node, latex in pool.items():
            if node != site.node and (script := site.script):
                description = f"write `{latex}` for `{pool[site.node]}` in {_brief(passage, script)}"
                yield Edit(description, [passage.replacing(site, latex)])
    yield from (edit for edit in _swaps(passage, sites, pool, "the index ") if len(edit.replacements) > 1)


def subscripts(passage: Passage) -> Iterator[Edit]:
    """A subscript lost or left over, and a sum that the derivative should have removed."""
    pool = _index_names(passage)

    def toggles(site: Site) -> Iterator[Edit]:
        node = site.node
        if isinstance(node, Script) and node.below:
            yield Edit(
                f"drop the subscript of {_brief(passage, node)}", [passage.removing_script(node.below)]
            )
        elif isinstance(node, Name):
            yield from (_substitution(passage, site, f"{passage[node]}_{index}") for index in pool.values())

    for site in passage.sites:
        match site.node:
            case Script(_, Comparison((Name() as index, _), _)) if is_sum(site.node):
                uses = [
                    s for s in passage.sites if s.node == index and s.node.span.start >= site.node.span.end
                ]
                for latex in pool.values():
                    kept = [passage.replacing(use, latex) for use in uses]
                    description = f"drop {_brief(passage, site.node)} and keep the term for `{latex}`"
                    yield Edit(description, [(site.node.span, ""), *kept])
    yield from _each_and_all(passage.factors, toggles)


def limits(passage: Passage) -> Iterator[Edit]:
    for site in passage.sites:
        holder = site.holder
        is_lower = isinstance(holder, Comparison) and holder.sides[-1] is site.node
        if (script := site.script) and is_sum(script) and (is_lower or script.above is site.node):
            for latex in _one_off(passage, site.node):
                yield _substitution(passage, site, latex, f"the {'lower' if is_lower else 'upper'} limit ")
        elif _is_exponent(site) and not isinstance(site.node, Numeral) and not site.is_index:
            yield from (_substitution(passage, site, x, "the power ") for x in _one_off(passage, site.node))


def _one_off(passage: Passage, node: Node) -> list[str]:
    match node:
        case Numeral(text) if text.isdigit():
            return [str(int(text) - 1), str(int(text) + 1)]
        case Terms((*_, before, Signed(sign, Numeral("1")))):
            rest = passage.source[Span(node.span.start, before.span.end)]
            return [rest, f"{rest}{sign}2"]
    return [f"{passage[node]}-1", f"{passage[node]}+1"]


def variables_of_differentiation(passage: Passage) -> Iterator[Edit]:
    def is_variable(site: Site) -> bool:
        holder = site.holder
        if isinstance(holder, Script):
            return holder.base == Name("∇") and holder.below is site.node
        ratio = site.parent.holder if site.parent else None
        return (
            isinstance(ratio, Ratio) and ratio.denominator is holder and _is_differential(ratio.denominator)
        )

    sites = [site for site in passage.sites if is_symbol(site.node) and is_variable(site)]
    return _swaps(passage, sites, _symbols(passage), "the variable of differentiation ")


def symbols(passage: Passage) -> Iterator[Edit]:
    pool = _symbols(passage)
    whole = [site for site in passage.factors if is_symbol(site.node)]
    edits = list(_swaps(passage, whole, pool))
    yield from sorted(edits, key=lambda edit: len(edit.replacements) == 1)
    bases = [s for s in passage.sites if isinstance(s.holder, Script) and s.holder.base is s.node]
    letters = {node: latex for node, latex in pool.items() if isinstance(node, Name)}
    letters |= _spellings(passage, (s for s in bases if is_symbol(s.node) and not s.is_index))
    yield from _swaps(passage, [site for site in bases if is_symbol(site.node)], letters)


# Order, brackets, and what is missing or extra


def orders(passage: Passage) -> Iterator[Edit]:
    for site in passage.sites:
        if not isinstance(site.node, Row) or site.is_index:
            continue
        slots = [node for node in site.node.factors if is_factor(Site(node, site))][:8]
        count = len(slots)
        moves = [(at, at + 1) for at in range(count - 1)]
        moves += [(start, end) for start in range(count) for end in range(count) if abs(start - end) > 1]
        for start, end in moves:
            order = slots.copy()
            order.insert(end, order.pop(start))
            place = f"{'after' if start < end else 'before'} {_brief(passage, slots[end])}"
            yield _reordered(passage, slots, order, f"put {_brief(passage, slots[start])} {place}")
        if count > 2:
            yield _reordered(passage, slots, slots[::-1], f"reverse the product {_brief(passage, site.node)}")


def _reordered(passage: Passage, slots: list[Node], order: list[Node], description: str) -> Edit:
    return Edit(description, [(slot.span, passage[node]) for slot, node in zip(slots, order, strict=True)])


def brackets(passage: Passage) -> Iterator[Edit]:
    for site in passage.sites:
        node = site.node
        if isinstance(node, Terms) and not site.is_index:
            for at, term in enumerate(node.terms[:12]):
                openings = [f for f in _factors(term.body)[term.sign != "-" :] if not isinstance(f, Operator)]
                yield from (_bracketed(passage, f, last) for last in node.terms[:at:-1] for f in openings)
        elif isinstance(node, Bracket) and node.opening in ("(", "[") and isinstance(node.body, Terms):
            yield Edit(f"drop the brackets of {_brief(passage, node)}", [(node.span, passage[node.body])])


def _bracketed(passage: Passage, first: Node, last: Node) -> Edit:
    inside = Node(span=Span(first.span.start, last.span.end))
    is_tall = any(command in passage[inside] for command in (r"\frac", r"\sum", r"\begin"))
    opening, closing = (r"\left( ", r" \right)") if is_tall and "&=" not in passage[inside] else "()"
    return Edit(
        f"put brackets round {_brief(passage, inside)}", [(_before(first), opening), (_after(last), closing)]
    )


def extras(passage: Passage) -> Iterator[Edit]:
    for site in passage.sites:
        node, holder = site.node, site.holder
        if isinstance(node, Signed) and isinstance(holder, Terms) and len(holder.terms) > 1:
            second = holder.terms[1]
            end = second.body.span.start if node is holder.terms[0] and second.sign == "+" else node.span.end
            yield Edit(f"drop the term {_brief(passage, node.body)}", [(Span(node.span.start, end), "")])
        elif isinstance(holder, Row) and (is_factor(site) or is_sum(node) or isinstance(node, Numeral)):
            yield Edit(f"drop {_brief(passage, node)}", [_without_factor(holder, node)])


def _without_factor(row: Row, factor: Node) -> Replacement:
    at = next(at for at, node in enumerate(row.factors) if node is factor)
    operators = [node for node in row.factors[max(0, at - 1) : at + 2] if isinstance(node, Operator)]
    spans = [node.span for node in (factor, *operators[:1])]
    return Span(min(spans).start, max(spans).end), ""


def missing_terms(passage: Passage) -> Iterator[Edit]:
    terms = _spellings(
        passage, (s for s in passage.other_sites if isinstance(s.holder, Signed) and not s.is_index)
    )
    sums = [
        site
        for site in passage.sites
        if site.holder is None or (isinstance(site.node, Terms) and not site.script)
    ]
    for site in sums:
        for latex in dict.fromkeys([*terms.values(), "1"]):
            for sign, verb in (("+", "add"), ("-", "subtract")):
                yield Edit(f"{verb} the missing term `{latex}`", [(_after(site.node), f" {sign} {latex}")])


def missing_factors(passage: Passage) -> Iterator[Edit]:
    """Those that only the other side has come first."""
    own = {site.node for site in passage.factors}
    sites = [
        s
        for s in passage.other_sites + passage.sites
        if is_factor(s) or (is_sum(s.node) and s.node != Name("∑"))
    ]
    pool = _spellings(passage, (site for site in sites if len(passage[site.node]) <= 60))
    for node in sorted(pool, key=lambda node: (node in own, len(pool[node]))):
        for site in _products(passage):
            factors = [factor for factor in _factors(site.node) if not isinstance(factor, Operator)]
            description = f"put the missing `{pool[node]}` into {_brief(passage, site.node)}"
            yield Edit(description, [(_after(factors[-1]), f" {pool[node]}")])
            for factor in reversed(factors):
                if not isinstance(factor, Numeral):
                    yield Edit(description, [(_before(factor), f"{pool[node]} ")])
