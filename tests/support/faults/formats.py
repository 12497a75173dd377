"""Each kind of file that people write: where it lies, a sample, and a command that reads it."""

from support import openspec

RULE = """[rules.use-pnpm]
on = "command"
when = { program = "npm", args = ["install", "i"] }
action = "stop"
message = "Use pnpm, not `{text}`."
matches = ["npm install"]
passes = ["pnpm install"]
"""
ROUTE = """about = "An incident, written up."
cues = ["incident"]
size = "medium"

[stages.timeline]
instruction = "Work out what happened."
artifact = "timeline.md"
sections = { Events = "what happened, in order" }
"""
TEAM = """outcome = "Customers can pay"
targets = ["claude"]

[roles.api]
description = "Builds the endpoints. Use for work on the server."
prompt = "Validate every request body."
owns = ["/cart.py"]
"""
SKILL = "---\nname: ship\ndescription: Ships the shop. Use for a release.\n---\n\n# Ship\n\nRun the tests first.\n"
ENTRY = "---\ntype: Note\ntitle: Totals are in cents\ntags: [money]\n---\n\nThe cart never holds a fraction.\n"
DEBT = """[[debt]]
rule = "todo"
path = "cart.py"
id = "5d1c09aa-80e3b6f1"
reason = "Goes with the old cart"
owner = "Ada"
expires = 2020-01-31
"""
CONFIG = 'profile = "strict"\n\n[checks.tests]\nrun = "true"\n\n[write]\nimmutable = ["vendor/"]\n'
AUDIT = "audit --no-base --no-run --only debt"
FORMATS = {
    ".nosayso/config.toml": (CONFIG, "explain rm vendor/a"),
    ".nosayso/shared/config.toml": (CONFIG, "explain rm vendor/a"),
    ".nosayso/rules/mine.toml": (RULE, "explain npm install"),
    ".nosayso/flow/routes/incident.toml": (ROUTE, "flow routes"),
    ".nosayso/teams/shop.toml": (TEAM, "team show"),
    ".nosayso/sources.toml": ('[sources.team]\nurl = "/no/such/team"\nrequired = true\n', "memory sync --dry-run"),
    ".nosayso/debt.toml": (DEBT, AUDIT),
    ".nosayso/instructions/cart.md": ("---\npaths: [cart.py]\n---\n\nKeep totals in cents.\n", "sync --dry-run"),
    ".nosayso/skills/ship/SKILL.md": (SKILL, "skill list"),
    ".nosayso/memory/cents.md": (ENTRY, "memory search cents"),
    "openspec/specs/cart/spec.md": (openspec.SHOP[openspec.MAIN], "spec validate --specs"),
    "openspec/changes/grow/specs/cart/spec.md": (openspec.SHOP[openspec.DELTA], "spec validate grow"),
    "openspec/changes/grow/tasks.md": (openspec.SHOP[openspec.TASKS], "spec list"),
    "openspec/changes/grow/.openspec.yaml": (openspec.SHOP[openspec.METADATA], "spec validate grow"),
    "mine/template.toml": ('description = "Ours"\n\n[variables]\nport = 8000\n', "new ./mine --list"),
    "AGENTS.md": ("# Shop\n\nMind the cart.\n", "sync --dry-run"),
    ".claude/settings.local.json": ('{\n  "model": "mine"\n}\n', "init --agent claude --dry-run"),
    ".claude/settings.json": ('{\n  "model": "mine"\n}\n', "doctor"),
    "package.json": ('{"scripts": {"test": "jest"}}\n', "explain npm test"),
}
BESIDE = {".nosayso/config.toml": "", "cart.py": "TOTAL = 0\n", "vendor/a": "a\n", "mine/a.txt": "a\n"}
BESIDE |= {f"openspec/{name}": text for name, text in openspec.SHOP.items()}
BESIDE |= {".nosayso/instructions/all.md": "Be brief.\n"}
