"""LaTeX to the MathML that browsers draw, which is less than latex2mathml writes."""

import html
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol

# What latex2mathml does not know, and what stands for it.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"\\label\s*\{[^{}]*\}": "",
        r"\\(?:nonumber|notag|displaybreak|allowbreak|qedhere|ensuremath)(?![a-zA-Z])": "",
        r"\\(?:begin|end)\{(?:equation|displaymath|math|dmath|subequations)\*?\}": "",
        r"\\\\\*?(?:\[-?[\d.]+\s*[a-z]{2}\])?": r"\\\\ ",
        r"\\begin\{(?:IEEEeqnarray\*?\}\{\w*|eqnarray\*?)\}": r"\\begin{array}{rcl}",
        r"\\begin\{(?:gather|gathered|multline)\*?\}": r"\\begin{array}{c}",
        r"\\begin\{align(?:ed)?at\*?\}\{\d+\}": r"\\begin{array}{rl}",
        r"\\begin\{(?:(?:fl)?align(?:ed)?\*?|split)\}(?:\[[tbc]\])?": r"\\begin{array}{rl}",
        r"\\end\{(?:\w*eqnarray|gather\w*|multline|\w*align\w*|split)\*?\}": r"\\end{array}",
        r"\{[dr]cases\}": "{cases}",
        # Braces keep the brackets with the matrix; `{}` keeps a first entry from passing for an option.
        r"\\begin\{(\w?matrix|cases)(?:\*\}(?:\[\w\])?|\})": r"{\\begin{\1}{}",
        r"\\end\{(\w?matrix|cases)\*?\}": r"\\end{\1}}",
        r"@\{\}": "",
        # Definitions are left only where the reader gave up on them, and latex2mathml has no such limit.
        r"\\(def|newcommand|newenvironment|DeclareMathOperator)(?![a-zA-Z])": r"\\text{\1}",
        r"\\(?:eqref|ref)\s*\{(?:\w+:)?([^{}]*)\}": r"\\text{(\1)}",
        r"\\tag(?![a-zA-Z])": r"\\qquad\\tag",
        r"\\mathbbm|\\mathds": r"\\mathbb",
        r"\\intercal": r"\\top",
        r"\\sim(?![a-zA-Z])": "∼",
        r"\\arg\s*\\(min|max)": r"\\operatorname{arg\1}",
        r"\\(arg|lg)(?![a-zA-Z])": r"\\operatorname{\1}",
        r"\\coloneqq|:=": "≔",
        r"<=+>": "⇔",
        r"=+>": "⇒",
        r"<=": r"\\le ",
        r">=": r"\\ge ",
        r"(\\begin\{array\}\{\w+\})\s*\\\\": r"\1",
        r"\.\.\.": r"\\dots ",
    }.items()
]
_TEXT = re.compile(r"\\(?:text\w*|mbox)\s*\{(?:\$[^$]+\$|\\.|[^{}$\\])*\}")
# A document chooses some attributes' values: these can neither link, load nor run anything.
_ATTRIBUTES = re.compile(
    "accent(under)?|class|columnalign|depth|displaystyle|form|height|linethickness|[lr]space|movablelimits"
    "|math(color|size|variant)|m(ax|in)size|notation|scriptlevel|stretchy|symmetric|voffset|width"
)
_LIMITS = {"msub": "munder", "msup": "mover", "msubsup": "munderover"}
_ROWS = ("mrow", "mtd", "mstyle")
_TALL = ("mfrac", "mtable", "munder", "munderover", "msqrt", "mroot")
_TAKE_LIMITS = frozenset({"∑", "∏", "⋃", "⋂", "lim", "max", "min", "sup", "inf", "argmax", "argmin"})
_OPERANDS = frozenset("∂∇⊤∞∅")
_UNSPACED = frozenset("/|‖.!")
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯", "ˇ": "ˇ", "˙": "˙", "¨": "¨"}
_BREAKS = frozenset("=≈∼≔⇒⇔⟹⟺")


def anchor(number: int) -> str:
    """A private-use character which, put before a relation sign, says that a mark goes above that sign."""
    return chr(0xF0000 + number)


