import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from derivations import batch

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "derivations"]
RIGHT = "$$(a+b)^2 = a^2 + 2ab + b^2$$\n"
WRONG = "$$(a+b)^2 = a^2 - 2ab + b^2$$\n"
UNCHECKED = "$$(a+b)^2 = \\mystery{a}{b}$$\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def checked(command, *arguments):
    _, out, _ = command("check", "--output-format", "json", *arguments)
    return {file["path"]: [step["verdict"] for step in file["steps"]] for file in json.loads(out)["files"]}


def test_the_example_note_has_one_slip(command):
    status, out, _ = command("check", ROOT / "examples" / "note-with-a-slip.md")
    assert status == 1
    assert out.count("wrong[D101]") == 1
    assert "note-with-a-slip.md:18:2" in out
    assert "= counterexample: " in out
    assert "3 proved, 0 tested, 0 conditional, 1 wrong" in out.splitlines()[-1]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        (RIGHT, [], 0),
        (WRONG, [], 1),
        (UNCHECKED, [], 0),
        (UNCHECKED, ["--strict"], 1),
        (RIGHT, ["--strict"], 0),
    ],
)
def test_exit_status(command, text, options, expected):
    write({"note.md": text})
    assert command("check", "note.md", *options)[0] == expected


def test_formats(command):
    write({"note.md": RIGHT + "\n" + WRONG})
    assert command("check", "--output-format", "concise")[1].startswith("note.md:3:11: D101 wrong: ")
    assert command("check", "--output-format", "concise", "--all")[1].startswith(
        "note.md:1:11: D001 proved: "
    )
    assert command("check", "--output-format", "github")[1].startswith("::error file=note.md,line=3,col=11,")
    run = json.loads(command("check", "--output-format", "json")[1])
    step = run["files"][0]["steps"][1]
    assert (run["schema"], step["line"], step["column"], step["cell"]) == (1, 3, 11, None)
    a, b = (int(step["counterexample"]["values"][name]) for name in "ab")
    assert int(step["counterexample"]["left"]) == (a + b) ** 2 != int(step["counterexample"]["right"])


def test_a_code_is_explained(command):
    assert command("explain", "d102") == command("explain", "shape-mismatch")
    assert "transpose" in command("explain", "D102")[1]
    assert command("explain", "D999")[0] == 2


def test_no_document_is_an_error(command):
    write({"script.py": WRONG, ".venv/a.md": WRONG, "node_modules/b.md": WRONG, "notes.txt": WRONG})
    status, out, err = command("check", ".")
    assert (status, out) == (2, "")
    assert err.startswith("error: no document")
    assert command("check", "notes.txt")[0] == 1


def test_one_bad_file_does_not_stop_the_others(command):
    write({"a.ipynb": "{", "b.md": WRONG})
    status, out, err = command("check", ".", "absent.md")
    assert status == 2
    assert "b.md:1:11" in out
    assert out.endswith("2 files could not be checked\n")
    assert ["a.ipynb" in line or "absent.md" in line for line in err.splitlines()] == [True, True]


def test_a_file_that_kills_its_worker_does_not_stop_the_others(command, monkeypatch):
    write({f"{name}.md": RIGHT for name in "abcd"})
    monkeypatch.setattr(batch, "check_path", die_on_b)
    assert checked(command, "-j2") == {f"{name}.md": ["proved"] for name in "acd"}


def die_on_b(path, check_path=batch.check_path):
    return os._exit(1) if path.name == "b.md" else check_path(path)


def test_output_is_the_same_with_any_number_of_workers(command):
    write({f"{n}.md": (RIGHT + WRONG + UNCHECKED) * n for n in (1, 3, 2, 4)} | {"bad.ipynb": ""})
    assert command("check", "--all", "-j1") == command("check", "--all", "-j3")


def test_a_chapter_reached_twice_is_reported_once_and_within_its_book(command):
    book = "\\documentclass{book}\\begin{document}Let \\[ s = a + b. \\]\\input{chapter}\\end{document}"
    write({"main.tex": book, "chapter.tex": "\\[ s^2 = a^2 + 2ab + b^2 \\]"})
    expected = {"chapter.tex": ["proved"], "main.tex": ["given"]}
    assert checked(command, ".", "chapter.tex", Path("main.tex").resolve()) == expected


def test_settings(command):
    settings = (
        '[tool.derivations]\nexclude = ["drafts/", "*.old.md"]\nmacros = "tex/macros.sty"\nstrict = true'
    )
    write({"pyproject.toml": settings, "tex/macros.sty": "\\newcommand{\\sq}[1]{#1^2}"})
    write({"part/a.md": "$$\\sq{(2a)} = 4\\sq{a}$$", "part/drafts/b.md": WRONG, "c.old.md": UNCHECKED})
    assert checked(command) == checked(command, "part") == {"part/a.md": ["proved"]}
    assert command("check", "c.old.md")[0] == 1
    assert command("check", "c.old.md", "--force-exclude")[0] == 0


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("exlude = []", "no `exlude`"),
        ('exclude = "a"', "a list"),
        ('macros = "a"', "no such file"),
        ("=", "TOML"),
    ],
)
def test_a_bad_setting_is_named(command, setting, cause):
    write({"pyproject.toml": f"[tool.derivations]\n{setting}", "a.md": RIGHT})
    status, _, err = command("check")
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err


def test_checking_loads_no_numeric_library_and_suits_an_ascii_terminal():
    write({"note.md": "回帰 $(β+b)^2 = β^2 - 2βb + b^2$"})
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([*PROGRAM, "check"], capture_output=True, encoding="ascii", env=environment)
    source, carets = done.stdout.splitlines()[3:5]
    assert (done.returncode, "\\u56de" in source, len(source) - 1) == (1, True, len(carets))
    assert not {"numpy", "scipy", "pandas", "jinja2"} & {
        line.split()[-1] for line in done.stderr.splitlines()
    }


@pytest.mark.parametrize("output_format", ["full", "json"])
def test_a_closed_pipe_ends_the_run_quietly(output_format):
    write({"note.md": WRONG})
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*PROGRAM, "check", "--output-format", output_format]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("kill", "sent", "status"), [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGKILL, -9)]
)
def test_a_run_with_a_progress_bar_ends_with_all_its_workers(kill, sent, status):
    write(
        {
            f"{n}.md": "".join(f"$$(a+{k})^2 = a^2 + {2 * k}a + {k * k}$$\n" for k in range(50))
            for n in range(300)
        }
    )
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    arguments = [*PROGRAM, "check", "-j2"]
    # A background job inherits an ignored SIGINT, which no terminal user has.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        arguments, stderr=terminal, env=environment, start_new_session=True, preexec_fn=listen
    ) as process:
        os.close(terminal)
        shown = b""
        while b"2/300" not in shown:
            shown += os.read(screen, 4096)
        kill(process.pid, sent)
        with suppress(OSError):  # the terminal closes with the last process that holds it
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    assert process.returncode == status
    assert b"Traceback" not in shown
