"""Results for a program to read: JSON, and the annotations of GitHub Actions."""

import json
from collections.abc import Sequence

from derivations.output.codes import CODES
from derivations.output.terminal import location
from derivations.output.text import printable
from derivations.output.wording import details, level
from derivations.results import Failure, Note, Report, Step, Verdict

SCHEMA = 1


def as_json(reports: Sequence[Report], failures: Sequence[Failure] = ()) -> str:
    """Fields are spelt out, so that no change to a class can change the format."""
    run = {
        "schema": SCHEMA,
        "files": [
            {
                "path": report.path,
                "counts": {verdict: report.counts[verdict] for verdict in Verdict},
                "steps": [_step(step) for step in report.steps],
                "notes": [_located(note) for note in report.notes],
            }
            for report in reports
        ],
        "errors": [{"path": failure.path, "message": failure.message} for failure in failures],
    }
    # A CI runner takes `##[` anywhere in its log for a command. Escaped, it is the same JSON.
    return json.dumps(run, indent=1).replace("##", "#\\u0023")


def _located(item: Step | Note) -> dict[str, object]:
    return {
        "line": item.place.line,
        "column": item.place.column,
        "cell": item.place.cell,
        "code": CODES[item.kind].id,
        "kind": item.kind,
        "message": item.message,
    }


def _step(step: Step) -> dict[str, object]:
    example, fix = step.counterexample, step.fix
    return _located(step) | {
        "verdict": step.verdict,
        "left": step.left,
        "relation": step.relation,
        "right": step.right,
        "assumptions": step.assumptions,
        "condition": step.condition,
        "counterexample": example
        and {"values": dict(example.values), "left": example.left, "right": example.right},
        "fix": fix
        and {"description": fix.description, "side": fix.side, "latex": fix.latex, "verdict": fix.verdict},
        "help": step.help,
    }


def annotation(path: str, item: Step | Note, strict: bool = False) -> str:
    place = item.place
    severity = "warning" if isinstance(item, Note) else "error" if item.fails(strict) else "notice"
    # The lines of a cell are not those of the notebook's file.
    position = {"line": place.line, "col": place.column} if place.cell is None else {}
    lines = [
        f"{location(path, place)}: {item.message}",
        *(f"{label}: {text}" for label, text in details(item)),
    ]
    return _command(severity, lines, file=path, **position, title=f"{CODES[item.kind].id} {level(item)}")


def failure_annotation(failure: Failure) -> str:
    return _command("error", [failure.message], file=failure.path)


def _command(name: str, lines: Sequence[str], **properties: object) -> str:
    def escaped(value: object, special: str) -> str:
        return printable(str(value)).translate({ord(sign): f"%{ord(sign):02X}" for sign in special})

    listed = ",".join(f"{key}={escaped(value, '%:,')}" for key, value in properties.items())
    return f"::{name} {listed}::{'%0A'.join(escaped(line, '%') for line in lines)}"