def mathml(latex: str, display: bool = False, marks: Mapping[str, str] = {}) -> str:
    """A formula as HTML. `marks` has the HTML for each anchor; the formula's own text is always escaped."""
    source = _TEXT.sub(lambda text: re.sub(r"\$([^$]+)\$", r"}\1\\text{", text[0]), latex)
    for pattern, replacement in _REWRITES:
        source = pattern.sub(replacement, source)
    try:
        root = convert_to_element(_with_rows(source))[0]
        _repair(root)
        style = ' displaystyle="true"' if display else ""
        pieces = (f"<math{style}>{_serialise(piece, marks)}</math>" for piece in _lines(root, marks))
        return "<wbr>".join(pieces)
    except Exception:  # latex2mathml has no root error, and raises built-in ones too
        return f"<code>{_text(latex, marks)}</code>"


def _with_rows(latex: str) -> str:
    """Rows and alignment outside any environment get one."""
    bare = re.sub(r"\\begin\{.*\\end\{|\\substack\s*\{.*\}|\\&", "", latex, flags=re.DOTALL)
    if "&" in bare or "\\\\" in bare:
        return rf"\begin{{array}}{{{'rl' if '&' in bare else 'c'}}}{latex}\end{{array}}"
    return latex


def _repair(element: Element, in_script: bool = False) -> None:
    for at, child in enumerate(element):
        _repair(child, in_script or (at > 0 and element.tag in (*_LIMITS, *_LIMITS.values())))
    element.attrib.pop("class", None)
    if element.text:
        _repair_token(element, html.unescape(element.text), in_script)
    elif element.tag in _LIMITS:
        _repair_script(element)
    elif element.tag in ("mover", "munder"):
        _repair_accent(element)
    elif element.tag == "mtable" and _aligns_equations(element):
        element.attrib |= {"class": "rows", "displaystyle": "true"}
    elif element.tag in _ROWS:
        _space(element)
        _tighten_brackets(element)


def _row(*items: Element) -> Element:
    row = Element("mrow")
    row.extend(items)
    return row


def _repair_script(script: Element) -> None:
    end = -2 if script.tag == "msubsup" else -1
    base = script[:end]
    if len(base) > 1 or base[0].get("minsize"):
        # The brackets of `\binom` come loose, and a browser misplaces a large one that is a base.
        script[:end] = [_row(*base, Element("mi"))]
    elif base[0].text in _TAKE_LIMITS:
        script.tag, base[0].tag = _LIMITS[script.tag], "mo"
        base[0].set("movablelimits", "true")
    elif script.tag == "msup" and set("".join(script[1].itertext())) <= set("′″‴"):
        script.tag = "mrow"  # the font's primes are raised already


def _repair_accent(element: Element) -> None:
    base, accent = element[0], element[-1]
    if accent.text == "―":
        element.attrib, element.tag = {"class": f"{element.tag[1:]}line"}, "mrow"
        element.remove(accent)
    elif accent.text in _ACCENTS and element.tag == "mover":
        accent.text = _ACCENTS[accent.text]
        accent.set("stretchy", "false")
        element.set("accent", "true")
        if (
            base.tag == "mrow" and len(base) == 1 and base[0].tag == "msub"
        ):  # the hat of `\hat{y_i}` is the y's
            letter, subscript = base[0]
            accented = Element("mover", accent="true")
            accented.extend([letter, accent])
            element.tag, element.attrib, element[:] = "msub", {}, [accented, subscript]


def _tighten_brackets(row: Element) -> None:
    """A browser leaves room for the widest size of any bracket that may grow, so let only those that must."""
    brackets = [item for item in row if item.get("fence") == "true"]
    if brackets and not any(item.tag in _TALL for item in row.iter()):
        for bracket in brackets:
            bracket.set("stretchy", "false")


