import pytest

from tests.release import install
from tests.release.pair import Pair
from tests.release.rule_files import write_rule_files
from tests.support.server import running_server


@pytest.fixture(scope="session")
def release():
    install.install()


@pytest.fixture(scope="session")
def schema(release):
    return bytes.fromhex(install.run_program("schema"))


@pytest.fixture(scope="session")
def rules_dir(release, tmp_path_factory):
    directory = tmp_path_factory.mktemp("rules")
    write_rule_files(directory)
    return directory


@pytest.fixture(scope="session")
def pair(schema, rules_dir):
    with (
        running_server("--rules-dir", rules_dir, command=[install.CROUPIER], cwd=rules_dir) as old,
        running_server("--rules-dir", rules_dir) as new,
        Pair(old, new, schema) as both,
    ):
        yield both
