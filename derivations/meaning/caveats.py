"""The words by which an author claims less than an exact identity, or relies on more than is written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derivations.meaning.context import Doubt, Weight
from derivations.meaning.sentences import follow_up, lead_in, words
from derivations.meaning.statements import Statement

_RETRACTS = words(
    r"false|wrong|incorrect|mistake|not (?:true|hold|valid)", "誤り|間違|成り立たな|成り立ちません|错|不成立"
)
_GUESSES = words(r"guess|tempt\w+|na[iï]ve\w*")
_LOOSENS = words(
    r"to (?:first|second|leading)[- ]order"
    r"|(?:drop|ignor|neglect|omitt?|discard|absorb)\w* (?:\S+ ){0,4}(?:constant|term|factor|coefficient)s?"
    r"|up to (?:\S+ ){0,3}(?:constants?|terms?|factors?|sign)|modulo|commut(?:es?|ing)",
    "(?:項|定数|係数).{0,6}(?:無視|省略|除|吸収)|一次近似|可換"
    "|(?:忽略|略去|省略|去掉).{0,8}(?:项|常数|系数)|一阶近似|可交换",
)
_UNWRITTEN_FACT = words(
    r"(?:cross|mixed|middle)[- ](?:product )?terms? (?:\w+ ){0,3}"
    r"(?:vanish\w*|zero|drops?|cancels?|disappears?)"
    r"|implicit(?:ly| differentiation)|quadrant|half-line|(?:in)?active (?:unit|neuron)s?"
    r"|(?:positive|negative) (?:side|branch|region|axis)"
    r"|orthogonality|in the limit|(?:ignoring|neglecting|omitting) the",
    "(?:交差|クロス)項.{0,8}(?:消え|ゼロ|0)|直交性|極限では|交叉项.{0,8}(?:零|0|消)|正交性|取极限"
    "|陰関数|隐函数|象限",
)
_OTHER_ARITHMETIC = words(
    r"Boolean algebra|in characteristic|in floating[- ]point|integer division"
    r"|in (?:binary|hexadecimal|octal)(?=,|:)"
    r"|to the nearest|significant (?:figures?|digits?)",
    "ブール代数|[2２二]進(?:数|法)|有効数字|布尔代数|二进制|有效数字",
)
_SPECIAL_CASE = words(
    r"(?:special|scalar|univariate|one-dimensional|two-class) case|in (?:one|two) dimensions?"
    r"|(?:with|for) (?:just |only )?(?:a single|one|two|three|equal) "
    r"(?:sample|observation|class|variance|weight)\w*",
    "特別な場合|[1１一]次元の場合|特殊情[况形]|一维情[况形]",
)
_AT_OPTIMUM = words(
    r"at (?:the|an?) (?:optimum|minimum|maximum|solution|stationary point)", "最適解では|最优解处"
)
_UNUSED_RELATION = re.compile(r"\\(?:perp|ll|gg)\b|[⊥≪≫]|(?:\\to|\\rightarrow|→)\s*[+-]?(?:0|\\infty|∞)")


def loosens(statement: Statement) -> bool:
    """Whether it is said to hold only to first order, or up to a constant."""
    return bool(_on_either_side(_LOOSENS, statement))


def _on_either_side(pattern: re.Pattern[str], statement: Statement) -> re.Match[str] | None:
    return pattern.search(lead_in(statement)) or pattern.search(follow_up(statement)[:60])


def doubts(statement: Statement, statements: Sequence[Statement], is_solving: bool) -> Iterator[Doubt]:
    """An equation that `is_solving` others has its premises, and needs no words to stand in for them."""
    before, after = lead_in(statement), follow_up(statement)
    if not statement.formula.display and _RETRACTS.search(after):
        yield Doubt(Weight.GRAVE, "the text itself calls it false")
    if _GUESSES.search(before):
        yield Doubt(Weight.SLIGHT, "the text offers it only as a guess")
    found = _on_either_side(_LOOSENS, statement) or _on_either_side(_OTHER_ARITHMETIC, statement)
    if found := found or _UNWRITTEN_FACT.search(before):
        yield Doubt(Weight.GRAVE, f'the text says "{found[0]}"')
    if not is_solving and (found := _SPECIAL_CASE.search(before) or _AT_OPTIMUM.search(before)):
        yield Doubt(Weight.SLIGHT, f'the text says "{found[0]}"')
    first_row = statement.end_of_formula + 1 - len(statement.formula.chains)
    for formula in (each.formula for each in statements[max(first_row - 1, 0) : first_row]):
        is_just_before = not formula.display and len(statement.formula.before) < 40
        if is_just_before and _UNUSED_RELATION.search(formula.source[formula.span]):
            yield Doubt(Weight.GRAVE, "the relation before it is not used")
