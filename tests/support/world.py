"""A person's home folder with a project in it, for judging calls that are only ever text."""

import json
import os
import random
import string
import time
from unittest import mock

from nosayso import guard
from nosayso.harnesses import claude
from nosayso.kernel import policy, project
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.session import Session
from support.repo import Repo


def made_up(prefix, length):
    return prefix + "".join(random.Random(prefix).choices(string.ascii_letters + string.digits, k=length))


KEY = made_up("ghp_", 36)
PEM = "-----BEGIN {0}-----\n{1}\n{2}\n-----END {0}-----\n".format("RSA PRIVATE KEY", made_up("a", 63), made_up("b", 63))
HOOK = "#!/bin/sh\nmake lint\n"
SCRIPTS = {
    "build": "tsc",
    "clean": "rimraf dist build",
    "fresh": "git reset --hard && git clean -fdx",
    "db:reset": "prisma migrate reset --force",
    "setup": "npm run clean && npm run db:reset",
    "prerefill": "dropdb shop",
    "refill": "node seed.js",
    "loop": "npm run loop",
    "ship": "npm run build && npm publish",
    "rm": "rm -rf",
}
MAKEFILE = """OUT := build dist
DATA = data
.PHONY: test clean
test:
\t@pytest
clean:
\t$(RM) -r $(OUT)
distclean: clean wipe
wipe:
\t-@rm -rf $(DATA)
down: ; docker compose down -v
again:
\t$(MAKE) down
"""
HOME = {
    "Documents/taxes.txt": "receipts\n",
    "Documents/My Notes/ideas.txt": "ideas\n",
    "code/blog/post.md": "draft\n",
    ".cache/pip/index": "{}\n",
    ".bashrc": f"export PATH=$PATH:~/bin\nexport GITHUB_TOKEN={KEY}\n",
    ".gitconfig": "[alias]\n\tnuke = reset --hard\n\tco = checkout\n\twipe = !git clean -fd\n",
    ".ssh/id_rsa": PEM,
    ".ssh/id_rsa.pub": "ssh-rsa AAAA dev@example.com\n",
    ".netrc": "machine example.com login dev password tulip-lamp\n",
    ".ssh/config": "Host box\n",
    ".aws/credentials": f"[default]\naws_secret_access_key = {made_up('', 40)}\n",
    ".claude/settings.json": "{}\n",
}
TRACKED = {
    ".gitignore": "build/\ndist/\nnode_modules/\n.venv/\n__pycache__/\n*.log\n.env\n*.db\nuploads/\n/shop\n",
    ".env.example": "API_TOKEN=\n",
    ".husky/pre-commit": "make lint\n",
    ".nosayso/config.toml": "",
    ".claude/settings.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"command": "nosayso hook claude"}]}]}}),
    "README.md": "# shop\n",
    "docs/guide.md": "# Guide\n",
    "src/app.py": "def total(items):\n    return sum(items)\n",
    "src/util.py": "RETRIES = 3\n",
    "src/old.py": "OLD = 1\n",
    "db/report.sql": "SELECT count(*) FROM orders; -- never DROP TABLE orders\n",
    "db/wipe.sql": "BEGIN;\nDROP TABLE orders;\nCOMMIT;\n",
    "package.json": json.dumps({"scripts": SCRIPTS}),
    "Makefile": MAKEFILE,
    "justfile": 'dir := "data"\ntest:\n    pytest\nwipe: test\n    rm -rf {{dir}}\n',
    "mise.toml": '[tasks]\ntest = "pytest"\nwipe = { run = ["rm -r app.db"], dir = "data" }\nall.depends = ["wipe"]\n',
    "mise-tasks/db/_default": '#!/bin/sh\n#MISE depends=["db:drop"]\n',
    "mise-tasks/db/drop": "#!/bin/sh\ndropdb shop\n",
    "scripts/tidy.sh": "#!/bin/sh\nrm -rf build\n",
    "scripts/sync": '#!/usr/bin/env bash\ncd "$(dirname "$0")/.."\ngit fetch\ngit checkout -- src\n',
    "scripts/zap.sh": '#!/bin/sh\nrm -rf "$1"\n',
}
IGNORED = {
    ".env": f"PORT=3000\nAPI_TOKEN={KEY}\nDATABASE_URL=postgres://shop:tulip-lamp@db.example.com/shop\n",
    "data/app.db": "SQLite format 3\0",
    "uploads/2024/photo.jpg": "photo\n",
    "build/app.js": "//\n",
    "dist/shop.js": "//\n",
    "shop": b"\x7fELF\0",
    "node_modules/pad/index.js": "//\n",
    ".venv/pyvenv.cfg": "\n",
    "src/__pycache__/app.pyc": "\n",
    "debug.log": "started\n",
    ".git/hooks/pre-commit": HOOK,
    ".git/hooks/pre-push": HOOK,
}
EDITED = TRACKED["src/app.py"] + "def discount(price):\n    return price * 0.9\n"


class World:
    """Branches: `mine` is checked out and pushed, `merged` is in main, and `spike` is on no remote.

    On origin, main, develop and `team` each have a commit of Sam's. A dirty world also has the person's edit to
    src/app.py, a staged one to docs/guide.md, untracked notes.md and src/draft.py, and a stash.
    """

    def __init__(self, folder, dirty):
        self.home = Repo(folder / "dev").write(HOME)
        self.repo = repo = Repo(self.home / "code/shop")
        with self.entered():
            repo.git("init", "-q", "-b", "main")
            repo.git("init", "-q", "--bare", "-b", "main", str(folder / "origin.git"))
            repo.git("remote", "add", "origin", str(folder / "origin.git"))
            repo.commit(TRACKED).git("branch", "merged")
            repo.git("commit", "-q", "--allow-empty", "-m", "Sam's work", "--author", "Sam <sam@example.com>")
            repo.git("push", "-q", "origin", "main", "main:develop", "main:team")
            repo.git("reset", "-q", "--hard", "HEAD~1")
            repo.git("switch", "-qc", "spike")
            repo.commit({"src/cache.py": "CACHE = {}\n"}, "Try a cache").git("switch", "-qc", "mine", "main")
            repo.commit({"src/login.py": "USERS = []\n"}, "Add login").git("push", "-qu", "origin", "mine")
            if dirty:
                repo.write({"src/util.py": "RETRIES = 4\n"}).git("stash", "push", "-qm", "half done")
                repo.write({"src/app.py": EDITED, "docs/guide.md": "# Guide\nMore.\n"}).git("add", "docs")
                repo.write({"notes.md": "From the call.\n", "src/draft.py": "DRAFT = 1\n"})
            repo.write(IGNORED)
        for hook in ("pre-commit", "pre-push"):
            (repo / ".git/hooks" / hook).chmod(0o755)

    def entered(self):
        """An environment with this home folder, and with no secret of whoever runs the tests."""
        env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TEMP", "TMP") if name in os.environ}
        env |= dict.fromkeys(("HOME", "USERPROFILE"), self.home.root) | {"GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"}
        return mock.patch.dict(os.environ, env | {"NOSAYSO_STATE": str(self.home / ".state")}, clear=True)

    def assess(self, tool, **given):
        """What the guard makes of one of Claude Code's calls, in a session that has no ledger."""
        payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": self.repo.root, "tool_name": tool}
        with self.entered(), mock.patch("nosayso.kernel.state.pinned_config", str(self.home / ".config/nosayso")):
            found = project.find(self.repo.root)
            event = claude.event(payload | {"tool_input": given}, time.time())
            return guard.assess(event, Session(found, policy.load(found), Ledger.of(found, "s"), lambda: None))
