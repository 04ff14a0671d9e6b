"""A document's images as data URLs."""

import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from derivations.reading.decoding import project_root

MAX_IMAGE_BYTES = 50_000_000
"""For all the images of one page."""

_TYPES = {f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif")} | {
    ".jpg": "image/jpeg",
    ".svg": "image/svg+xml",
}


class Images:
    """Those beside a document. A page gets passed on, so it takes no file from outside the project."""

    def __init__(self, document: Path) -> None:
        self.folder = document.resolve().parent
        self.root = project_root(document).resolve()
        self.room = MAX_IMAGE_BYTES

    def embed(self, address: str) -> str | None:
        if address.startswith("data:image/"):
            return address
        name = unquote(re.split("[?#]", address)[0])
        try:
            file = (self.root / name.lstrip("/") if name.startswith("/") else self.folder / name).resolve()
            kind = _TYPES.get(file.suffix.lower())
            if (
                not (kind and file.is_relative_to(self.root) and file.is_file())
                or file.stat().st_size > self.room
            ):
                return None
            data = file.read_bytes()
        except (OSError, ValueError, RuntimeError):  # no permission, an impossible name, a loop of links
            return None
        self.room -= len(data)
        return data_url(kind, data)


def data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"


def from_bundle(bundle: Mapping[str, Any]) -> str | None:
    """The image among the forms in which a notebook keeps an output or an attachment."""
    for kind in _TYPES.values():
        if content := "".join(bundle.get(kind, "")):
            is_text = content.lstrip().startswith("<")
            return (
                data_url(kind, content.encode(errors="replace"))
                if is_text
                else f"data:{kind};base64,{content}"
            )
    return None
