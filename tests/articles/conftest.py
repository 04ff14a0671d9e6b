import shutil
from unittest import mock

import pytest


@pytest.fixture
def data(shared):
    return shared / "data" / "articles"


def go_offline(folder, replies=()):
    """Put FastF1 in offline mode, which no test leaves, with these recorded replies and no others."""
    import fastf1
    from requests_cache import FileCache

    (folder / "replies").mkdir()
    for reply in replies:
        shutil.copyfile(reply, folder / "replies" / reply.name)
    backend = FileCache(folder / "replies", serializer="json")
    # The replies vary by this header, and requests adds to it whatever decoders are installed.
    with mock.patch("requests.utils.DEFAULT_ACCEPT_ENCODING", "gzip, deflate"):
        fastf1.Cache.configure(cache_dir=str(folder), _backend=backend)
    fastf1.Cache.offline_mode(True)


@pytest.fixture
def no_network(tmp_path_factory):
    go_offline(tmp_path_factory.mktemp("fastf1"))


@pytest.fixture
def recorded_race(tmp_path_factory, shared):
    """The 2018 Azerbaijan Grand Prix is all that FastF1 can load."""
    go_offline(tmp_path_factory.mktemp("fastf1"), (shared / "data" / "fastf1-cache").iterdir())
