"""The one way in which the package writes a file."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from derivations.errors import DerivationsError


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> Path:
    """Write `content`, text as UTF-8, so that `path` holds either all of it or what it held before.

    Missing folders are made. A file that is replaced keeps its permissions, and a link to it stays a link.
    """
    data = content.encode(errors="replace") if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
            target.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(target)), data)
    except OSError as error:
        raise DerivationsError(f"cannot write {path}: {error.strerror}") from error
    return target


def _replace(target: Path, data: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # Unlike a temporary file, a file in a temporary folder gets the user's usual permissions.
    with TemporaryDirectory(prefix=".", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
