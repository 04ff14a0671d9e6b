"""Markdown to HTML in which nothing that the document says can run or load."""

import re
from collections.abc import Callable, Sequence
from html import escape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from derivations.reading.macros import DEFINERS

# Unicode keeps these two for a program's own use, and Markdown cannot spell them as entities.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
_SLOT = re.compile(rf"{OPEN}(\d+){CLOSE}")
_INVISIBLE = re.compile(r"<!--.*?(?:-->|\Z)|^% *derivations?:.*?$", re.DOTALL | re.MULTILINE)
_CALLOUT = re.compile(r"\[!(\w+)\]([-+]?) *(.*)\n?")


def render(text: str, fill: Callable[[int], str], embed: Callable[[str], str | None]) -> str:
    """`fill` gives the HTML for each number between OPEN and CLOSE; `embed` gives an image as a data URL."""
    parser = MarkdownIt("commonmark", renderer_cls=_Renderer).enable(["table", "strikethrough"])
    parser.core.ruler.after("block", "blocks", lambda state: _rework_blocks(state.tokens))
    return str(parser.render(text, {"fill": fill, "embed": embed}))


def _rework_blocks(tokens: list[Token]) -> None:
    """Hide macro definitions, name headings, and box a quotation that starts `[!NOTE]` or `[!NOTE]-`."""
    quotations = []
    for at, token in enumerate(tokens):
        if token.type == "inline" and re.split(r"(?<=.)[^a-zA-Z]", token.content, maxsplit=1)[0] in DEFINERS:
            token.content = ""
        elif token.type == "heading_open":
            token.attrs["id"] = _slug(tokens[at + 1].content)
        elif token.type == "blockquote_open":
            quotations.append(token)
            first = tokens[at + 2] if tokens[at + 1].type == "paragraph_open" else token
            if callout := _CALLOUT.match(first.content):
                kind, fold, token.info = callout.groups()
                token.info = token.info or kind.capitalize()
                token.tag, token.attrs = (
                    ("details", {"open": ""} if fold == "+" else {}) if fold else ("aside", {})
                )
                first.content = first.content[callout.end() :]
        elif token.type == "blockquote_close":
            token.tag = quotations.pop().tag


def _slug(heading: str) -> str:
    return re.sub(r"[^\w-]", "", _SLOT.sub("", heading).lower().replace(" ", "-"))


def _filled(text: str, env: EnvType) -> str:
    """Only ever called for text between tags, so that a formula cannot land inside an attribute."""
    return _SLOT.sub(lambda slot: env["fill"](int(slot[1])), escape(text))


class _Renderer(RendererHTML):
    def text(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return _filled(_INVISIBLE.sub("", tokens[idx].content), env)

    def html_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        shown = self.text(tokens, idx, options, env)
        return f'<span class="markup">{shown}</span>' if shown.strip() else ""

    def html_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        shown = self.text(tokens, idx, options, env)
        return f"<p>{shown}</p>\n" if shown.strip() else ""

    def code_block(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        code = tokens[idx].content
        if OPEN in code:  # the reader found formulas here, so it is an admonition and no code
            return f"<aside>{render(code, env['fill'], env['embed'])}</aside>\n"
        return f"<pre><code>{escape(code)}</code></pre>\n"

    fence = code_block

    def blockquote_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        opening, title = self.renderToken(tokens, idx, options, env), _filled(tokens[idx].info, env)
        heading = f"<summary>{title}</summary>" if tokens[idx].tag == "details" else f"<p><b>{title}</b></p>"
        return opening + heading if title else opening

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        if (address := str(tokens[idx].attrs["href"])).startswith("#"):
            tokens[idx].attrs["href"] = f"#{_slug(unquote(address))}"
        return self.renderToken(tokens, idx, options, env)

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        address, caption = str(token.attrs["src"]), str(token.attrs.get("title", ""))
        description = self.renderInlineAsText(token.children, options, env)
        if not (data := env["embed"](address)):
            return f'<span class="markup">[{_filled(description or "image", env)}: {escape(address)}]</span>'
        image = f'<img src="{escape(data)}" alt="{escape(_SLOT.sub("", description))}">'
        if len(tokens) > 1:
            return image
        return f'<span class="figure" role="figure">{image}<span>{_filled(caption, env)}</span></span>'
