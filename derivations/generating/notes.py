"""A derivation as Markdown: a note that stands alone, and in which `check` proves every step."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Equation, Fact, Property, Range
from derivations.algebra.printing import latex
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families, free_integers, subterms
from derivations.generating.abbreviating import Abbreviations
from derivations.generating.working import Chain, Convexity, Working, result

_AS_MATHS = {
    Property.POSITIVE: "> 0",
    Property.NON_NEGATIVE: r"\ge 0",
    Property.NON_ZERO: r"\ne 0",
    Property.BINARY: r"\in \{0, 1\}",
    Property.SIGNS: r"\in \{-1, 1\}",
    Property.NATURAL: r"\in \mathbb{N}",
}
_SINGLE_LETTER = re.compile(r"(?<![\\A-Za-z])[A-Za-z](?![A-Za-z])")


def note(working: Working) -> str:
    return "\n\n".join(_Note(working).paragraphs()) + "\n"


def summary(working: Working) -> str:
    """The loss and its gradient, as one formula."""
    loss = working.loss
    rows = [(t.Variable(loss.name), loss.term)]
    rows += [(t.Derivative(t.Variable(loss.name), p), working.gradient(p)) for p in loss.parameters]
    body = r" \\ ".join(" &= ".join(latex(side, loss.spellings) for side in row) for row in rows)
    return rf"$$\begin{{aligned}} {body} \end{{aligned}}$$"


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _display(rows: Sequence[str]) -> str:
    if len(rows) == 1 and "&&" not in rows[0]:
        return f"$$\n{rows[0].replace('&=', '=')}\n$$"
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$"


def _recased(spelling: str, upper: bool) -> str:
    return _SINGLE_LETTER.sub(lambda letter: letter[0].upper() if upper else letter[0].lower(), spelling, 1)


class _Note:
    def __init__(self, working: Working) -> None:
        self.working, self.loss, self.layout = working, working.loss, working.layout
        chains = [working.rewriting, *working.first.values(), *working.second.values()]
        shown = [line.equation.right for chain in chains for line in chain]
        self.convexity = working.convexity
        self.names = Abbreviations(self.loss, self.layout, shown)
        self.spellings = dict(self.loss.spellings)
        self.spellings.setdefault("sigmoid", latex(t.Variable(self.layout.new_name("σgsh"))))
        self._defined: set[t.Variable] = set()
        self._declared: set[t.Variable] = set()
        self._is_sigmoid_defined = False

    def tex(self, term: Term) -> str:
        for view in (part for part in subterms(term) if isinstance(part, t.Variable) and part.family[1]):
            self.spellings.setdefault(f"{view.name}[{len(view.indices)}]", self._spelling(view))
        return latex(term, self.spellings)

    def _spelling(self, view: t.Variable) -> str:
        """For a view that the author did not write: a matrix is a capital, and its row is in lower case."""
        views = (
            part
            for part in subterms(self.loss.term)
            if isinstance(part, t.Variable) and part.family == view.family
        )
        letter = latex(t.Variable(view.name))
        if (
            any(len(written.indices) == len(view.indices) for written in views)
            and view.name in self.loss.spellings
        ):
            return self.loss.spellings[view.name]
        fonts = (
            re.match(r"\\(mathbf|boldsymbol|bm)\b", spelling) for spelling in self.loss.spellings.values()
        )
        font = next((found[0] for found in fonts if found), None)
        other = _recased(letter, len(view.axes) == 2) if view.family[1] == 2 and view.axes else letter
        letter = letter if other != letter and view.name.swapcase() in self.layout.names else other
        if view.axes and (font or len(view.indices) == 1):
            return (
                rf"{font or chr(92) + 'mathbf'}{{{letter}}}"
                if letter.isascii() and "\\" not in letter
                else rf"\boldsymbol{{{letter}}}"
            )
        return letter

    def maths(self, term: Term) -> str:
        return f"${self.tex(term)}$"

    def paragraphs(self) -> Iterator[str]:
        yield from self._loss()
        yield "## Gradient"
        for chain in self.working.first.values():
            yield from self._chain(chain)
        yield "## Hessian"
        for chain in self.working.second.values():
            yield from self._chain(chain)
        yield from self._closed_form()
        if self.convexity:
            yield from self._convexity(self.convexity)

    def _loss(self) -> Iterator[str]:
        name, parameters = self.tex(t.Variable(self.loss.name)), self.loss.parameters
        folded = self.names.fold(self.loss.term, invent=False)
        yield f"# Minimising ${name}$ over {_listed(map(self.maths, parameters))}"
        yield from self._introductions([*parameters, folded])
        if self.loss.facts:
            yield f"Assume that {_listed(map(self._fact, self.loss.facts))}."
        yield "The loss is"
        yield _display([f"{name} &= {self.tex(folded)}", *self._rows(self.working.rewriting, continued=True)])

    def _fact(self, fact: Fact) -> str:
        match fact:
            case Condition(property_, subject) if property_ in _AS_MATHS and subject.is_scalar:
                return f"${self.tex(subject)} {_AS_MATHS[property_]}$"
            case Condition(property_, subject):
                return f"{self.maths(subject)} {property_}"
            case Equation(left, right):
                return f"${self.tex(left)} = {self.tex(right)}$"
            case Range(symbol, lower, upper):
                limits = (lower, Affine.of(symbol)) if upper is None else (lower, Affine.of(symbol), upper)
                return "$" + r" \le ".join(self.tex(t.Count(limit)) for limit in limits) + "$"
        assert isinstance(fact, Distinct)
        return rf"${self.tex(t.Count(fact.left))} \ne {self.tex(t.Count(fact.right))}$"

    def _introductions(self, terms: Sequence[Term]) -> Iterator[str]:
        """The shapes and the short names that the terms are the first to use."""
        rows, used = [], list(terms)
        for _ in self.names.definitions:
            families = frozenset[tuple[str, int]]().union(*map(free_families, used))
            for name, value in self.names.definitions:
                if name.family in families and name not in self._defined:
                    self._defined.add(name)
                    used.append(self.names.fold(value, but=name))
                    rows.insert(0, f"{self.tex(name)} &= {self.tex(used[-1])}")
        if not self._is_sigmoid_defined and any(
            isinstance(p, t.Apply) and p.function == "sigmoid" for p in subterms(*used)
        ):
            self._is_sigmoid_defined = True
            argument = self.layout.new_name("tzsu")
            rows.insert(0, rf"{self.spellings['sigmoid']}({argument}) &= \frac{{1}}{{1 + \exp(-{argument})}}")
        arrays = [view for view in subterms(*used) if isinstance(view, t.Variable) and view.axes]
        data, named = (
            [v for v in arrays if any(v.name == name.name for name in self._defined) == is_named]
            for is_named in (False, True)
        )
        yield from self._shapes(data)
        if rows:
            yield "Write"
            yield _display(rows)
        yield from self._shapes([view for view in named if view not in self._defined])

    def _shapes(self, views: Iterable[t.Variable]) -> Iterator[str]:
        phrases = []
        for view in views:
            kind = t.Variable(view.name, (ONE,) * len(view.indices), view.axes)
            if kind not in self._declared:
                self._declared.add(kind)
                sizes = r" \times ".join(self.tex(t.Count(size)) for size in view.axes)
                phrases.append(rf"${self.tex(view)} \in \mathbb{{R}}^{{{sizes}}}$" + self._made_of(view))
        if phrases:
            yield f"Let {_listed(phrases)}."

    def _made_of(self, view: t.Variable) -> str:
        """How an array is put together from the rows or entries that were met before it."""
        known = [self.loss.term, *(name for name, _ in self.names.definitions)]
        parts = [v for v in subterms(*known) if isinstance(v, t.Variable) and v.family == view.family]
        part = min(parts, key=lambda v: len(v.indices), default=view)
        if len(part.indices) <= len(view.indices):
            return ""
        return (
            f" with rows {self.maths(t.Transpose(part))}"
            if part.axes
            else f" with entries {self.maths(part)}"
        )

    def _rows(self, chain: Chain, continued: bool = False) -> list[str]:
        rows = [
            rf"&= {self.tex(self.names.fold(line.equation.right))} && \text{{({line.rule})}}"
            for line in chain
        ]
        return (
            rows
            if continued
            else [f"{self.tex(self.names.fold(chain[0].equation.left))} {rows[0]}", *rows[1:]]
        )

    def _chain(self, chain: Chain) -> Iterator[str]:
        left = chain[0].equation.left
        yield from self._introductions(
            [self.names.fold(side) for side in (left, *(line.equation.right for line in chain))]
        )
        free = sorted(free_integers(left).intersection(self.layout.ranges))
        if free:
            yield f"For {_listed(self._fact(Range(index, *self.layout.ranges[index])) for index in free)},"
        yield _display(self._rows(chain))

    def _closed_form(self) -> Iterator[str]:
        yield "## Stationary point"
        if self.working.solution is None:
            yield "No closed form was found for the point where the gradient vanishes, so it takes a numerical method."
            return
        lines = self.working.solution[1]
        equations = [*self.working.posed, *(line.equation for line in lines)]
        sides = [(self.names.fold(equation.left), self.names.fold(equation.right)) for equation in equations]
        yield from self._introductions([side for pair in sides for side in pair])
        rows = [f"{self.tex(left)} &= {self.tex(right)}" for left, right in sides]
        posed = len(self.working.posed)
        yield "Set the gradient to zero:"
        yield _display(rows[:posed])
        yield "Solving gives"
        yield _display(
            [rf"{row} && \text{{({line.rule})}}" for row, line in zip(rows[posed:], lines, strict=True)]
        )
        yield from self._needs(result(lines[: end + 1]) for end in range(len(lines)))

    def _needs(self, values: Iterable[Term]) -> Iterator[str]:
        needs = []
        for part in subterms(*values):
            if isinstance(part, t.Inverse):
                needs.append(
                    f"{'the matrix' if isinstance(part.matrix, t.Block) else self.maths(self.names.fold(part.matrix))} is invertible"
                )
            elif isinstance(part, t.Divide) and free_families(part.denominator):
                needs.append(f"{self.maths(self.names.fold(part.denominator))} is not zero")
        if needs:
            yield f"This holds provided that {_listed(needs)}."

    def _convexity(self, convexity: Convexity) -> Iterator[str]:
        yield "## Convexity"
        yield (
            f"Take any direction, made of {_listed(map(self.maths, convexity.directions))}."
            if len(convexity.directions) > 1
            else f"Take any direction {self.maths(convexity.directions[0])}."
        )
        yield from self._chain(convexity.chain)
        name = self.maths(t.Variable(self.loss.name))
        provided = _listed(map(self.maths, convexity.provisos)) if convexity.provisos else ""
        opening = f"As long as {provided} cannot be negative, no term" if provided else "No term"
        yield f"{opening} on the right is negative, so {name} is convex, and a stationary point is a global minimum."
