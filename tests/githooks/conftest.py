import subprocess

import pytest

from nosayso.githooks import setup
from nosayso.kernel import project
from support.agent import configure

CHECK = 'import sys, value\nopen(sys.argv[1], "a").write("x")\nsys.exit(value.x < 0)\n'


class Clone:
    """A project with one check, which passes while `value.x` is not negative, and a remote."""

    def __init__(self, repo):
        self.repo, self.log = repo, repo.path.parent / "runs"
        self.log.touch()
        self.config = f"[checks.tests]\nrun = 'python -B check.py {self.log}'\n"
        configure(repo, self.config).commit({"check.py": CHECK, "value.py": "x = 1\n"})

    @property
    def project(self):
        return project.find(self.repo.root)

    @property
    def runs(self):
        return self.log.stat().st_size

    def install(self):
        setup.install(self.project, dry_run=False)
        return self

    def attempt(self, *args, folder=None):
        """Whether git did it, and all that it said."""
        done = subprocess.run(["git", *args], cwd=folder or self.repo.path, capture_output=True, encoding="utf-8")
        return done.returncode == 0, done.stdout + done.stderr

    def commit(self, files, *options):
        self.repo.write(files).git("add", *files)
        return self.attempt("commit", "-qm", "Work", *options)

    def unhooked(self, *args):
        return self.repo.git("-c", "core.hooksPath=none", *args)

    def quietly(self, files, message="Work"):
        self.repo.write(files).git("add", *files)
        self.unhooked("commit", "-qm", message)
        return self.repo.git("rev-parse", "HEAD")


@pytest.fixture
def clone(repo):
    return Clone(repo)
