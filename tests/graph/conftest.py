import pytest

from nosayso import graph
from nosayso.kernel import policy, project
from nosayso.kernel.tree import Workspace


@pytest.fixture
def survey(repo):
    """As the audit makes one, which looks for vices."""

    def of(files=None, revision=""):
        here = project.find(repo.write(files or {}).root)
        workspace = Workspace(here)
        commit = revision and workspace.git.commit(revision)
        return graph.Survey(workspace, commit, list(policy.load(here).vices.values()))

    return of


@pytest.fixture
def build(repo):
    return lambda files=None, **options: graph.Graph(
        graph.survey(project.find(repo.write(files or {}).root), **options)
    )
