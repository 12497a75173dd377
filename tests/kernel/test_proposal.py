from pathlib import Path

import pytest

from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.kernel.proposal import propose


def test_the_branch_has_the_change_and_the_checkout_is_as_it_was(repo, home):
    repo.commit({"app/.nosayso/config.toml": "", "app/old.md": "old\n", "kept.md": "kept\n"})
    repo.write({"kept.md": "edited\n"})
    before = repo.git("status", "--porcelain", "--branch"), repo.git("worktree", "list")
    body = f"Seen in {home}/code with token=ghp_{'a1' * 18}"
    offer = propose(project.find(str(repo / "app")), "offer", {"new.md": b"new\n", "old.md": None}, "Offer", body)
    assert repo.git("diff", "--name-status", "main", "offer").split() == ["A", "app/new.md", "D", "app/old.md"]
    assert (repo.git("status", "--porcelain", "--branch"), repo.git("worktree", "list")) == before
    assert Path(offer.text_file).read_text() == "Seen in ~/code with token=[redacted]"
    assert propose(project.find(repo.root), "offer", {"more.md": b""}, "More", "").branch == "offer-2"


def test_a_repository_without_a_commit_is_refused(repo):
    with pytest.raises(Problem, match="no commit to branch from"):
        propose(project.find(repo.root), "offer", {}, "Offer", "")
