import pytest

from support.fleet import POLICY, member, take
from support.repo import Repo


@pytest.fixture
def team(tmp_path):
    return Repo.create(tmp_path / "policy").commit(POLICY)


@pytest.fixture
def shop(tmp_path, team):
    return take(member(tmp_path / "shop"), "--extend", team.root)
