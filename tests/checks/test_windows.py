"""What is done for Windows, as far as it can be tried elsewhere."""

import sys

import pytest

from nosayso.checks import lacks
from nosayso.checks.environment import environment_key
from nosayso.checks.plan import for_cmd
from nosayso.checks.runners import identify
from nosayso.checks.sighting import sight
from nosayso.checks.site import Site
from nosayso.kernel import process
from nosayso.kernel.check import Check


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        ("./a.test.js", "./a.test.js"),
        ("./my file.js", '"./my file.js"'),
        ("./a&calc.test.js", '"./a&calc.test.js"'),
        ("./(shop)/page.test.tsx", '"./(shop)/page.test.tsx"'),
        ("C:\\a&b\\", '"C:\\a&b\\\\"'),
        ("./%PATH%.js", '"./"^%"PATH"^%".js"'),
    ],
)
def test_a_files_name_stays_text_to_cmd(monkeypatch, word, quoted):
    monkeypatch.setattr(sys, "platform", "win32")
    assert process.quote(word) == quoted


@pytest.mark.parametrize(
    ("line", "native"),
    [
        ("./gradlew test", r".\gradlew test"),
        (".venv/bin/pytest tests/unit", r".venv\Scripts\pytest tests/unit"),
        ("cd apps/web && node_modules/.bin/vitest run", r"cd apps\web && node_modules\.bin\vitest run"),
        ('go test ./... -run "a|b/c"', None),
    ],
)
def test_a_programs_path_is_spelled_for_cmd(line, native):
    assert for_cmd(line) == (native or line)


def test_a_line_goes_to_cmd_as_it_is_unless_it_is_too_long(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(process, "call", lambda command, *_: command)
    assert process.run('a "b c"', "", {"COMSPEC": r"C:\cmd.exe"}, 1, ()) == r'C:\cmd.exe /d /s /c "a "b c""'
    with pytest.raises(OSError, match="8,191 characters"):
        process.run("a" * 8192, "", {}, 1, ())


@pytest.mark.parametrize("program", [r"C:\x\Scripts\pytest.EXE", r"bin\pytest.CMD", "pytest.ps1"])
def test_a_runner_is_known_by_any_of_its_shims(program):
    assert identify([program]).runner == "pytest"


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("'absent' is not recognized as an internal or external command,", "absent is not installed"),
        ('Der Befehl "absent" ist entweder falsch geschrieben oder', "absent is not installed"),
        ("The system cannot find the path specified.", "its program is not there"),
        ("1 test is absent", ""),
    ],
)
def test_cmd_exits_1_for_a_missing_program(repo, said, reason):
    assert lacks.of_command(Check("tests", "absent -q"), Site(repo.root, ""), said, 1) == reason


def test_an_agents_backslashes_name_the_same_tests(repo):
    checks = [Check("tests", "pytest tests/unit")]
    (seen,) = sight(r"pytest .\tests\unit", repo.root, repo.root, checks, "", 0, "powershell")
    assert seen.check == "tests"


@pytest.mark.parametrize("spelling", ["$MODE", "${MODE}", "%mode%"])
def test_a_variable_in_the_command_is_part_of_its_environment(repo, monkeypatch, spelling):
    check = Check("tests", f"pytest -m {spelling}")
    before = environment_key(check, repo.root)
    monkeypatch.setenv("MODE", "slow")
    assert environment_key(check, repo.root) != before
