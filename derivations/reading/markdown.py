"""Finds the mathematics in Markdown and its dialects, and passes over code, comments and prices."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, partial
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from derivations.reading.collecting import Collector
from derivations.reading.document import Source
from derivations.reading.macros import DEFINERS
from derivations.reading.scanning import CLOSERS, ENVIRONMENT, Scanner
from derivations.reading.syntax import Span

_OPENER = re.compile(
    rf"""(?P<comment><!--)|(?P<remark>^%[ ]*derivations?:[^\n]*)|<(?P<tag>pre|code|script|style)\b[^<>]*>
    |(?P<quoted>\$`|\{{math\}}`)|(?P<code>`+)|(?P<display>\$\$)|(?P<dollar>\$)|(?P<bracket>\\\\?[(\[])
    |{ENVIRONMENT}|(?P<definer>(?:{"|".join(map(re.escape, sorted(DEFINERS)))})(?![A-Za-z]))
    |(?P<target>\]\([^()\s]*\)|https?://[^\s<>$]+)|\\.""",
    re.VERBOSE | re.MULTILINE,
)
FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=[\w#\"'-][^\n$]*[:=\n]).*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_FRONT_MACRO = re.compile(r"""^\s+["']?(\\+[A-Za-z]+)["']?:\s*(["'])(.*)\2\s*$""", re.MULTILINE)
_MARKUP = re.compile(
    r"</?[A-Za-z][^<>\n]*>|^[ \t]*(?:#+|>+|:::.*)|\*+|(?<!\w)_+|_+(?!\w)|!?\[|\]", re.MULTILINE
)
_PROSE_DIRECTIVE = re.compile(
    r"\{(?:note|tip|hint|warning|important|caution|attention|admonition|seealso|margin|sidebar|dropdown"
    r"|exercise|solution|proof|theorem|lemma|definition|example|remark|prf:|tab-|card|div|=?(?:la)?tex)"
)
_CONTAINER = re.compile(
    r"!!!|\?\?\?|===|:::+[ ]*\S|<(?:div|center|details|p)\b(?!.*</(?:div|center|details|p)>)", re.S
)
"""Indented text under one of these is its content, not code."""
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:[^\n]*\n)*")
_LABEL = re.compile(r"[ \t]*(?:\{#([\w:.-]+)\}|\(([\w:.-]+)\)(?=[ \t]*\n))|\s*:eqlabel:`([^`\n]+)`")
_WORDY = re.compile(r"(?<!\S)(?:[A-Za-z]{3,}|or|to|is|of|at|in)[\s,.]|[\u3040-\u9fff]")
_SENTENCE = re.compile(
    r"\n[ \t>]*\n[ \t>]*(?:#|[A-Za-z]+,? [a-z]{2,}\b|[A-Z][a-z]{2,}[ :,\n]|[\u3040-\u9fff]{2})"
)


def scan_markdown(source: Source, collector: Collector) -> None:
    collector.sources.append(source)
    front = FRONT_MATTER.match(source.text)
    if front:
        _read_front_matter(source, front[0], collector)
    _MarkdownScanner(source, collector, source.text).scan(front.end() if front else 0, len(source.text))
    collector.prose.append("\n\n")


def _read_front_matter(source: Source, text: str, collector: Collector) -> None:
    """Macros, as MyST lists them under `math:` or as Pandoc takes them in `header-includes:`."""
    for name, quote, body in _FRONT_MACRO.findall(text):
        body = body.replace("\\\\", "\\") if quote == '"' else body
        arity = max(re.findall(r"#(\d)", body), default="0")
        collector.define(
            Source(source.path, rf"\newcommand{{\{name.lstrip(chr(92))}}}[{arity}]{{{body}}}"), 0
        )
    for found in _OPENER.finditer(text):
        if found["definer"]:
            collector.define(source, found.start())


@cache
def _block_parser() -> MarkdownIt:
    # HTML blocks are off so that a fence inside <details> is still seen as code.
    return MarkdownIt("commonmark", {"html": False}).disable(["inline", "text_join", "reference"])


class _MarkdownScanner(Scanner):
    def scan(self, start: int, end: int, depth: int = 0) -> None:
        blocks = self.blocks(start, end, depth)
        at = start
        for limit in [*blocks, end]:
            while at < limit:
                opener = _OPENER.search(self.text, at, limit)
                self.collector.prose.append(
                    _MARKUP.sub("", self.text[at : opener.start() if opener else limit])
                )
                at = self.inline(opener) if opener else limit
            if at == limit and limit in blocks:
                at = blocks[limit]()

    # Blocks

    def blocks(self, start: int, end: int, depth: int) -> dict[int, Callable[[], int]]:
        """What to do on reaching each heading or block of code. It gives the offset to go on from."""
        text = self.text[start:end]
        offsets = [
            min(end, at) for at in accumulate((len(line) + 1 for line in text.split("\n")), initial=start)
        ]
        blocks: dict[int, Callable[[], int]] = {}
        in_container = False
        for token in _block_parser().parse(text):
            if token.map is None:
                continue
            span = Span(offsets[token.map[0]], offsets[token.map[1]])
            if token.type == "inline":
                in_container = _CONTAINER.match(token.content) is not None
            elif token.type == "heading_open" and not re.search(r"\$\$|\\\[|\\begin", self.source[span]):
                blocks[span.start] = partial(self.heading, span, int(token.tag[1]))
            elif token.type == "fence":
                last = token.map[0] + 1 + len(token.content.splitlines())
                body = Span(offsets[token.map[0] + 1], offsets[min(last, token.map[1])])
                blocks[span.start] = partial(self.fence, token, span, body, depth)
            elif token.type == "code_block" and not in_container:
                blocks[span.start] = partial(int, span.end)
        return blocks

    def heading(self, span: Span, level: int) -> int:
        self.collector.heading(level)
        return span.start

    def fence(self, token: Token, span: Span, body: Span, depth: int) -> int:
        kind = token.info.strip()
        if re.match(r"math\b|\{math\}|katex\b", kind):
            options = _OPTIONS.match(self.text, *body)
            label = re.search(r":(?:label|name):\s*(\S+)", options[0] if options else "")
            whole = Span(
                self.text.index(token.markup, span.start), span.start + len(self.source[span].rstrip())
            )
            body = Span(options.end() if options else body.start, body.end)
            self.collector.formula(self.source, whole, body, display=True, label=label[1] if label else "")
        elif _PROSE_DIRECTIVE.match(kind) and depth < 8:
            self.scan(*body, depth + 1)
        return span.end

    # Within a paragraph

    def inline(self, opener: re.Match[str]) -> int:
        start, after = opener.span()
        match opener.lastgroup:
            case "comment" if (close := self.find("-->", after)) < len(self.text):
                self.collector.comment(self.source, Span(start, close + 3))
                return close + 3
            case "remark":
                self.collector.comment(self.source, Span(start, after))
            case "tag" if (close := self.find(f"</{opener['tag']}>", after)) < len(self.text):
                return close
            case "code" | "quoted":
                return self.code(opener)
            case "display":
                return self.display(opener)
            case "dollar" if (dollar := self.closing_dollar(after)) and self.is_mathematics(after, dollar):
                return self.formula(opener, dollar, "$")
            case "bracket":
                return self.bracketed(opener)
            case "environment":
                return self.environment(opener)
            case "definer":
                return self.collector.define(self.source, start)
        return after

    def code(self, opener: re.Match[str]) -> int:
        closer = {"$`": "`$", "{math}`": "`"}.get(opener[0], opener[0])
        close = self.find(closer, opener.end())
        if close >= self.find("\n\n", opener.end()):
            return opener.end() - bool(opener["quoted"])
        return self.formula(opener, close, closer) if opener["quoted"] else close + len(closer)

    def display(self, opener: re.Match[str]) -> int:
        close = self.find("$$", opener.end())
        if close == len(self.text) or _SENTENCE.search(self.text, opener.end(), close):
            paragraph = self.text[opener.end() : min(close, self.paragraph_end(opener.end()))]
            return self.unclosed(opener) if re.search(r"[=\\]", paragraph) else opener.end()
        label = _LABEL.match(self.text, close + 2)
        end = self.formula(opener, close, "$$", label[label.lastindex or 0] if label else "")
        return label.end() if label else end

    def bracketed(self, opener: re.Match[str]) -> int:
        """`\\[1\\]` is also how Markdown escapes a bracket, so look for some sign of mathematics."""
        closer = opener[0][:-2] + CLOSERS[opener[0][-2:]]
        close = self.find(closer, opener.end())
        if close >= min(len(self.text), self.find(opener[0], opener.end()) + (closer[-1] == "]") * 10_000):
            return opener.end()
        latex = self.text[opener.end() : close]
        is_text = _WORDY.search(f"{latex} ") or (closer[-1] == "]" and re.fullmatch(r"[\d,\s-]*", latex))
        if _SENTENCE.search(latex) or (is_text and not re.search(r"[=\\^_]", latex)):
            return opener.end()
        return self.formula(opener, close, closer)

    def is_mathematics(self, start: int, close: int) -> bool:
        """Whether what stands between two dollars is a formula, rather than the text between two prices."""
        latex, after = self.text[start:close], self.text[close + 1 : close + 2]
        is_tight = latex == latex.strip()
        is_amount = latex[:1].isdigit() or self.text[start - 2 : start - 1].isdigit()
        if (
            is_amount
            and latex[:1].isdigit()
            and (after.isdigit() or (latex[-1].isspace() and after.strip().isalnum()))
        ):
            return False
        if "`" in latex or not latex.strip():
            return False
        return "\\" in latex or (is_tight and not is_amount) or not _WORDY.search(latex)
