"""One self-contained web page: a document typeset, with its verdicts."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from derivations.output.images import Images, data_url, from_bundle
from derivations.output.typesetting import TEMPLATES, Typesetter, templates
from derivations.reading.decoding import DocumentError, load_text
from derivations.reading.document import Document
from derivations.reading.markdown import FRONT_MATTER
from derivations.results import Report

_TITLE = re.compile(r"""^title *[:=] *(["']?)(.+)\1 *$""", re.MULTILINE)
_HEADING = re.compile(r"<h1 [^>]*>(.*?)</h1>", re.DOTALL)
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


def page(document: Document, reports: Sequence[Report], clean: bool = False) -> str:
    """The HTML of `document` with the steps of `reports` marked; if `clean`, with no trace of them."""
    reports = () if clean else reports
    typesetter = Typesetter(document, reports)
    body = "\n".join(_body(typesetter))
    heading = _HEADING.search(body)
    title = _stated_title(document) or (heading and Markup(heading[1]).striptags())
    return (
        templates()
        .get_template("page.html")
        .render(
            file=Path(document.path).name,
            title=title,
            heading=None if heading else title,
            japanese=bool(re.search("[ぁ-ん]{3}", body)),
            body=Markup(body),
            clean=clean,
            marks=typesetter.marks,
            leftovers=typesetter.leftovers(),
            notes=[
                (typesetter.where(report.path, note.place), note)
                for report in reports
                for note in report.notes
            ],
            font=data_url("font/woff2", (TEMPLATES / "math.woff2").read_bytes()),
        )
    )


def _stated_title(document: Document) -> str | None:
    front = FRONT_MATTER.match(document.sources[0].text) if document.sources else None
    return title[2] if front and (title := _TITLE.search(front[0])) else None


def _body(typesetter: Typesetter) -> Iterator[str]:
    document = typesetter.document
    path = Path(document.path)
    if path.suffix.lower() in (".tex", ".ltx"):
        yield from _formulas(typesetter)
    elif path.suffix.lower() == ".ipynb":
        try:
            yield from _cells(typesetter, json.loads(load_text(path))["cells"], Images(path))
        except (AttributeError, TypeError):
            raise DocumentError(
                f"{path}: a cell's outputs or attachments are not those of a notebook"
            ) from None
    else:
        yield from (typesetter.markdown(source, Images(path).embed) for source in document.sources)


def _formulas(typesetter: Typesetter) -> Iterator[str]:
    """Of a TeX file, the displays and whatever else holds a step, each with its place."""
    for formula in typesetter.document.formulas:
        if formula.display or any(chain.signs for chain in formula.chains):
            where = typesetter.where(formula.source.path, formula.source.place(formula.span.start))
            yield f'<p class="where">{escape(where)}</p><p class="alone">{typesetter.formula(formula)}</p>'


def _cells(typesetter: Typesetter, cells: list[Any], images: Images) -> Iterator[str]:
    prose = {source.cell: source for source in typesetter.document.sources}
    for number, cell in enumerate(cells, 1):
        if number in prose:
            yield typesetter.markdown(
                prose[number], partial(_attached, cell.get("attachments") or {}, images)
            )
        elif code := "".join(cell.get("source", "")).strip("\n"):
            yield f"<pre><code>{escape(code)}</code></pre>"
            yield from map(_output, cell.get("outputs", ()))


def _attached(attachments: Mapping[str, Any], images: Images, address: str) -> str | None:
    bundle = attachments.get(unquote(address).removeprefix("attachment:"))
    return from_bundle(bundle) if bundle else images.embed(address)


def _output(output: Mapping[str, Any]) -> str:
    bundle = output.get("data", {})
    if image := from_bundle(bundle):
        return f'<img src="{escape(image)}" alt="The output of the code above">'
    text = "".join(output.get("text") or bundle.get("text/plain") or output.get("evalue", ""))
    return f'<pre class="output">{escape(_COLOURS.sub("", text))}</pre>' if text.strip() else ""
