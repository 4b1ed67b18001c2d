import pytest

import exactfg as fg


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("formats")


@pytest.fixture(scope="session")
def load(folder):
    """Load text or bytes as a file with that extension."""

    def load(extension, content):
        path = folder / f"model.{extension}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return fg.load(path)

    return load


@pytest.fixture(scope="session")
def reloaded(folder):
    """Save a model with that extension, and load it again."""

    def reloaded(model, extension):
        fg.save(model, folder / f"saved.{extension}")
        return fg.load(folder / f"saved.{extension}")

    return reloaded
