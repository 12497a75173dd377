"""The JavaScript packages that the tests of checks run for real."""

import os
import shutil
from pathlib import Path

import pytest

MODULES = Path(os.environ.get("NOSAYSO_TEST_NPM", "no such folder"), "node_modules").absolute()


def needs_package(name):
    present = shutil.which("node") and (MODULES / name).is_dir()
    return pytest.mark.skipif(not present, reason=f"{name} is not installed in the folder NOSAYSO_TEST_NPM names")
