"""The limits on files that a person writes, and on other inputs of commands."""

import json
import os
from pathlib import Path

from support import openspec, transcripts
from support.faults import formats
from support.faults.limits.doing import Limit, command, configure, filled, judged, many, padded, repo, turn
from support.gateway import MARK, Gateway, Raw, passing

SKILL = formats.SKILL.replace("ship", "big")
FOUND = "Totals are in cents"
TOO_LARGE = r"too large for a \w+\. Keep it to 1,000 files"


def toml(name, text, line):
    def job(size):
        padded(name, size, f"{text}#")
        judged(f"dropdb shop; {line}")
        command("explain", line)

    return job


def spec(size):
    padded(f"openspec/{openspec.MAIN}", size, openspec.SHOP[openspec.MAIN], filler=filled(1000))
    command("spec validate --specs")


def instruction(size):
    repo().write({".nosayso/instructions/all.md": "Be brief.\n"})
    padded("AGENTS.md", size, "# Shop\n", filler=filled(200, "Mind the cart."))
    command("sync --dry-run")


def settings(size):
    padded(".claude/settings.local.json", size, '{"notes": [', '""]}', f'"{"a" * 100}",\n')
    command("init --agent claude --dry-run")


def board(size):
    command("team new Ship --role builder=cart.py --target claude -y")
    command("team task add Pay --owner builder")
    [file] = Path(".nosayso/board").glob("*.json")
    padded(file, size, file.read_text())
    print("Then:")
    command("team task list")


def device(is_link):
    repo().write({".nosayso/rules/mine.toml": formats.RULE})
    if is_link:
        os.unlink(".nosayso/rules/mine.toml")
        os.symlink("/dev/zero", ".nosayso/rules/mine.toml")
    command("explain npm install")


def front_matter(fields):
    repo().write({".nosayso/memory/cents.md": formats.ENTRY.replace("tags:", f"{fields}\ntags:")})
    command("memory search cents")


def pattern(size):
    repo().write({".nosayso/config.toml": f'[write]\nimmutable = ["cart.py{"*" * (size - 7)}"]\n'})
    command("explain rm cart.py")


def braces(count):
    names = ",".join(f"a{at}" for at in range(count))
    repo().write({".nosayso/instructions/cart.md": f'---\npaths: ["{{{names}}}.py"]\n---\nKeep cents.\n'})
    command("sync --dry-run")


def entry(size, end="\n"):
    padded(".nosayso/memory/cents.md", size, formats.ENTRY, end, "so it is\n")
    command("memory search", "zebra" if end.strip() else "cents")


def event(fields):
    text = json.dumps({"boundary": "task", "status": "complete", "taskId": "a"} | fields)
    command("memory record --from", padded("../event.json", len(text) + 1, text))


