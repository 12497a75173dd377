import base64
import json
import os
import subprocess
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from nosayso.attest import envelope
from nosayso.attest.statement import read
from nosayso.attest.verify import Request, verify
from nosayso.cli import group
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import CONFIG
from support.agent import Agent
from support.projects import CONFIG as TESTS
from support.projects import HARMLESS, PYTEST, calc
from support.repo import needs, posix_only

LINT = "[checks.lint]\nrun = \"python -c \\\"import sys; sys.exit('bad' in open('a.txt').read())\\\"\"\n"


@pytest.fixture
def run(repo, monkeypatch):
    monkeypatch.chdir(repo.commit({CONFIG: LINT, "a.txt": "good"}).path)
    return lambda *arguments: CliRunner().invoke(group, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "receipt.json"


def predicate(file):
    return json.loads(file.read_bytes())["predicate"]


def key(folder, name):
    """Makes a key, and gives its line for an allowed-signers file."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    return f"{name}@example.com {(folder / f'{name}.pub').read_text()}"


def test_a_statement_fits_the_commit_of_that_work_and_no_other(repo, run, file):
    repo.write({"a.txt": "better"})
    assert run("check", "--attest", file).exit_code == 0
    assert predicate(file)["result"] == "PASSED"
    assert (run("verify", file).exit_code, "about another tree" in run("verify", file).output) == (1, True)
    repo.commit().commit({"b.txt": ""})
    done = run("verify", file, "--commit", "HEAD^")
    assert done.exit_code == 0
    assert done.output.endswith(
        f"nosayso ? the tree of {repo.git('rev-parse', 'HEAD^')[:10]} · unsigned · says PASSED\n"
    )


def test_an_earlier_statement_in_the_tree_is_not_part_of_the_work(run):
    for _ in range(2):
        run("check", "--attest", "receipt.json")
    assert run("verify", "receipt.json").exit_code == 0


def test_only_a_whole_pass_reads_as_passed(repo, run, file):
    run("check", "--no-run", "--attest", file)
    assert predicate(file)["result"] == "WARNED"
    assert json.loads(run("verify", file, "--json").output)["outcome"] == "unchecked"
    repo.commit({"a.txt": "bad"})
    assert run("check", "--attest", file).exit_code == 0  # An old failure blocks nobody, but it is no pass.
    assert (predicate(file)["result"], run("verify", file).exit_code) == ("FAILED", 1)
    repo.commit({CONFIG: ""})
    run("check", "--attest", file)
    assert (predicate(file)["result"], predicate(file)["nosayso"]["caveats"]) == ("WARNED", ["no check is configured"])


def test_a_rerun_sees_the_commit_and_takes_no_command_from_the_statement(repo, run, file):
    run("check", "--attest", file)
    honest = file.read_text()
    repo.commit({"a.txt": "bad"})
    forged = json.loads(honest)
    forged["subject"][0]["digest"]["gitTree"] = repo.git("rev-parse", "HEAD^{tree}")
    forged["predicate"]["configuration"][0]["annotations"]["run"] = "exit 0"
    forged["predicate"]["nosayso"]["checks"][0]["run"] = "exit 0"
    file.write_text(json.dumps(forged))
    repo.write({"a.txt": "good again", CONFIG: '[checks.lint]\nrun = "exit 0"\n'})
    assert [run("verify", file, *options).exit_code for options in ([], ["--rerun"])] == [0, 1]
    file.write_text(honest)
    repo.write({"a.txt": "bad"})
    done = run("verify", file, "--commit", "HEAD^", "--rerun")
    assert (done.exit_code, "nosayso ✓" in done.output, (repo / "a.txt").read_text()) == (0, True, "bad")


def test_a_rerun_that_cannot_be_done_is_no_pass(repo, run, file):
    repo.commit({CONFIG: '[checks.tests]\nrun = "no-such-program"\n'})
    run("check", "--attest", file)
    assert run("verify", file, "--rerun").exit_code == 2


def test_a_statement_made_with_easier_checks_does_not_meet_the_base(repo, run, file):
    repo.commit({CONFIG: '[checks.lint]\nrun = "exit 0"\n', "a.txt": "bad"})
    run("check", "--attest", file)
    assert [run("verify", file, *options).exit_code for options in ([], ["--base", "HEAD^"])] == [0, 1]


@posix_only
@needs("ssh-keygen")
def test_the_statement_and_the_signers_may_come_through_pipes(repo, run, file, tmp_path):
    signers = key(tmp_path, "ada")
    run("check", "--attest", file, "--sign", tmp_path / "ada")
    pipes = []
    for data in (file.read_bytes(), signers.encode()):
        out, into = os.pipe()
        os.write(into, data)
        os.close(into)
        pipes.append(out)
    done = run("verify", f"/dev/fd/{pipes[0]}", "--allowed-signers", f"/dev/fd/{pipes[1]}", "--json")
    for pipe in pipes:
        os.close(pipe)
    assert json.loads(done.output)["signer"] == "ada@example.com"


@needs("ssh-keygen")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_only_an_allowed_signer_counts(repo, run, file, tmp_path, encoding):
    allowed, others = tmp_path / "allowed", tmp_path / "others"
    allowed.write_bytes(f"\ufeff{key(tmp_path, 'ada')}\n".replace("\n", "\r\n").encode(encoding))
    others.write_text(key(tmp_path, "bob"))

    def outcome(*options):
        done = run("verify", file, "--json", *options)
        return done.exit_code, *(json.loads(done.output)[name] for name in ("outcome", "signer"))

    run("check", "--attest", file)
    assert outcome("--allowed-signers", allowed) == (1, "failed", "")
    run("check", "--attest", file, "--sign", tmp_path / "ada")
    assert outcome("--allowed-signers", allowed) == (0, "passed", "ada@example.com")
    assert outcome("--allowed-signers", others) == (1, "failed", "")
    assert outcome() == (0, "unchecked", "")
    assert run("verify", file, "--allowed-signers", "").exit_code == 2
    others.write_text("# Ours.\nbob@example.com not a key\n")
    with pytest.raises(Problem, match="others, line 2"):
        outcome("--allowed-signers", others)
    sealed = json.loads(file.read_bytes())
    listed = subprocess.check_output(["ssh-keygen", "-lf", tmp_path / "ada.pub"], text=True)
    assert sealed["signatures"][0]["keyid"] == listed.split()[1]
    altered = base64.b64decode(sealed["payload"]).replace(b"lint", b"lent")
    file.write_text(json.dumps(sealed | {"payload": base64.urlsafe_b64encode(altered).decode()}))
    assert outcome("--allowed-signers", allowed) == outcome() == (1, "failed", "")


def test_the_signed_bytes_are_those_of_dsse():
    assert envelope.Envelope("é".encode()).signed_bytes == "DSSEv1 28 application/vnd.in-toto+json 2 é".encode()


@pytest.mark.parametrize(
    "text",
    [
        *(b"", b"\xff\xfe\0", b"{", b"[]", b"null", b'"x"', b"{}", b'{"payload": 1}'),
        pytest.param(b"[" * 100_000, id="deep"),
        *(
            b'{"payloadType": "application/vnd.in-toto+json", %s}' % rest
            for rest in (b'"signatures": 1', b'"signatures": []', b'"signatures": [], "payload": "e30"')
        ),
    ],
)
def test_a_malformed_file_gives_one_clear_error(repo, file, text):
    file.write_bytes(text)
    with pytest.raises(Problem, match=r"receipt\.json.*write it again"):
        verify(repo.commit().root, Request(str(file)))


def test_no_wrong_value_in_a_statement_is_a_crash(repo, run, file):
    def spoilt(value):
        yield from (None, 1, "x", [], {}, [1])
        for name in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for other in spoilt(value[name]):
                yield {**value, name: other} if isinstance(value, dict) else [*value[:name], other, *value[name + 1 :]]

    run("check", "--attest", file)
    whole, refused = json.loads(file.read_bytes()), 0
    for document in spoilt(whole):
        try:
            assert read(document, "file").tree == repo.git("rev-parse", "HEAD^{tree}")
        except Problem:
            refused += 1
    assert refused > 50
    file.write_bytes(json.dumps(whole).encode("utf-16"))
    assert run("verify", file).exit_code == 0


def test_a_session_exports_the_tree_that_was_judged(repo, file):
    agent = Agent(calc(repo), "Simplify double.")
    assert "has been judged" in repo.nosayso("attest").stderr
    assert "nosayso ✓" in agent.edit(*HARMLESS).stop("Done.").receipt
    repo.commit().write({"calc.py": "later = 1\n"})
    assert repo.nosayso("attest", "-o", file).returncode == 0
    assert (predicate(file)["result"], repo.nosayso("verify", file, "--rerun").returncode) == ("PASSED", 0)
    with open(agent.ledger.file, "a") as ledger:
        ledger.write("x\n")
    assert "is damaged" in repo.nosayso("attest").stderr


def test_what_the_agent_ran_is_marked(repo):
    agent = Agent(calc(repo, config=TESTS + 'by = "agent"\n'), "Simplify double.")
    assert "agent-run" in agent.edit(*HARMLESS).run(PYTEST).stop("All tests pass.").receipt
    said = json.loads(repo.nosayso("attest").stdout)["predicate"]
    assert (said["result"], said["nosayso"]["checks"][0]["source"]) == ("WARNED", "agent")
    assert "agent-run" in said["nosayso"]["caveats"][0]


def test_a_missing_list_of_signers_says_what_it_should_hold(tmp_path):
    with pytest.raises(Problem, match="lists the signers"):
        envelope.signer(envelope.Envelope(b"{}"), str(tmp_path / "allowed"))


def test_windows_does_not_sign_with_a_program_of_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "ssh-keygen.exe").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")
    monkeypatch.setattr(envelope.process, "sys", SimpleNamespace(platform="win32"))
    with pytest.raises(Problem, match="not on PATH"):
        envelope.seal({}, "key")
