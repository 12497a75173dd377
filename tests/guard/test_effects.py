import os
import subprocess
import sys

import pytest

from nosayso.guard.effect import CHANGES


def changes(world, command):
    effects = world.assess("Bash", command=command).effects
    pairs = [(effect.kind, path) for effect in effects if effect.kind in CHANGES for path in effect.paths]
    return [(kind, os.path.relpath(path, world.repo.root).replace(os.sep, "/")) for kind, path in pairs]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ls -la && git status", []),
        ("cd src && echo x >> new.py", [("write", "src/new.py")]),
        ("mv README.md docs", [("overwrite", "docs/README.md"), ("move", "README.md")]),
        ("git mv README.md a.md", [("write", "a.md"), ("move", "README.md")]),
        ("sed -i s/a/b/ db/*.sql", [("write", "db/report.sql"), ("write", "db/wipe.sql")]),
        ("npm run clean", [("delete", "dist"), ("delete", "build")]),
        ("find src -name 'o*' -delete", [("delete", "src/old.py")]),
        ("docker exec web touch /app/x", []),
    ],
)
def test_every_change_appears_with_its_path_even_if_harmless(worlds, command, expected):
    assert changes(worlds["clean"], command) == expected


@pytest.mark.parametrize(
    ("command", "threatened"),
    [
        ("rm -rf build node_modules /tmp/x; pytest > debug.log", None),
        ('work=$(mktemp -d); rm -rf "$work"', None),
        ("rm src/old.py", []),
        ('rm "$(pick)"', []),
        ("rm -r data ~/Documents", ["data/app.db"]),
    ],
)
def test_a_snapshot_is_wanted_for_what_is_not_output(worlds, command, threatened):
    world = worlds["clean"]
    expected = threatened and [os.path.normpath(world.repo / name) for name in threatened]
    assert world.assess("Bash", command=command).threatened == expected


def test_a_harmless_call_imports_nothing_heavy(world):
    script = """if True:
        import sys
        sys.path[:0] = sys.argv[1:]
        from nosayso import hook
        hook.answer("claude", "local", sys.stdin.buffer.read())
        print(*sorted({"re", "subprocess", "collections", "typing", "functools", "json"} & set(sys.modules)))
    """
    line = "git status --short | head; grep -rn total src; cat src/*.py > /tmp/all; npm test; make test; echo $HOME"
    call = f'"tool_name": "Bash", "tool_input": {{"command": "{line}"}}, "cwd": "{world.repo.path.as_posix()}"'
    payload = f'{{"hook_event_name": "PreToolUse", "session_id": "s", {call}}}'
    command = [sys.executable, "-I", "-S", "-c", script, *sys.path]
    runs = [
        subprocess.run(command, input=payload, cwd=world.repo.root, text=True, capture_output=True) for _ in range(2)
    ]
    assert (runs[1].stdout.strip(), runs[1].stderr) == ("", "")
