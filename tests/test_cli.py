"""What holds for every command."""

import subprocess
import sys

import click

from nosayso.cli import group


def commands(command=group, name="nosayso", parent=None):
    context = click.Context(command, parent, name)
    yield context
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, inner), inner, context)


def options():
    for context in commands():
        yield from ((context.command_path, one) for one in context.command.params if isinstance(one, click.Option))


def test_every_option_is_explained():
    assert [(path, option.name) for path, option in options() if not (option.help or option.hidden)] == []


def test_every_summary_fits_its_line():
    for context in commands():
        for section in getattr(context.command, "sections", {}).values():
            room = 78 - 4 - max(map(len, section))
            assert [summary for summary in section.values() if len(summary) > room] == []


def test_the_list_of_commands_imports_none_of_them():
    script = "import sys; from nosayso.cli import group; group(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "nosayso.cli" in loaded
    assert [name for name in loaded if name.startswith("nosayso.cli.")] == []
