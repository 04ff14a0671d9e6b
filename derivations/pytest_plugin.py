"""`pytest --derivations` collects each document as a test.

pytest loads this module in every run, so it imports the checker only when asked.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("derivations")
    group.addoption("--derivations", action="store_true", help="check the maths in documents")
    group.addoption("--derivations-strict", action="store_true", help="the same, and fail on unchecked steps")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> DocumentFile | None:
    if not (parent.config.option.derivations or parent.config.option.derivations_strict):
        return None
    from derivations.batch import is_document

    return DocumentFile.from_parent(parent, path=file_path) if is_document(file_path) else None


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[DocumentItem]:
        yield DocumentItem.from_parent(self, name="derivations")


class DocumentItem(pytest.Item):
    def runtest(self) -> None:
        from derivations.batch import check_paths
        from derivations.output import terminal
        from derivations.output.text import printable
        from derivations.settings import settings_for

        reports, failures = check_paths([Path(os.path.relpath(self.path))])
        strict = self.config.option.derivations_strict or settings_for(self.path.parent).strict
        messages = [printable(failure.message) for failure in failures]
        for report in reports:
            messages += [terminal.full(report.path, step).plain for step in report if step.fails(strict)]
        if messages:
            pytest.fail("\n".join(messages), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"the maths in {self.path.name}"
