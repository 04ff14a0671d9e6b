"""The symbols of a note: how each is spelt, and the sentences that introduce it before its first use."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from derivations.algebra import terms as t
from derivations.algebra.affine import ONE, Affine
from derivations.algebra.claims import Condition, Distinct, Equation, Fact, Loss, Property, Range
from derivations.algebra.printing import latex
from derivations.algebra.terms import Term
from derivations.algebra.walking import free_families, substitute_integers, subterms
from derivations.generating.abbreviating import Abbreviations
from derivations.generating.layout import Layout
from derivations.generating.matrices import typical_entry

_AS_MATHS = {
    Property.POSITIVE: "> 0",
    Property.NON_NEGATIVE: r"\ge 0",
    Property.NON_ZERO: r"\ne 0",
    Property.BINARY: r"\in \{0, 1\}",
    Property.SIGNS: r"\in \{-1, 1\}",
    Property.NATURAL: r"\in \mathbb{N}",
}
_IN_WORDS = {Property.DIAGONAL: "is a diagonal matrix"}
_LATIN_LETTER = re.compile(r"(?<![\\A-Za-z])[A-Za-z](?![A-Za-z])")
_BOLD = re.compile(r"\\(mathbf|boldsymbol|bm)(?=\{\D)")


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def display(rows: Sequence[str]) -> str:
    if len(rows) == 1 and "&&" not in rows[0]:
        return f"$$\n{rows[0].replace('&=', '=')}\n$$"
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}\n$$"


def _views(*terms: Term) -> list[t.Variable]:
    return [part for part in subterms(*terms) if isinstance(part, t.Variable)]


class Glossary:
    def __init__(self, loss: Loss, layout: Layout, names: Abbreviations) -> None:
        self.loss, self.layout, self.names = loss, layout, names
        self.spellings = dict(loss.spellings)
        self._met: set[object] = set()

    def tex(self, term: Term) -> str:
        for part in subterms(term):
            if isinstance(part, t.Variable) and part.family[1]:
                self.spellings.setdefault(f"{part.name}[{len(part.indices)}]", self._spelling(part))
            elif _is_sigmoid(part) and "sigmoid" not in self.spellings:
                self.spellings["sigmoid"] = latex(t.Variable(self.layout.new_name("σgsh")))
        return latex(term, self.spellings)

    def maths(self, term: Term) -> str:
        return f"${self.tex(term)}$"

    def _spelling(self, view: t.Variable) -> str:
        """Where the author gives none: a matrix is a capital, and its row is bold and in lower case."""
        known = _views(self.loss.term, *(name for name, _ in self.loss.definitions))
        fewest = min((len(other.indices) for other in known if other.family == view.family), default=None)
        is_capital = len(view.axes) == 2 and view.name.isupper()
        if view.name in self.loss.spellings and (len(view.indices) == fewest or is_capital):
            return self.loss.spellings[view.name]
        letter = latex(t.Variable(view.name))
        if view.family[1] == 2 and view.axes and view.name.swapcase() not in self.layout.names:
            letter = _LATIN_LETTER.sub(
                lambda found: found[0].lower() if view.indices else found[0].upper(), letter, 1
            )
        fonts = [found[0] for spelling in self.loss.spellings.values() if (found := _BOLD.match(spelling))]
        if not view.axes or not (fonts or view.indices):
            return letter
        font = next(iter(fonts), r"\mathbf") if _LATIN_LETTER.search(letter) else r"\boldsymbol"
        return f"{font}{{{letter}}}"

    def _in_authors_letters(self, condition: Condition) -> Condition:
        letters: dict[str, Affine] = {}
        for stated, written in product(_views(condition.subject), _views(self.loss.term)):
            pairs = (
                zip(stated.indices, written.indices, strict=False) if stated.family == written.family else ()
            )
            letters = {
                str(old): new for old, new in pairs if old.symbol in condition.every and new.symbol
            } | letters
        return Condition(condition.property, substitute_integers(condition.subject, letters))

    def fact(self, fact: Fact) -> str:
        fact = self._in_authors_letters(fact) if isinstance(fact, Condition) else fact
        match fact:
            case Condition(property_, subject) if property_ in _AS_MATHS:
                return f"${self.tex(subject)} {_AS_MATHS[property_]}$"
            case Condition(Property.SUMS_TO_ONE | Property.CENTRED as property_, subject):
                scalar, (axis, _) = typical_entry(subject, self.layout)
                total = self.layout.relettered(t.Sum(axis.letter, ONE, axis.size, scalar))
                return f"${self.tex(total)} = {int(property_ is Property.SUMS_TO_ONE)}$"
            case Condition(property_, subject):
                return f"{self.maths(subject)} {_IN_WORDS.get(property_, property_)}"
            case Equation(left, right):
                return f"${self.tex(left)} = {self.tex(right)}$"
            case Range(symbol, lower, upper):
                name, first = self.tex(t.Count(Affine.of(symbol))), self.tex(t.Count(lower))
                if upper is None:
                    return rf"${name} \ge {first}$"
                return rf"${name} = {first}, \dots, {self.tex(t.Count(upper))}$"
        assert isinstance(fact, Distinct)
        return rf"${self.tex(t.Count(fact.left))} \ne {self.tex(t.Count(fact.right))}$"

    def _is_new(self, thing: object) -> bool:
        is_new = thing not in self._met
        self._met.add(thing)
        return is_new

    def introductions(self, terms: Sequence[Term]) -> Iterator[str]:
        """Paragraphs on the shapes, short names and signs that the terms are the first to use."""
        definitions = list(self._definitions(terms))
        used = [*terms, *(value for _, value in definitions)]
        rows = [f"{self.tex(name)} &= {self.tex(value)}" for name, value in definitions]
        if any(map(_is_sigmoid, subterms(*used))) and self._is_new("sigmoid"):
            argument = t.Variable(self.layout.new_name("tzsu"))
            value = 1 / (1 + t.call("exp", -argument))
            rows.insert(0, f"{self.tex(t.call('sigmoid', argument))} &= {self.tex(value)}")
        just_named = {name.name for name, _ in definitions}
        # Among vectors, a scalar parameter is said to be one.
        stated = self.layout.stated(*_AS_MATHS)
        scalars = [p for p in self.loss.parameters if self.layout.in_vectors and p not in stated]
        arrays = [view for view in _views(*used) if view.axes or view in scalars]
        arrays = [view for view in arrays if view not in dict(self.names.definitions)]
        before = [*self._shapes(view for view in arrays if view.name not in just_named), *self._signs(used)]
        if before or rows:
            yield " ".join(before + ["Write"] * bool(rows))
        if rows:
            yield display(rows)
        yield from self._shapes(view for view in arrays if view.name in just_named)

    def _definitions(self, terms: Iterable[Term]) -> Iterator[tuple[t.Variable, Term]]:
        """Each before those that use it."""
        families = frozenset[tuple[str, int]]().union(*map(free_families, terms))
        for name, value in self.names.definitions:
            if name.family in families and self._is_new(name.family):
                folded = self.names.fold(value, but=name)
                yield from self._definitions([folded])
                yield name, folded

    def _shapes(self, views: Iterable[t.Variable]) -> Iterator[str]:
        phrases = []
        for view in views:
            if self._is_new((view.family, view.axes)):
                lengths = [self.tex(t.Count(size)) for size in view.axes]
                sizes = r" \times ".join(
                    f"({text})" if lengths[1:] and " " in text else text for text in lengths
                )
                space = r"\mathbb{R}" + f"^{{{sizes}}}" * bool(sizes)
                phrases.append(rf"${self.tex(view)} \in {space}${self._made_of(view)}")
        if phrases:
            yield f"Let {listed(phrases)}."

    def _made_of(self, view: t.Variable) -> str:
        """How an array is put together from the rows or entries that the loss names."""
        known = _views(self.loss.term, *(name for name, _ in self.names.definitions))
        parts = [
            part for part in known if part.family == view.family and len(part.indices) > len(view.indices)
        ]
        if not parts or not all(index.symbols for index in parts[0].indices):
            return ""
        part = min(parts, key=lambda part: len(part.indices))
        self._met.add((part.family, part.axes))
        return (
            f" with rows {self.maths(t.Transpose(part))}"
            if part.axes
            else f" with entries {self.maths(part)}"
        )

    def _signs(self, terms: Sequence[Term]) -> Iterator[str]:
        phrases = []
        for part in subterms(*terms):
            match part:
                case t.Filled(value, rows, columns) if value != t.zero() and self._is_new("ones"):
                    ones = t.Filled(t.as_term(1), columns if rows == ONE else rows)
                    phrases.append(f"{self.maths(ones)} is a vector of ones")
                case t.Identity() if self._is_new("identity"):
                    phrases.append(f"{self.maths(part)} is the identity matrix")
                case t.Delta() if self._is_new("delta"):
                    phrases.append(f"{self.maths(part)} is the Kronecker delta")
                case t.Apply("multiply") if self._is_new("multiply"):
                    phrases.append(r"$\odot$ multiplies entry by entry")
        if phrases:
            yield f"Here {listed(phrases)}."


def _is_sigmoid(term: Term) -> bool:
    return isinstance(term, t.Apply) and term.function == "sigmoid"
