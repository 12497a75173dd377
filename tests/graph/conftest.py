import pytest

from nosayso import graph
from nosayso.kernel import policy, project


@pytest.fixture
def survey(repo):
    def of(files=None, **options):
        here = project.find(repo.write(files or {}).root)
        return graph.survey(here, policy.load(here), **options)

    return of


@pytest.fixture
def build(repo):
    return lambda files=None, **options: graph.Graph(
        graph.survey(project.find(repo.write(files or {}).root), **options)
    )
