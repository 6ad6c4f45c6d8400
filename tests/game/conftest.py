import pytest

from tests.support.cases import InProcess, catalog_with, example_files


@pytest.fixture(scope="session")
def engine(tmp_path_factory):
    """The presets, the examples and the tables of the data cases, with no server."""
    return InProcess(catalog_with(tmp_path_factory.mktemp("rules"), example_files()))
