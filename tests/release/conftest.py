import pytest

from tests.release.install import RELEASES
from tests.release.pair import Pair
from tests.release.rule_files import write_rule_files
from tests.support.server import running_server


def pytest_generate_tests(metafunc):
    """Each test runs against every release, or against those that its `release` marker names."""
    if "release" in metafunc.fixturenames:
        named = metafunc.definition.get_closest_marker("release").kwargs.get("only")
        # A release's tests share its servers, so they stay in one process.
        releases = [
            pytest.param(each, id=each.commit, marks=pytest.mark.xdist_group(each.commit))
            for each in ([named] if named else RELEASES)
        ]
        metafunc.parametrize("release", releases, indirect=True, scope="session")


@pytest.fixture(scope="session")
def release(request):
    return request.param.install()


@pytest.fixture(scope="session")
def schema(release):
    return bytes.fromhex(release.run_program("schema"))


@pytest.fixture(scope="session")
def rules_dir(release, tmp_path_factory):
    directory = tmp_path_factory.mktemp("rules")
    write_rule_files(release, directory)
    return directory


@pytest.fixture(scope="session")
def pair(release, schema, rules_dir):
    with (
        running_server("--rules-dir", rules_dir, command=[release.croupier], cwd=rules_dir) as old,
        running_server("--rules-dir", rules_dir) as new,
        Pair(release, old, new, schema) as both,
    ):
        yield both
