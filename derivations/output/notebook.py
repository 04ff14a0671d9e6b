"""Steps, reports and checked cells as Jupyter shows them."""

from hashlib import sha256

from markupsafe import Markup

from derivations.output.typesetting import Typesetter, parts, templates
from derivations.reading.document import Document
from derivations.results import Report, Step


def framed(body: str) -> str:
    """HTML with the styles that it needs. Each output brings its own, since any other may be cleared."""
    return templates().get_template("notebook.html").render(body=Markup(body))


def step_html(step: Step) -> str:
    return framed(parts().shown(step))


def report_html(report: Report) -> str:
    return framed(parts().table(report))


def feedback_html(accepted: bool, message: str, latex: str, hint: str) -> str:
    return framed(parts().feedback(accepted, message, latex, hint))


def cell_html(document: Document, report: Report) -> str:
    """The last cell of `document`, whose report this is: typeset and marked, then its findings in full."""
    source = document.sources[-1]
    typesetter = Typesetter(document, [report], prefix=f"{sha256(repr(report).encode()).hexdigest()[:8]}-")
    return framed(typesetter.markdown(source, lambda address: None) + str(parts().outcome(report)))
