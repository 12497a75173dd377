"""What holds for every command."""

import os
import re
import shlex
import subprocess
import sys

import click
import pytest
from click.shell_completion import BashComplete

from nosayso import cli
from nosayso.cli import group
from nosayso.cli.terminal import is_terminal
from nosayso.kernel import packs, project
from nosayso.kernel.ledger import Ledger
from support.repo import Repo, needs, posix_only

SHORT = {"--limit": "-n", "--output": "-o", "--follow": "-f", "--yes": "-y"}
METAVARS = {
    "--agent": "AGENT",
    "--base": "REF",
    "--commit": "REF",
    "--ref": "REF",
    "--limit": "N",
    "--since": "DAY",
    "--reason": "TEXT",
    "--note": "TEXT",
    "--message": "TEXT",
}
SYNONYMS = {"--out", "--outfile", "--max", "--count", "--tail", "--show", "--at", "--harness", "--dry", "--why"}
OTHER_VERBS = {"ls", "create", "delete", "drop", "rm", "uninstall", "check"}
WITHOUT_JSON = {"completion", "schema", "git-hook", "mcp", "workbench", "services logs"}
"""Each has a format of its own."""
CHANGING = {
    *("init", "repair", "uninstall", "schema", "import", "archive", "reset", "undo", "audit", "handoff", "reflect"),
    *("sync", "new", "flow start", "spec archive", "loop flow", "loop goal", "loop remove", "rule new", "services up"),
    *("memory add", "memory verify", "memory deprecate", "memory promote", "memory record", "memory distil"),
    *("memory archive", "memory share", "memory curate", "memory prune"),
    *("skill add", "skill remove", "skill new", "team new", "team install", "team export"),
    *("fleet add", "fleet remove", "fleet new", "fleet sync", "fleet promote"),
}


def commands(command=group, name="nosayso", parent=None):
    context = command.context_class(command, parent, name)
    yield context
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, inner), inner, context)


def options():
    for context in commands():
        yield from ((context, one) for one in context.command.params if isinstance(one, click.Option))


def name_of(context):
    return context.command_path.partition(" ")[2]


def having(flag):
    return {name_of(context) for context, option in options() if flag in option.opts}


def parse(line):
    """Runs nothing, and raises what click would."""
    command, context, name, words = group, None, "nosayso", shlex.split(line.partition(" > ")[0])[1:]
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        context = click.Context(command, context, name)
        name, command, words = command.resolve_command(context, words)
    command.make_context(name, words, context).close()


def test_every_option_is_explained():
    assert [(name_of(context), one.name) for context, one in options() if not (one.help or one.hidden)] == []


def test_every_summary_fits_its_line():
    for context in commands():
        assert re.match(r"[A-Z].*[.]", " ".join(context.command.help.split()))
        assert not re.search(r"(?m)[a-z,]\.\.\.$", context.get_help().partition("Commands:")[2])
        for section in getattr(context.command, "sections", {}).values():
            room = 78 - 4 - max(map(len, section))
            assert [summary for summary in section.values() if len(summary) > room] == []


def test_every_help_ends_in_examples_that_parse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("src", "vendor/release-notes", "~/code/billing", "~/.ssh"):
        (tmp_path / folder).mkdir(parents=True)
    for file in ("~/.ssh/id_ed25519", "signers"):
        (tmp_path / file).touch()
    for context in commands():
        _, examples = context.get_help().split("\n\nExamples:\n")
        assert 1 <= len(examples.splitlines()) <= 3
        for line in examples.splitlines():
            parse(line)
    assert set(packs.load("examples")) == set(map(name_of, commands()))


@pytest.mark.parametrize("words", ["lg", "log --htm", "log a b", "flow go", "flow start --size xl", "flow widen src"])
def test_an_example_that_is_wrong_would_not_parse(words):
    with pytest.raises(click.UsageError):
        parse(f"nosayso {words}")


def test_one_idea_has_one_flag_one_short_form_and_one_metavar():
    for context, option in (pair for pair in options() if not pair[1].hidden):
        flag, *short = sorted(option.opts, key=len, reverse=True)
        assert short == ([SHORT[flag]] if flag in SHORT else []), (name_of(context), flag)
        assert flag not in SYNONYMS
        metavar = option.make_metavar(context)
        assert metavar == METAVARS.get(flag, metavar), (name_of(context), flag)
        assert not re.search(r"\b(DIR|DIRECTORY|FILENAME|INTEGER|FLOAT)\b", metavar), (name_of(context), flag)
        assert ("Repeatable" in option.help) == option.multiple, (name_of(context), flag)
        assert not re.search("By default|unless given", option.help), (name_of(context), flag)


