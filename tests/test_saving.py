import os

import pytest

from derivations import DerivationsError
from derivations.saving import write_atomically


def test_a_new_file_gets_its_folders_and_the_usual_permissions(tmp_path):
    (tmp_path / "usual").touch()
    written = write_atomically(tmp_path / "a" / "b.txt", "回帰\n")
    assert written.read_bytes() == "回帰\n".encode()
    assert written.stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_atomically(link, b"new")
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    file = write_atomically(tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(DerivationsError, match=r"cannot write .*file: No space left"):
        write_atomically(file, "new")
    assert (file.read_text(), list(tmp_path.iterdir())) == ("old", [file])


def test_a_folder_is_not_overwritten(tmp_path):
    with pytest.raises(DerivationsError, match="cannot write"):
        write_atomically(tmp_path, "text")
