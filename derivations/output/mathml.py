"""LaTeX to the MathML that browsers draw, which is less than latex2mathml writes."""

import html
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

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
        r"\\begin\{(?:\w?matrix\*?|cases)\}": r"{\g<0>",
        r"\\end\{(?:\w?matrix\*?|cases)\}": r"\g<0>}",
        r"\\(?:eqref|ref)\s*\{(?:\w+:)?([^{}]*)\}": r"\\text{(\1)}",
        r"\\tag(?![a-zA-Z])": r"\\qquad\\tag",
        r"\\mathbbm|\\mathds": r"\\mathbb",
        r"\\intercal": r"\\top",
        r"\\sim(?![a-zA-Z])": "∼",
        r"\\arg\s*\\(min|max)": r"\\operatorname{arg\1}",
        r"\\(arg|lg)(?![a-zA-Z])": r"\\operatorname{\1}",
        r"\\coloneqq|:=": "≔",
        r"\.\.\.": r"\\dots ",
    }.items()
]
# A document chooses some attributes' values: these can neither link, load nor run anything.
_ATTRIBUTES = frozenset(
    {
        "accent",
        "accentunder",
        "class",
        "columnalign",
        "columnlines",
        "depth",
        "displaystyle",
        "form",
        "height",
    }
    | {
        "linethickness",
        "lspace",
        "mathcolor",
        "mathsize",
        "mathvariant",
        "maxsize",
        "minsize",
        "movablelimits",
    }
    | {"notation", "rspace", "scriptlevel", "stretchy", "symmetric", "voffset", "width"}
)
_LIMITS = {"msub": "munder", "msup": "mover", "msubsup": "munderover"}
_TAKE_LIMITS = frozenset({"∑", "∏", "⋃", "⋂", "lim", "max", "min", "sup", "inf", "argmax", "argmin"})
_OPERANDS = frozenset("∂∇⊤∞∅")
_OPERATORS = frozenset(":;∼≔±⟹⟺⟶⟸∘")
_UNSPACED = frozenset("/|‖.!")
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯", "ˇ": "ˇ", "˙": "˙", "¨": "¨"}
_BREAKS = frozenset("=≈∼≔⇒⇔⟹⟺")


def anchor(number: int) -> str:
    """A private-use character which, put before a relation sign, says that a mark goes above that sign."""
    return chr(0xF0000 + number)


def mathml(latex: str, display: bool = False, marks: Mapping[str, str] = {}) -> str:
    """A formula as HTML. `marks` has the HTML for each anchor; the formula's own text is always escaped."""
    source = latex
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
    if element.tag in _LIMITS and len(element) > (parts := 3 if element.tag == "msubsup" else 2):
        # The brackets of a base such as `\binom` come loose.
        base = Element("mrow")
        base.extend(element[: 1 - parts])
        element[: 1 - parts] = [base]
    if element.text:
        _repair_token(element, html.unescape(element.text), in_script)
    elif element.tag in _LIMITS and element[0].text in _TAKE_LIMITS:
        element.tag = _LIMITS[element.tag]
        element[0].tag = "mo"
        element[0].set("movablelimits", "true")
    elif element.tag == "msup" and set("".join(element[-1].itertext())) <= set("′″‴"):
        element.tag = "mrow"  # the font's primes are raised already
    elif element.tag == "mover" and element[-1].text in _ACCENTS:
        element.set("accent", "true")
        element[-1].set("stretchy", "false")
        element[-1].text = _ACCENTS[element[-1].text]
    elif element.tag in ("mover", "munder") and element[-1].text == "―":
        element.attrib, element.tag = {"class": f"{element.tag[1:]}line"}, "mrow"
        del element[-1]
    elif element.tag == "mtable" and len(element) and _aligns_equations(element):
        element.attrib |= {"class": "rows", "displaystyle": "true"}
    if element.tag in ("mrow", "mtd", "mstyle"):
        _space(element)


def _repair_token(token: Element, text: str, in_script: bool) -> None:
    if text in _OPERANDS or (token.tag == "mo" and text.isalpha()):
        token.tag = "mi"
    elif text in _OPERATORS:
        token.tag = "mo"
    if text in _BREAKS:
        token.attrib |= {"lspace": "0.28em", "rspace": "0.28em"}
    if token.tag == "mo" and (in_script or text in _UNSPACED):
        token.attrib |= {"lspace": "0", "rspace": "0"}
    if "minsize" in token.attrib:
        token.attrib |= {"stretchy": "true", "symmetric": "true", "lspace": "0", "rspace": "0"}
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
    cells = table[0]
    return len(cells) > 0 and cells[0].get("columnalign") == ("right" if len(cells) > 1 else "center")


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
        if (mark := marks.get(child.text or "")) and element.tag in ("mrow", "mtd", "mstyle"):
            sign = _serialise(next(children, Element("mrow")), marks)
            parts.append(f'<mover class="marked">{sign}<mtext>{mark}</mtext></mover>')
        else:
            parts.append(_serialise(child, marks))
    attributes = "".join(f' {k}="{html.escape(v)}"' for k, v in element.items() if k in _ATTRIBUTES and v)
    return f"<{element.tag}{attributes}>{''.join(parts)}</{element.tag}>"


def _text(text: str, marks: Mapping[str, str]) -> str:
    return "".join(marks.get(character) or html.escape(character) for character in text)
