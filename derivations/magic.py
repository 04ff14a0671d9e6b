"""`%load_ext derivations`, after which a `%%derivation` cell is checked and shown."""

from typing import Any

from IPython.core.error import UsageError

from derivations.checking import check_document
from derivations.errors import DerivationsError
from derivations.output import terminal
from derivations.output.notebook import cell_html
from derivations.output.wording import to_show
from derivations.reading.files import read_cells
from derivations.results import Report
from derivations.snippets import as_markdown


class Cells:
    """The `%%derivation` cells of one session, as one document in the order in which each first ran."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.texts: dict[str, str] = {}
        self.running: str | None = None

    def note_running_cell(self, info: Any) -> None:
        self.running = info.cell_id

    def derivation(self, line: str, cell: str) -> None:
        """Check a cell of Markdown or bare LaTeX, with the definitions of the `%%derivation` cells before it.

        Running a cell again replaces it. Where the front end does not tell cells apart, name them:
        `%%derivation loss`.
        """
        key = line.strip() or self.running or cell
        # The first line of the cell is the magic's own.
        texts = self.texts | {key: f"\n{as_markdown(cell)}"}
        number = list(texts).index(key) + 1
        try:
            document = read_cells(list(texts.values())[:number])
            (whole,) = check_document(document)
        except DerivationsError as error:
            raise UsageError(str(error)) from None
        self.texts = texts
        report = Report(
            whole.path,
            tuple(step for step in whole.steps if step.cell == number),
            tuple(note for note in whole.notes if note.place.cell == number),
        )
        plain = [terminal.concise("", item).plain.lstrip(":") for item in to_show(report, everything=True)]
        self.shell.display_pub.publish(
            {"text/html": cell_html(document, report), "text/plain": "\n".join(plain)}
        )


def load_ipython_extension(shell: Any) -> None:
    cells = Cells(shell)
    shell.events.register("pre_run_cell", cells.note_running_cell)
    shell.register_magic_function(cells.derivation, "cell")