def folder_of(main, text, line):
    """A job for each of the two limits on a folder that is taken in."""

    def job(count, size):
        repo().write({main: text})
        folder = os.path.dirname(main)
        names = many(f"{folder}/instructions/{{}}.md", count - 1, "a")
        room = size - len(text) - len(names)
        for name, extra in zip(names, [room % 4, 0, 0, 0], strict=False):
            padded(name, room // 4 + extra + 1, filler=filled(1000, "a"))
        line()

    return lambda count: job(count, 50_000), lambda size: job(5, size)


def from_template():
    command("new ./big ../made")
    print(*Path("../made").glob("instructions/*3.md"))


def team_policy():
    repo().git("-C", "../policy", "init", "-q", "-b", "main")
    repo().git("-C", "../policy", "add", "-A")
    repo().git("-C", "../policy", "commit", "-qm", "Policy")
    command("fleet add .")
    command("fleet sync --dry-run --extend", os.path.abspath("../policy"))


FOLDERS = {
    "skill": (folder_of("big/SKILL.md", SKILL, lambda: command("skill add ./big --dry-run")), "Would create"),
    "template": (folder_of("big/template.toml", 'description = "A"\n', from_template), "000003.md"),
    "policy": (folder_of("../policy/.nosayso/config.toml", 'profile = "strict"\n', team_policy), "pin.toml"),
}


def template(text):
    repo().write({"mine/a.txt.jinja": text})
    command("new ./mine ../made")
    print("something is there" if os.path.exists("../made") else "nothing is there")


def imported(size):
    padded(".kbd-orchestrator/phases/one/reflection.md", size, "## Lessons\n\n- Keep totals in cents.\n\n## Rest\n")
    command("import --dry-run")


def transcript_row(size):
    session = transcripts.Claude().user("Go.").say("@")
    row = transcripts.lines(session.rows[-1:])
    session.rows[-1]["message"]["content"][0]["text"] = "a" * (size - len(row) + 1)
    command("usage --all --json --from", session.save(Path.home()))


def lock_file(size):
    manifest = '[project]\nname = "shop"\ndependencies = [\n    "zebra>=1",\n]\n'
    configure("", {"pyproject.toml": manifest})
    padded("uv.lock", size, end='\n[[package]]\nname = "zebra"', filler=filled(10_000, "#"))
    command("audit --no-base --no-run --only dependencies")


def answer(size):
    def reply(material):
        choice = {"message": {"content": passing().replace("MARK", MARK.search(material)[1])}}
        return Raw(body=filled(size, "{", json.dumps({"model": "gpt-5", "choices": [choice]})[1:]))

    repo().write({"cart.py": "TOTAL = 1\n"})
    with Gateway().offers("judge", reply) as gateway:
        command("review --producer opus --gateway", gateway.url)


def undo_diff(count):
    lines = [f"line {at}\n" for at in range(count)]
    repo().commit({"a.txt": "".join(lines)})
    turn(lambda: repo().write({"a.txt": "".join(["changed\n", *lines[1:]])}))
    command("undo --diff")


def findings(count, form):
    """Files of litter, at a finding each."""
    many("a{}.orig", count)
    command("audit --no-base --no-run --only integrity --all -o", f"{form}=../report")
    return Path("../report").read_text("utf-8")


def sarif(count):
    print(f"{count - len(json.loads(findings(count, 'sarif'))['runs'][0]['results'])} left out")


def markdown(size):
    text = findings(size // 120, "markdown")
    print("fits" if len(text) < 60_100 else "too long", len(text), text[-100:])


def named(path):
    return rf"{path}[^\n]*(too large|over \d+ MB)"


LIMITS = [
    Limit(
        "A TOML file",
        "8 MB",
        toml(".nosayso/config.toml", '[write]\nimmutable = ["cart.py"]\n', "rm cart.py"),
        "deny.*immutable",
        f"deny.*{named('config.toml')}",
        case="config",
    ),
    Limit(
        "A TOML file",
        "8 MB",
        toml(".nosayso/rules/mine.toml", formats.RULE, "npm i"),
        "deny.*Use pnpm",
        f"deny.*{named('mine.toml')}",
        case="rules",
    ),
    Limit("A TOML file", "8 MB", spec, "✓", named("spec.md"), case="spec"),
    Limit("An agent's instructions", "64 MB", instruction, "Would.*AGENTS.md", named("AGENTS.md"), far=False),
    Limit("An agent's instructions", "64 MB", settings, "Would.*settings", named("json"), far=False, case="settings"),
    Limit("Any other file that is", "256 MB", board, "Then:.*Pay", named("json"), far=False),
    Limit("A link to a device", "", device, "Use pnpm", r"\A(?!.*Use pnpm).", far=False),
    Limit("Front matter", "40", lambda n: front_matter(f"a: {'[' * n}{']' * n}"), FOUND, r"cents.md, line \d"),
    Limit("Front matter", "100,000", lambda n: front_matter(f"a: [{'1,' * n}]"), FOUND, r"cents.md, line \d", 10),
    Limit("A pattern of paths", "500", pattern, "immutable", "config.toml, line 2"),
    Limit("The braces", "200", braces, "Would", "too many patterns"),
    Limit("A memory entry", "1 MB", entry, FOUND, named("cents.md")),
    Limit("A memory entry", "50,000", lambda n: entry(n, "\nzebra\n"), FOUND, rf"\A(?!.*{FOUND})", 200),
    Limit(
        "A progress event",
        "256,000",
        lambda n: event({"exactNextWork": "a " * (n // 2)}),
        "ecorded",
        "refused.*256,000",
        400,
    ),
    Limit(
        "A progress event", "500", lambda n: event({"touchedFiles": [*map(str, range(n))]}), "ecorded", "most is 500"
    ),
    *(
        Limit("A skill, a template", stated, job, under, TOO_LARGE, case=case)
        for case, (jobs, under) in FOLDERS.items()
        for stated, job in zip(("1,000", "20 million"), jobs, strict=True)
    ),
    Limit(
        "Filling in a template",
        "20",
        lambda n: template(f"{{{{ 9 ** (9 ** {99 if n > 20 else 2}) }}}}"),
        "something is there",
        "over 20 s.*nothing is there",
        far=False,
    ),
    Limit(
        "Filling in a template",
        "1 GB",
        lambda n: template(f"{{{{ 'a'.ljust({n}) | length }}}}"),
        "something is there",
        "1 GB.*nothing is there",
        700 << 20,
        over=1 << 30,
    ),
    Limit("A file to import", "8 MB", imported, "1 lesson", named("reflection.md")),
    Limit("A row of a transcript", "24 MB", transcript_row, '"oversized": 0', '"oversized": 1', 1),
    Limit("A lock file in the audit", "50 MB", lock_file, "nothing found", r"Unchecked [^\n]*uv.lock", far=False),
    Limit("A gateway's answer", "4 MB", answer, "✓", r"over 4 MB"),
    Limit("A file in `undo --diff`", "20,000", undo_diff, r"\+changed", "very long"),
    Limit("SARIF", "5,000", sarif, r"\n0 left out", r"\n[1-9]\d* left out", far=False),
    Limit("SARIF", "60,000", markdown, "fits", "fits.*more findings", 20_000),
]
