import pytest

from tests.books.logs import Writer, bet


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


@pytest.fixture(scope="module")
def long_log(tmp_path_factory):
    log = Writer()
    for number in range(1200):
        if number and not number % 200:
            log.rotate()
        log.settle(f"r{number}", "1", [bet("red", id=f"{number}-{each}") for each in range(5)])
    return log.stop().save(tmp_path_factory.mktemp("long"))