def _repair_token(token: Element, text: str, in_script: bool) -> None:
    if text in _OPERANDS or (token.tag == "mo" and text.isalpha()):
        token.tag = "mi"
    elif len(text) == 1 and (text in ":;·" or unicodedata.category(text) == "Sm"):
        token.tag = "mo"
    if text in _BREAKS:
        token.attrib |= {"lspace": "0.28em", "rspace": "0.28em"}
    if token.tag == "mo" and (in_script or text in _UNSPACED):
        token.attrib |= {"lspace": "0", "rspace": "0"}
    if "minsize" in token.attrib:  # after \big
        text = chr(int(code, 16)) if (code := convert_symbol(text)) else text
        token.attrib |= {"stretchy": "true", "symmetric": "true", "lspace": "0", "rspace": "0"}
        if token.get("minsize") == "1.2em":
            token.attrib |= {"stretchy": "false", "mathsize": "1.2em"}
    elif token.tag == "mo" and text in _UNSPACED:
        token.attrib.setdefault("stretchy", "false")
    variant = token.get("mathvariant", "")
    if "Α" <= text <= "Ω" or text == "∇":  # upright in TeX
        variant = variant.removesuffix("-italic") or "normal"
    if variant:
        token.set("mathvariant", "normal")
    token.text = "".join(_styled(letter, variant) for letter in text) if variant else text


def _styled(letter: str, variant: str) -> str:
    """Browsers ignore `mathvariant`, so a bold x has to be Unicode's bold x."""
    name = re.sub(r"^(LATIN|GREEK) |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    # Letters that Unicode had before the mathematical alphabets, such as ℝ and ℒ, lack the first word.
    for candidate in (
        f"MATHEMATICAL {style} {name}",
        f"{style} {name}",
        f"MATHEMATICAL {style.split()[0]} {name}",
    ):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return letter


def _aligns_equations(table: Element) -> bool:
    first = {row[0].get("columnalign") for row in table}
    return first == {"right"} or (first == {"center"} and all(len(row) == 1 for row in table))


def _space(row: Element) -> None:
    """TeX's spacing where a browser's differs: round `log`, after a sign, and at the edge of a cell."""
    items = list(row)
    for before, item, after in zip([None, *items], items, [*items[1:], None], strict=False):
        nucleus = item[0] if item.tag in _LIMITS else item
        if nucleus.tag == "mi" and len(word := nucleus.text or "") > 1 and word.isascii():
            left = before is not None and (before.tag != "mo" or before.text in (")", "]"))
            right = after is not None and after.tag != "mo" and after.find("mo[@form='prefix']") is None
            item.set("class", " ".join(["spaced-left"] * left + ["spaced-right"] * right))
        elif item.tag == "mo" and item.text in ("−", "+", "±"):
            follows_sign = before is not None and before.tag == "mo" and before.text not in (*")]}|‖!…⋯",)
            item.set("form", "prefix" if before is None or follows_sign else "infix")


def _lines(root: Element, marks: Mapping[str, str]) -> list[Element]:
    """The formula in pieces between which a line may break: before each relation sign but the first."""
    pieces = [Element("mrow")]
    signs = 0
    for item in root:
        moved = []
        if item.text in _BREAKS and (signs := signs + 1) > 1:
            if pieces[-1][-1].text in marks:
                moved = [pieces[-1][-1]]
                del pieces[-1][-1]
            pieces.append(Element("mrow"))
        pieces[-1].extend([*moved, item])
    return pieces


def _serialise(element: Element, marks: Mapping[str, str]) -> str:
    """latex2mathml's own serialiser undoes the escaping of `\\text{<script>}`."""
    parts = [_text(element.text or "", marks)]
    children = iter(element)
    for child in children:
        if (mark := marks.get(child.text or "")) and element.tag in _ROWS:
            sign = _serialise(next(children, Element("mrow")), marks)
            parts.append(f'<mover class="marked">{sign}<mtext>{mark}</mtext></mover>')
        else:
            parts.append(_serialise(child, marks))
    attributes = "".join(
        f' {k}="{html.escape(v)}"' for k, v in element.items() if v and _ATTRIBUTES.fullmatch(k)
    )
    return f"<{element.tag}{attributes}>{''.join(parts)}</{element.tag}>"


def _text(text: str, marks: Mapping[str, str]) -> str:
    return "".join(marks.get(character) or html.escape(character) for character in text)