def test_groups_share_their_verbs():
    assert [name for name in map(name_of, commands()) if set(name.split()[1:]) & OTHER_VERBS] == []


def test_every_command_takes_json_and_what_changes_files_takes_dry_run():
    leaves = {name_of(context) for context in commands() if not isinstance(context.command, click.Group)}
    assert leaves - having("--json") == WITHOUT_JSON
    assert CHANGING - having("--dry-run") == set()


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("lgo", "no such command 'lgo'. Did you mean 'log'?\nSee `nosayso --help`."),
        ("log -n 0", "give a whole number from 1, and not '0'.\nSee `nosayso log --help`."),
        ("check --budget nan", "give a number from 0.001, and not 'nan'.\nSee `nosayso check --help`."),
        ("log nope", "`nosayso log` lists them."),
    ],
)
def test_an_error_says_what_to_do_and_exits_2(words, told, repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.root)
    monkeypatch.setattr(sys, "argv", ["nosayso", *words.split()])
    with pytest.raises(SystemExit, match="2"):
        cli.main()
    error = capsys.readouterr().err
    assert error.startswith("nosayso: ")
    assert error.endswith(f"{told}\n")


@pytest.mark.parametrize(("words", "status"), [("review", 2), ("flow mend", 0)])
def test_outside_a_project_nothing_is_judged_or_left_behind(words, status, tmp_path):
    done = Repo(tmp_path).nosayso(*words.split())
    assert (done.returncode, list(tmp_path.iterdir())) == (status, [])
    assert ("is not a project" in done.stderr) == bool(status)


@pytest.mark.parametrize(
    "act", ["group(['--help'], standalone_mode=False)", "group.shell_complete(Context(group), '')"]
)
def test_the_list_of_commands_imports_none_of_them(act):
    script = f"import sys; from click import Context; from nosayso.cli import group; {act}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "nosayso.cli" in loaded
    assert [name for name in loaded if name.startswith("nosayso.cli.")] == []


def offered(line):
    *words, incomplete = line.split(" ")
    items = BashComplete(group, {}, "nosayso", "").get_completions(words, incomplete)
    return [item.value if item.type == "plain" else f"<{item.type}>" for item in items]


def test_values_are_offered_by_their_metavar(repo, monkeypatch):
    monkeypatch.chdir(repo.commit({"a": ""}).root)
    for branch in ("topic", "to;ls"):
        repo.git("branch", branch)
    Ledger(project.find(repo.root).state("runs", "3af9c21e77")).append("start", {})
    assert offered("log ") == ["last", "3af9c21e"]
    assert offered("rule backtest long-sl") == ["long-sleep"]
    assert offered("init --agent co") == ["codex", "copilot"]
    assert offered("check --base to") == ["topic"]
    assert offered("verify rec") == offered("undo ") == ["<file>"]
    assert offered("flow start --route ch") == ["change"]
    assert offered("flow resume ") == offered("loop status ") == offered("fleet status ") == offered("lgo x") == []
    repo.write({".nosayso/rules/broken.toml": "["})
    assert offered("rule test ") == ["<file>"]


@needs("bash")
@posix_only
def test_bash_completes():
    script = """
        source <(nosayso completion bash)
        for line in "do" "memory se" "check --no"; do
            COMP_WORDS=(nosayso $line) COMPREPLY=()
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _nosayso_completion nosayso
            echo "${COMPREPLY[*]}"
        done
    """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["doctor", "search", "--no-run"]


def test_a_pipe_gets_utf8_and_lf_whatever_the_code_page(repo, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    repo.nosayso("memory", "add", "Prices in the café → cents ✓")
    found = subprocess.check_output([sys.executable, "-m", "nosayso", "memory", "search", "cents"], cwd=repo.path)
    assert found.startswith("Prices in the café → cents ✓\n".encode())


def test_an_argument_is_taken_as_it_is_given(repo):
    lesson = "Never print $HOME or %HOME% in a log"
    repo.nosayso("memory", "add", lesson)
    assert repo.nosayso("memory", "search", "log").stdout.splitlines()[0] == lesson


def test_the_null_device_is_no_terminal():
    with open(os.devnull, encoding="utf-8") as nothing:
        assert not is_terminal(nothing)
