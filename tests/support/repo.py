"""A scratch project for a test."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def needs(*programs):
    """Skips a test on a machine that lacks one of these programs."""
    beside = Path(sys.executable).parent
    missing = [program for program in programs if not (shutil.which(program) or shutil.which(program, path=beside))]
    return pytest.mark.skipif(bool(missing), reason=f"{' and '.join(missing)} is not installed")


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


class Repo:
    def __init__(self, path):
        path.mkdir(parents=True, exist_ok=True)
        self.path = Path(path).resolve()
        self.root = str(self.path)

    @classmethod
    def create(cls, path):
        repo = cls(path)
        repo.git("init", "-q", "-b", "main")
        return repo

    def __truediv__(self, name):
        return self.path / name

    def write(self, files):
        """Writes `{name: text or bytes}`, byte for byte."""
        for name, content in files.items():
            (self / name).parent.mkdir(parents=True, exist_ok=True)
            (self / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.path, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files=None, message="Work"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def nosayso(self, *args, folder="", **options):
        """Runs the real command line."""
        command = [sys.executable, "-m", "nosayso", *args]
        options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(command, cwd=self / folder, capture_output=True, encoding="utf-8", **options)
