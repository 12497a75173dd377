import json

import pytest

from nosayso.install.permissions import over_broad
from nosayso.kernel import project
from support.installs import run
from support.repo import Repo

CLAUDE = ".claude/settings.json"
POLICY = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 100\n'


def allowing(*rules):
    return {"permissions": {"allow": rules}}


@pytest.mark.parametrize(
    ("file", "content", "count"),
    [
        (CLAUDE, allowing("Bash", "Bash(*)", "Bash(sudo:*)", "Bash(rm -rf *)", "Bash(python3 -c *)", "Edit(//**)"), 6),
        (CLAUDE, allowing("Bash(npm test:*)", "Bash(python -m pytest *)", "Bash(shellcheck:*)", "Edit(/src/**)"), 0),
        (CLAUDE, allowing("Edit(/**)"), 0),  # One slash is the project's root.
        (CLAUDE, {"permissions": {"deny": ["Bash"], "ask": ["Bash(*)"], "defaultMode": "acceptEdits"}}, 0),
        ("~/.claude/settings.json", {"permissions": {"defaultMode": "bypassPermissions"}}, 1),
        ("~/.codex/config.toml", 'sandbox_mode = "danger-full-access"', 1),
        ("~/.codex/config.toml", 'sandbox_mode = "workspace-write"\napproval_policy = "never"', 0),
        (".codex/config.toml", "[sandbox_workspace_write]\nwritable_roots = ['HOME', '/srv/cache']", 1),
        (".gemini/settings.json", {"tools": {"allowed": ["run_shell_command", "run_shell_command(git)"]}}, 1),
        ("~/.gemini/policies/mine.toml", POLICY, 1),
        ("~/.gemini/policies/mine.toml", POLICY + 'commandPrefix = "git status"', 0),
        ("~/.gemini/policies/mine.toml", POLICY + 'commandPrefix = ["ls", "bash"]', 1),
        ("~/.copilot/settings.json", {"defaultPermissionMode": "allow-all", "allowedUrls": ["*", "*.github.com"]}, 2),
        ("opencode.jsonc", '// mine\n{"permission": {"bash": {"*": "allow", "git *": "allow"}, "edit": "allow",}}', 1),
        ("~/.config/opencode/opencode.json", {"permission": {"bash": "ask", "external_directory": "allow"}}, 1),
        (".cursor/cli.json", allowing("Shell(*)", "Shell(rm)", "Shell(ls)", "Write(src/**)"), 2),
        ("~/.cursor/sandbox.json", {"type": "insecure_none"}, 1),
        (CLAUDE, "{not JSON", 0),
    ],
)
def test_what_counts_as_too_broad(repo, home, file, content, count):
    text = content.replace("HOME", str(home)) if isinstance(content, str) else json.dumps(content)
    (Repo(home) if file.startswith("~/") else repo).write({file.removeprefix("~/"): text})
    assert len(over_broad(project.find(repo.root))) == count


def test_doctor_warns_and_still_exits_well(repo):
    run(repo.write({CLAUDE: json.dumps(allowing("Bash(*)"))}), "init", "--agent", "claude")
    assert "`permissions.allow=Bash(*)` approves every command" in run(repo, "doctor")
    report = json.loads(run(repo, "doctor", "--json"))
    assert (report["ok"], [one["agent"] for one in report["permissions"]]) == (True, ["claude"])
