"""Runs a program from this checkout's own virtual environment, which it makes or updates first.

python dev.py nosayso demo
python dev.py pytest -n auto
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def prepare() -> None:
    lock, stamp = ROOT / "requirements.lock", VENV / "installed"
    wanted = os.fsencode(ROOT) + lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    install = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for arguments in (["--requirement", lock], ["--no-deps", "--editable", ROOT]):
        if subprocess.call([*install, *arguments]):
            sys.exit("pip failed, so nothing was run.")
    stamp.write_bytes(wanted)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("nosayso needs Python 3.11 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    prepare()
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    sys.exit(subprocess.call([PROGRAMS / sys.argv[1], *sys.argv[2:]]))
