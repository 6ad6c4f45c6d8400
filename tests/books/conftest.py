import pytest


@pytest.fixture(autouse=True)
def _no_waiting_for_a_next_file(monkeypatch):
    """These logs were saved a moment ago, but no server is about to add a file to them."""
    monkeypatch.setattr("croupier.books.intake._NEXT_FILE_SECONDS", 0)


@pytest.fixture
def books(tmp_path):
    return f"--books={tmp_path / 'books.sqlite'}"


@pytest.fixture
def rounds(tmp_path):
    (tmp_path / "rounds").mkdir()
    return tmp_path / "rounds"
