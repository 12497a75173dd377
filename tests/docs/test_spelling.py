"""Whatever the manual shows of the command line is spelled as the program has it."""

import re
from itertools import pairwise

import click
import pytest

from nosayso.cli import group
from support.manual import PAGES, arguments, commands, inline, tokens

INNER = ("new", "handoff", "archive")
"""Without the program's name these may be subcommands, as of `skill`, `team task` and `spec`."""


def resolved(words):
    """The context of the innermost command that the words name, and the words that follow."""
    context = click.Context(group, info_name="nosayso", **group.context_settings)
    while isinstance(context.command, click.Group) and words and words[0] in context.command.list_commands(context):
        context, words = click.Context(context.command.get_command(context, words[0]), context, words[0]), words[1:]
    return context, words


def unknown(span):
    """A span may be a synopsis, with `[--a | --b]`, `x|y` and PLACEHOLDERS, or name an option without its value."""
    words = re.sub(r"""'[^']*'|"[^"]*"|[][]""", " ", span.removeprefix("nosayso ")).replace("|--", " --").split()
    context, rest = resolved(words)
    options = {name: one for one in context.command.get_params(context) for name in (*one.opts, *one.secondary_opts)}
    yield from (word for word in rest if re.match(r"--?\w", word) and word.partition("=")[0] not in options)
    for before, word in pairwise([None, *rest]):
        if before is None and isinstance(context.command, click.Group):
            choices = context.command.list_commands(context)
        else:
            choices = getattr(getattr(options.get(before), "type", None), "choices", None)
        if choices and word[0].islower():
            yield from (one for one in word.split("|") if one not in choices)


def is_ours(span):
    """Tables leave the program's name out, as in `memory add TEXT` and `audit --online`. Only agents call `hook`."""
    first, second, *_ = [*span.split(), "", ""]
    if first == "nosayso":
        return second not in ("", "hook")
    command = resolved([first])[0].command
    return first not in INNER and command is not group and (isinstance(command, click.Group) or " --" in span)


def parse(words):
    """Only the parser and the types run. An option's callback could act, as `--scheduler` connects."""
    context, rest = resolved(words)
    given, extra, _ = context.command.make_parser(context).parse_args(rest)
    assert extra == []
    for one in context.command.params:
        value = given.get(one.name)
        if isinstance(value, str | list | tuple) and value:
            if isinstance(one.type, click.Choice | click.types.IntParamType | click.types.FloatParamType):
                one.type_cast_value(context, value)
        else:
            assert not one.required, f"{words} lacks {one.name}"


@pytest.mark.parametrize("page", PAGES)
def test_each_command_line_parses(page):
    for words in filter(None, map(arguments, commands(page))):
        parse(words)
    spans = [span for token in inline(page, "code_inline") for span in token.content.split(" && ") if is_ours(span)]
    assert [(span, word) for span in spans for word in unknown(span)] == []


def options_under(context):
    yield from (name for one in context.command.params for name in (*one.opts, *one.secondary_opts))
    for name in context.command.list_commands(context) if isinstance(context.command, click.Group) else ():
        yield from options_under(click.Context(context.command.get_command(context, name), context, name))


def test_each_option_that_heads_a_row_exists():
    known = set(options_under(click.Context(group)))
    cells = [
        (page, tokens(page)[at + 2].content)
        for page in PAGES
        for at, token in enumerate(tokens(page))
        if token.type == "tr_open"
    ]
    named = [(page, name) for page, cell in cells if cell.startswith("`-") for name in re.findall(r"--[\w-]+", cell)]
    assert named
    assert [(page, name) for page, name in named if name not in known] == []


@pytest.mark.parametrize("line", ["chek", "flow nxt", "check --bse main", "usage --by colour"])
def test_a_misspelling_would_be_noticed(line):
    assert len([*unknown(f"nosayso {line}")]) == 1
    with pytest.raises((AssertionError, click.UsageError)):
        parse(line.split())
