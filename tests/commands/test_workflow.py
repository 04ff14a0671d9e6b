"""The pre-commit hook and the pytest plugin, each through the real tool."""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest

HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


@pytest.fixture
def book(tmp_path):
    folder = tmp_path / "book"
    folder.mkdir()
    for name, text in {
        "right.md": "$$2(a+b) = 2a + 2b$$",
        "wrong.md": "$$2(a+b) = 2a + b$$",
        "draft.md": "$$3(a+b) = 3a + b$$",
        "open.md": "$$2(a+b) = \\mystery{a}$$",
        "pyproject.toml": '[tool.derivations]\nexclude = ["draft.md"]',
    }.items():
        (folder / name).write_text(text)
    return folder


def run(folder, *arguments, **environment):
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, env=os.environ | environment)
    return done.returncode, done.stdout + done.stderr


def test_the_plugin_collects_documents_only_when_asked(book):
    pytest_command = sys.executable, "-m", "pytest", "-q"
    assert run(book, *pytest_command)[0] == pytest.ExitCode.NO_TESTS_COLLECTED
    _, output = run(book, *pytest_command, "--derivations")
    assert "1 failed, 2 passed" in output
    assert "--> wrong.md:1:10" in output
    assert "1 failed" in run(book, *pytest_command, "--derivations-strict", "open.md")[1]


def test_the_hook_fails_on_a_slip_and_respects_exclusions(book, tmp_path):
    # The project's own hook, but run from this environment, so that nothing has to be downloaded.
    hooks = HOOKS.read_text().replace("language: python", "language: system")
    (book / ".pre-commit-config.yaml").write_text(f"repos:\n- repo: local\n  hooks:\n{indent(hooks, '  ')}")
    assert run(book, "git", "init")[0] == 0
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def pre_commit(*files):
        arguments = sys.executable, "-m", "pre_commit", "run", "--files", *files
        return run(book, *arguments, PATH=path, PRE_COMMIT_HOME=str(tmp_path / "cache"))

    status, output = pre_commit("right.md", "wrong.md", "draft.md", "pyproject.toml")
    assert (status, "wrong.md:1:10" in output, "2 steps in 2 files" in output) == (1, True, True)
    assert pre_commit("draft.md")[0] == 0
