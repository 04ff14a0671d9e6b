"""The loss that a document defines, with its definitions expanded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derivations.algebra.affine import Affine
from derivations.algebra.claims import Condition, Equation, Loss, Property, Range
from derivations.algebra.notation import Latex
from derivations.algebra.terms import Multiply, Term, Unknown, Variable, call, zero
from derivations.algebra.walking import free_families, free_integers, rebuild, substitute_integers, subterms
from derivations.errors import DerivationsError
from derivations.meaning import foresight, reach, roles, suppositions
from derivations.meaning.building import Builder
from derivations.meaning.choices import Choices
from derivations.meaning.context import Expansion, Inferences
from derivations.meaning.definitions import Definition, Depth, Head, head_of
from derivations.meaning.phrases import Ref, Symbol, refs
from derivations.meaning.problems import NotUnderstoodError
from derivations.meaning.readings import MisfitError, claim_of, inferring, size_names
from derivations.meaning.references import body
from derivations.meaning.scope import Hypothesis, Scope
from derivations.meaning.snippets import document_of
from derivations.meaning.statements import Position, Side, Statement, statements
from derivations.meaning.variables import axis_sizes
from derivations.reading.document import Document
from derivations.reading.files import read_text
from derivations.reading.formulas import expanded_tokens, read_latex
from derivations.reading.vocabulary import LETTERS

_BOLD = (r"\mathbf", r"\boldsymbol", r"\bm", r"\vec")
_FONTS = {"script": r"\mathcal", "blackboard": r"\mathbb"}


def read_loss(document: Document, name: str | None, wrt: Sequence[str]) -> Loss:
    """With no name, the loss is the first thing defined that no other definition uses."""
    found = statements(document)
    scope = Scope(found)
    heads = ((statement, roles.defined_by(scope, statement)) for statement in found)
    defining = [(s, head) for s, head in heads if head and not roles.is_number(scope.phrase(s.sides[1]))]
    if name is None:
        used = {ref.symbol for statement, _ in defining for ref in refs(*scope.phrases(statement.sides[1:2]))}
        fitting = [
            (s, head)
            for s, head in defining
            if head.ref.symbol not in used and not roles.is_model(scope, s, scope.phrase(s.sides[1]))
        ]
    else:
        wanted = _name(scope, name).ref.symbol
        fitting = [
            pair for pair in defining if wanted in (pair[1].ref.symbol, pair[1].ref.symbol._replace(font=""))
        ]
        fitting.sort(key=lambda pair: pair[1].ref.symbol != wanted)
    if not fitting:
        names = ", ".join(dict.fromkeys(str(head.ref.symbol) for _, head in defining)) or "nothing"
        raise DerivationsError(
            f"{document.path}: no formula defines {name or 'a loss'}; the document defines {names}"
        )
    statement, head = fitting[0]
    return _loss(
        scope,
        found,
        statement,
        Definition(head, [*statement.sides[1:3]], Depth.PLAIN, statement.position),
        wrt,
    )


def loss_from_latex(latex: str, wrt: Sequence[str], given: Iterable[str] | str = ()) -> Loss:
    """From a bare expression, from `L(w) = ...` with any definitions after it, or from a whole note."""
    facts = [given] if isinstance(given, str) else given
    if len(formulas := read_text(latex).formulas) > 1 or (
        formulas and (formulas[0].before + formulas[0].after).strip()
    ):
        return read_loss(document_of(formulas, facts), None, wrt)
    found = statements(document_of([read_latex(latex)], facts))
    scope = Scope(found)
    statement = next((each for each in found if each.comment is None), None)
    if statement is None:
        raise DerivationsError("the loss is empty")
    head = roles.defined_by(scope, statement)
    if head is None and statement.signs:
        raise DerivationsError("write the loss as an expression, or as `L(w) = ...`")
    taken = {
        ref.symbol
        for each in found
        for side in each.sides
        for ref in refs(*filter(None, [scope.phrase(side)]))
    }
    head = head or Head(Ref(next(symbol for symbol in map(Symbol, "LJEFQΦ") if symbol not in taken)))
    return _loss(
        scope,
        found,
        statement,
        Definition(head, [statement.sides[len(statement.signs) > 0]], Depth.PLAIN, statement.position),
        wrt,
    )


def _name(scope: Scope, text: str) -> Head:
    """A name as typed on a command line: `w`, `\\beta_0`, `beta_0`, `b1` or `sigma^2`."""
    latex = re.sub(
        r"(?<![\\A-Za-z])[A-Za-z]{2,}",
        lambda word: f"\\{word[0]}" if f"\\{word[0]}" in LETTERS else rf"\mathrm{{{word[0]}}}",
        text,
    )
    formula = read_latex(re.sub(r"(?<=[^\W\d_])(\d+)$", r"_{\1}", latex.strip()))
    node = formula.chains[0].sides[0] if formula.chains else None
    head = head_of(scope.phrase(Side(node, formula, Position(0, 0, 0)))) if node else None
    if head is None:
        raise DerivationsError(f"`{text}` is not a name")
    return head


def _fill(scope: Scope, found: list[Statement], loss: Statement) -> None:
    """Put in force what is said before the loss, and what is said after it of names that are still free."""
    for statement in found:
        later = statement.position > loss.position
        if (
            statement is loss
            or not statement.signs
            or (later and not statement.position.is_near(loss.position))
        ):
            continue
        left, right = map(scope.phrase, statement.sides[:2])
        if (
            left
            and right
            and statement.signs[0].text == "="
            and (condition := suppositions.listed_condition(left, right))
        ):
            hypothesis = Hypothesis(*condition, None, statement.position)
            scope.suppose(reach.limited(scope, statement, found, hypothesis))
        elif head := roles.defined_by(scope, statement):
            known = any(old.head.ref.view == head.ref.view for old in scope.defined(head.ref.symbol))
            if not (later and known):
                scope.define(roles.definition(scope, statement, head, statement.sides[1]))
        elif suppositions.is_hypothesis(scope, statement, 0):
            for link in range(len(statement.signs)):
                for hypothesis in suppositions.hypotheses(scope, statement, link, found):
                    scope.suppose(hypothesis)


def _loss(
    scope: Scope, found: list[Statement], statement: Statement, definition: Definition, wrt: Sequence[str]
) -> Loss:
    source = statement.formula.source
    origin = (
        ""
        if source.path == "<text>"
        else f"{source.path}{f' cell {source.cell}' if source.cell else ''}:{definition.line}"
    )
    names = [_name(scope, text) for text in wrt]
    _fill(scope, found, statement)
    foresight.look_ahead(scope, found)
    unknowns = frozenset(name.ref.symbol for name in names)
    expansion = Expansion(Depth.PLAIN, frozen=unknowns, variables=unknowns)
    try:
        return inferring(
            lambda known: Builder(scope, statement.position, Choices(), expansion, known),
            lambda context: _built(context, definition, names, origin),
            Inferences(),
        )
    except NotUnderstoodError as error:
        unclear = error.doubts[0] if isinstance(error, MisfitError) and error.doubts else None
        advice = unclear.help if unclear else error.help
        message = f"{error}{f'; {unclear.reason}' if unclear else ''}{f' ({advice})' if advice else ''}"
        raise DerivationsError(f"{origin}: {message}" if origin else message) from None


def _built(context: Builder, definition: Definition, names: list[Head], origin: str) -> Loss:
    squares = {name.ref: Variable(str(name)) for name in names if name.squared}
    with context.within(
        values={(ref.symbol, ref.indices): call("sqrt", square) for ref, square in squares.items()}
    ):
        term = body(context, definition)
        helpers = [
            pair for helper in list(context.trail.definitions)[1:] if (pair := _helper(context, helper))
        ]
    context.trail.has_arrays = (
        True  # A parameter is an array from subscript 1, whatever its author counts from.
    )
    term = _with_intercepts(term)
    _require_known(context, definition.head, term)
    parameters = [
        each
        for name in names
        for each in ([squares[name.ref]] if name.squared else _parameters(context, term, name.ref))
    ]
    claim = claim_of(context, Equation(term, zero()), [])
    sizes = size_names(context)
    facts = [fact for fact in claim.facts if not isinstance(fact, Range)]

    def sized(variable: Variable) -> Variable:
        return Variable(
            variable.name, variable.indices, tuple(size.substitute(sizes) for size in variable.axes)
        )

    return Loss(
        str(definition.head.ref.symbol),
        claim.equation.left,
        tuple(dict.fromkeys(map(sized, parameters))),
        (*facts, *(Condition(Property.POSITIVE, square) for square in squares.values())),
        _spellings(context, definition, squares),
        origin,
        tuple((sized(name), substitute_integers(value, sizes)) for name, value in helpers),
    )


def _with_intercepts(term: Term) -> Term:
    """A `β_0` beside `β_1` to `β_p` is a scalar of its own."""
    if isinstance(term, Variable) and term.indices == (Affine(0),) and not term.axes:
        return Variable(f"{term.name}_0")
    return rebuild(term, _with_intercepts)


def _helper(context: Builder, definition: Definition) -> tuple[Variable, Term] | None:
    """A name that the author gave to a part of the loss."""
    head = definition.head
    if head.parameters is not None or head.squared:
        return None
    own = {index.symbol: index for index in head.ref.indices if index.symbol}
    with context.aside(), context.within(indices=own):
        value = body(context, definition)
    name = Variable(
        str(head.ref.symbol),
        head.ref.indices,
        tuple(size for size in value.shape if size.symbols or size.constant > 1),
    )
    return (name, value) if name.shape == value.shape and len(own) == len(head.ref.indices) else None


def _require_known(context: Builder, head: Head, term: Term) -> None:
    if not term.is_scalar:
        raise NotUnderstoodError(f"the loss {head} is no scalar")
    indices = {name for *_, index, _ in context.trail.subscripts for name in index.symbols}
    if free := indices & free_integers(term) - context.trail.limits:
        raise NotUnderstoodError(f"the loss {head} is no scalar: no sum runs over the index {min(free)}")
    for part in subterms(term):
        match part:
            case Multiply((*_, Variable(name, (), ()), Variable(other, (), ()))) if (
                name.isupper() and other.islower()
            ):
                if (
                    not context.has_stated_rank(Ref(Symbol(name)))
                    and Symbol(other) in context.expansion.frozen
                ):
                    advice = f"state it, as in `{name} \\in \\mathbb{{R}}^{{n \\times p}}`"
                    raise NotUnderstoodError(f"the shape of {name} is not clear", help=advice)
        if isinstance(part, Unknown):
            raise NotUnderstoodError(f"the function {part.name} is defined nowhere")
    for family, ref in context.trail.undefined.items():
        if (
            "hat" in ref.symbol.accents
            and ref.indices
            and family in free_families(term)
            and ref.symbol not in context.expansion.frozen
        ):
            raise NotUnderstoodError(f"{ref.symbol} is defined nowhere")


def _parameters(context: Builder, term: Term, ref: Ref) -> list[Variable]:
    """What a name stands for: `β_0` and `β_1` if they are scalars, and the whole array if there is one."""
    views = [
        part for part in subterms(term) if isinstance(part, Variable) and part.family in free_families(term)
    ]
    name = str(ref.symbol)
    if ref.indices:
        own = [
            view
            for view in views
            if view.name == str(ref) or (view.name, view.indices) == (name, ref.indices)
        ][:1]
    else:
        numbered = {view for view in views if re.fullmatch(rf"{re.escape(name)}_\d+", view.name)}
        own = sorted(numbered, key=lambda view: (len(view.name), view.name))
        alike = [
            view for view in views if view.name.lower() == name.lower() and (not own or view.name == name)
        ]
        if alike:
            view = max(alike, key=lambda each: (each.name == name, each.family[1], not each.indices))
            sizes = tuple(size for _, size in axis_sizes(context, ref.symbol, view.family[1]))
            own.append(Variable(view.name, (), sizes) if view.indices else view)
    if not own:
        names = ", ".join(dict.fromkeys(view.name for view in views))
        raise NotUnderstoodError(f"the loss has no {ref}; it has {names}")
    return own


def _spellings(context: Builder, definition: Definition, squares: dict[Ref, Variable]) -> dict[str, str]:
    formulas = (each.forms[0].formula for each in context.trail.definitions)
    tokens = [token.text for formula in formulas for token in expanded_tokens(formula)]
    heavy = next((token for token in tokens if token in _BOLD), _BOLD[0])

    def latex(ref: Ref) -> str:
        symbol = ref.symbol
        letter = Latex({}).name(symbol.letter)
        text = Latex({}).name(str(symbol._replace(font="")))
        if symbol.font:
            return text.replace(letter, f"{_FONTS[symbol.font]}{{{letter}}}", 1)
        command = (
            r"\boldsymbol"
            if heavy == r"\bm" or (heavy == r"\mathbf" and not symbol.letter.isascii())
            else heavy
        )
        return (
            re.sub(
                rf"(?<![\\a-z]){re.escape(letter)}(?![a-z])",
                lambda _: f"{command}{{{letter}}}",
                text,
                count=1,
            )
            if ref.bold
            else text
        )

    spellings = {str(definition.head.ref.symbol): latex(definition.head.ref)}
    views = list(context.trail.symbols.values())
    for ref in views:
        capital = ref.symbol.capital
        merged = len(ref.indices) + context.rank(ref) == 2 and any(view.symbol == capital for view in views)
        name = str(capital if merged else ref.symbol)
        whole = next((view for view in views if str(view.symbol) == name and not view.indices), ref)
        spellings.setdefault(name, latex(whole))
        if ref.indices:
            spellings[f"{name}[{len(ref.indices)}]"] = latex(ref) + "^{(#)}" * (
                ref.raised and len(ref.indices) == 1
            )
    return spellings | {square.name: f"{latex(ref)}^2" for ref, square in squares.items()}
