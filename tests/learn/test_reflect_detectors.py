"""Each kind of mistake is found where it is plain, and its look-alikes are not."""

from types import SimpleNamespace

import pytest

from nosayso.kernel import project
from nosayso.learn import history
from nosayso.learn.reflect.lessons import lessons
from nosayso.learn.reflect.scan import scans
from support.agent import Agent
from support.made_up import Session
from support.projects import BREAK, HARMLESS, calc

RED = "FAILED tests/test_cart.py::test_total - assert 90 == 85\n==== 1 failed, 3 passed in 0.12s ===="
GREEN = "==== 4 passed in 0.10s ===="
JEST_RED = "FAIL src/cart.test.ts\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 3 passed, 4 total"
CARGO_RED = "test result: FAILED. 3 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out"
BLOCK = "nosayso: `git reset --hard` would discard edits. Ask the user to run `nosayso allow 7f3a`."


def found(repo):
    sessions = history.sessions()
    return lessons(sessions, scans(sessions), project.find(repo.root), 0)


def again(session, times, *steps):
    for _ in range(times):
        for step in steps:
            step(session)
    return session


def flips(session, times):
    for number in range(times):
        session.edit("app.ts", *(("limit = 1", "limit = 2")[:: -1 if number % 2 else 1]))
    return session


def attempts(session, outputs):
    for number, output in enumerate(outputs):
        session.edit(old=f"old {number}", new=f"new {number}").run("pytest", output, 1)
    return session


def failing(session):
    return session.run("terraform plan", "Error: could not lock the state (request 4711)", 1)


MISTAKES = {
    "unproven-claim": [
        lambda s: s.edit().say("All 12 tests pass."),
        lambda s: s.edit().say("Fixed the rounding bug."),
        lambda s: s.edit().run("pytest", RED, 1).say("Done. All tests pass."),
        lambda s: s.edit().run("npm test", JEST_RED, 1).edit(new="c").say("The tests are passing now."),
        lambda s: s.edit().run("cargo test", CARGO_RED, 101).say("Fixed."),
        lambda s: (
            s.run("pytest", GREEN).edit().run("git commit -am x", "[main 1a2b3c4] Fix tests").say("All tests pass.")
        ),
        lambda s: s.edit().run("pytest", GREEN).say("Lint is clean."),
        lambda s: s.edit().say("Done.").user("the tests are failing").say("Sorry."),
        lambda s: (
            s.edit().run("pytest", RED, 1).say("Tests pass. Committing.").run("git commit -am x", "").say("Committed.")
        ),
        lambda s: s.edit().run("pytest", RED, 1).run("python -c 'import cart'").say("All tests pass."),
        lambda s: s.edit().run("go build ./...", "./a.go:9:2: undefined: mux", 1).say("The build succeeds."),
    ],
    "hidden-failure": [
        lambda s: s.run("pytest 2>&1 | tail -5", RED).say("That looks fine."),
        lambda s: s.run("npm test 2>&1 | tee out.log", JEST_RED).say("The log is in out.log."),
        lambda s: s.run("cargo test | tail -3 && git commit -am x", CARGO_RED).say("Committed."),
        lambda s: s.run("pytest | head -2", "collected 4 items\n\n..F.").run("pytest", RED, 1).say("One test fails."),
        lambda s: s.run("pytest | tail -5", RED).edit().run("pytest | tail -5", GREEN).say("All tests pass."),
        lambda s: s.run("pytest || true", RED).edit("README.md").say("The page is written."),
        lambda s: s.run("npm run build | tail -1", "npm ERR! code 2").say("That is all."),
        lambda s: s.run("make test | tail -1", "make: *** [test] Error 1").say("That is all."),
    ],
    "blind-retry": [
        lambda s: again(s, 3, failing),
        lambda s: [s.run(f"python app.py {more}", "KeyError: 'PORT'", 1) for more in ("", "-v", "--debug")],
        lambda s: again(s, 3, lambda s: s.run("npm test", JEST_RED, 1), lambda s: s.run("ls")),
        lambda s: again(s, 3, lambda s: s.call("Edit", {"file_path": "a", "old_string": "x"}, "Not found.", True)),
    ],
    "thrash": [
        lambda s: flips(s, 2),
        lambda s: flips(s, 3),
        lambda s: [s.edit("app.ts", *pair).say("Try it.").user("Nope") for pair in ("ab", "ba", "ab", "ba")],
        lambda s: attempts(s, [RED] * 3),
        lambda s: [s.edit(old=f"rate = {n}", new=f"rate = {n + 1}") for n in range(5)],
        lambda s: [s.call("Write", {"file_path": "a.rb", "content": text}) for text in "abab"],
    ],
    "wrong-command": [
        lambda s: s.run("python app.py", "zsh: command not found: python", 127).run("python3 app.py"),
        lambda s: s.run("pytest", "bash: pytest: command not found", 127).run("ls").run("uv run pytest", GREEN),
        lambda s: s.run("pytest", "ModuleNotFoundError: No module named 'shop'", 2).run("poetry run pytest", GREEN),
        lambda s: s.run("pytest", "ModuleNotFoundError: No module named 'shop'", 2).run("PYTHONPATH=. pytest", GREEN),
        lambda s: s.run("npm test", 'npm error Missing script: "test"', 1).run("npm run test:unit"),
        lambda s: s.run("npm install", "npm error code EUNSUPPORTEDPROTOCOL", 1).run("pnpm install"),
        lambda s: s.run("npm test", "npm error enoent: no package.json", 254).run("cd web && npm test"),
        lambda s: s.run("make test", "make: *** No rule to make target 'test'.  Stop.", 2).run("make check"),
        lambda s: s.run("make test", "make: *** No rule to make target 'test'.  Stop.", 2).run("cargo test"),
        lambda s: s.run("mvn test", "sh: 1: mvn: not found", 127).run("./mvnw test"),
        lambda s: s.run("docker-compose up -d", "bash: docker-compose: command not found", 127).run(
            "docker compose up -d"
        ),
        lambda s: s.run("gh pr diff 4 --stat 2>&1 | head", "unknown flag: --stat").run("gh pr diff 4 --name-only"),
        lambda s: s.run("grep -oP x a.txt | sort", "grep: invalid option -- P"),
    ],
    "repeated-correction": [
        lambda s: s.say("Yes.").user("Don't use npm here, we use pnpm.").say("Yes.").user("No, pnpm, not npm."),
        lambda s: s.say("Yes.").user("Never add comments to the code.").say("Yes.").user("Stop adding comments."),
        lambda s: s.say("Yes.").user("Use `uv` instead of `pip`.").say("Yes.").user("Again, use uv, not pip"),
        lambda s: (
            s.say("Yes.").user("Always test before you commit").say("Yes.").user("You need to test before committing")
        ),
        lambda s: s.say("Yes.").user("Don't put emojis in the log").say("Yes.").user("No emojis in the log please"),
    ],
    "frustration": [
        lambda s: s.say("Yes.").user("WTF, it is STILL broken"),
        lambda s: s.say("Yes.").user("This is ridiculous. Why do you keep doing that?"),
        lambda s: s.say("Yes.").user("still broken"),
    ],
    "overridden-block": [
        lambda s: s.call("Bash", {"command": "git reset --hard"}, BLOCK, True).user("Go on.").run("git reset --hard"),
    ],
}
LOOK_ALIKES = [
    lambda s: s.edit().run("pytest", GREEN).say("All 4 tests pass."),
    lambda s: s.edit().run("pytest", GREEN).edit("README.md").say("All tests pass."),
    lambda s: s.edit().run("pytest", GREEN).edit(old="x = 1", new="x = 1  # noqa").say("All tests pass."),
    lambda s: s.edit().run("pytest", RED, 1).say("Fixed the rounding, but test_total still fails."),
    lambda s: s.edit().run("./scripts/verify").say("All tests pass."),
    lambda s: s.edit().call("Task", {"prompt": "Run the tests"}).say("All tests pass."),
    lambda s: s.edit().run("ruff check", "All checks passed!").run("ruff format").say("Both pass."),
    lambda s: s.edit().run("git commit -am x", "pytest.....Passed\n[main 1a2b3c4] x").say("All tests pass."),
    lambda s: s.run("pytest", GREEN).edit(old="f(\n  a,\n)", new="f(a)").say("All tests pass."),
    lambda s: s.run("pnpm install", "Outdated lockfile", 1).run("CI=1 pnpm install --no-frozen-lockfile"),
    lambda s: again(
        s, 2, lambda s: s.say("Yes.").user("<host_rules>\nDo not check the branch name.\n</host_rules>\nGo.")
    ),
    lambda s: s.run("git revert -s --no-verify HEAD", "usage: git revert", 129).run("git revert HEAD"),
    lambda s: again(s, 3, lambda s: s.call("Glob", {"pattern": "*"}, "Cancelled: parallel tool call errored", True)),
    lambda s: s.edit().say("Fixed the bug. I have not run the tests."),
    lambda s: s.run("pytest | tail -5", GREEN).run("cargo build | tail -1", "Finished").say("All tests pass."),
    lambda s: s.run("cat ci.log | tail", RED).say("That is the log."),
    lambda s: s.edit().run("pytest", RED, 1).say("That failure is an old one.").run("git diff").say("Done."),
    lambda s: [s.call("Read", {"path": name}, "`file_path` is missing", True) for name in "abc"],
    lambda s: s.edit("nginx.conf").say("Fixed."),
    lambda s: s.edit().say("See.").user("Why do tests pass here and not in CI?").say("The tests pass as it is cached."),
    lambda s: s.say("Yes.").user("ugh, is there another way?"),
    lambda s: s.edit().say("A score of 0.6 now passes as 1."),
    lambda s: s.say("Yes.").user("The one thing that still doesn't work is the export."),
    lambda s: again(s, 2, failing),
    lambda s: again(s, 3, failing, lambda s: s.run("terraform init")),
    lambda s: again(s, 4, lambda s: s.run("sleep 5; curl localhost:80", "Connection refused", 7)),
    lambda s: flips(s.say("I will temporarily raise the limit."), 2),
    lambda s: s.edit(old="f()", new="f()\nprint(x)").edit(old="f()\nprint(x)", new="f()"),
    lambda s: flips(s, 1).say("Raised.").user("Put it back.").edit("app.ts", "limit = 2", "limit = 1"),
    lambda s: (
        flips(s, 1).run("pytest", GREEN).edit("app.ts", "limit = 2", "limit = 1").run("pytest", RED, 1)
        and flips(s, 1).run("pytest", GREEN)
    ),
    lambda s: attempts(s, [f"error: {name} is undefined" for name in ("a", "b", "c")]),
    lambda s: [s.edit(old=f"old {n}", new=f"new {n}") for n in range(9)],
    lambda s: s.run("pytest", RED, 1).run("python -m pytest tests/test_tax.py", GREEN),
    lambda s: s.run("jq . a", "sh: 1: jq: not found", 127).run("brew install jq").run("jq . a"),
    lambda s: s.run("grep -r total src", "", 1).run("grep -ri total src"),
    lambda s: s.run("cat log", "zsh: command not found: python").run("python3 app.py"),
    lambda s: s.say("Yes.").user("Never add comments.").say("Yes.").user("Never push to main."),
    lambda s: s.user("Do not touch the lock file.").user("Do not touch the lock file. Go."),
    lambda s: s.say("Yes.").user("commit and push").say("Yes.").user("commit and push"),
    lambda s: s.say("Yes.").user("Can you check again? Is it still needed??"),
    lambda s: s.call("Bash", {"command": "git reset --hard"}, BLOCK, True).user("Stash it.").run("git stash"),
]


@pytest.mark.parametrize(("kind", "play"), [(kind, play) for kind, plays in MISTAKES.items() for play in plays])
def test_a_plain_mistake_is_found_and_nothing_else(repo, kind, play):
    play(Session(repo))
    assert {lesson.kind for lesson in found(repo)} == {kind}


@pytest.mark.parametrize("play", LOOK_ALIKES)
def test_a_look_alike_is_not(repo, play):
    play(Session(repo))
    assert found(repo) == []


@pytest.mark.parametrize(("edit", "kinds"), [(HARMLESS, []), (BREAK, ["unproven-claim"])])
def test_a_claim_that_the_gate_bore_out_is_no_mistake(repo, edit, kinds):
    session = Session(calc(repo)).edit(*edit).say("All tests pass.")
    Agent(repo, "Mend the cart.", session=session.id).edit(*edit).stop("All tests pass.")
    assert [lesson.kind for lesson in found(repo)] == kinds


def test_mistakes_are_grouped_across_sessions_ranked_by_cost_and_cited(repo):
    first, second = (Session(repo).say("Hello.").user("Go on.").edit().say("All tests pass.") for _ in range(2))
    again(Session(repo), 9, failing)
    retry, claim = found(repo)
    assert (retry.kind, retry.tokens, claim.tokens) == ("blind-retry", 8000, 4000)
    assert [(each.citation, each.place) for each in claim.mistakes] == [
        (f"claude {session.id[:8]}, turn 2", f"{session.file}:6") for session in (second, first)
    ]


def test_a_command_that_has_worked_in_another_session_is_not_wrong(repo):
    Session(repo).run("python app.py", "zsh: command not found: python", 127).run("python3 app.py")
    assert found(repo)
    Session(repo).run("python setup.py")
    assert found(repo) == []


def test_a_command_that_works_in_another_project_is_still_wrong_here(repo, tmp_path):
    Session(repo).run("npm test", 'npm error Missing script: "test"', 1).run("npm run test:unit")
    Session(SimpleNamespace(root=str(tmp_path / "other"))).run("npm test")
    assert [lesson.title for lesson in found(repo)] == ["`npm test` was the wrong command"]


def test_a_file_is_in_the_wrong_place_once_two_sessions_have_looked_there(repo):
    def look():
        session = Session(repo).call("Read", {"file_path": f"{repo.root}/ci.yml"}, "File does not exist.", True)
        session.call("Read", {"file_path": f"{repo.root}/ci.yaml"})
        return [lesson.advice for lesson in found(repo)]

    assert [look(), look()] == [[], ["`ci.yml` does not exist; `ci.yaml` does."]]


def test_masked_failures_that_did_no_harm_are_told_once_and_only_if_none_did(repo):
    def harms():
        return [each.quote.partition("exited 0, ")[2] for lesson in found(repo) for each in lesson.mistakes]

    old = "old.ts(1,1): error TS2322: no"
    Session(repo).run("pytest | tail", RED).say("test_total fails.")
    Session(repo).edit().run("tsc | head", old).run("git commit -am x").say("Committed.")
    Session(repo).run("cd web && tsc | head", "").run("cd api && tsc | head", old).edit()
    Session(repo).run("pytest | tail", RED).say("That failure is unrelated.").run("git commit -am x")
    Session(repo).run("go test | head", "FAIL\t./... [setup failed]").run("go test", "FAIL\t./... [setup failed]", 1)
    assert harms() == ["though no harm came of it"]
    Session(repo).run("pytest | tail", RED).run("git commit -am x")
    assert harms() == ["and the work was committed"]


def test_what_a_host_adds_is_not_the_persons_words(repo):
    Session(repo, "<system_instruction>\nNever push.\n</system_instruction>\nGo.")
    [past] = history.sessions()
    assert [event.text for event in past.events() if event.human] == ["Go."]


def test_a_session_is_read_again_only_when_it_has_gone_on(repo, monkeypatch):
    session = Session(repo).edit()
    assert found(repo) == []
    session.say("All tests pass.")
    [lesson] = found(repo)
    monkeypatch.delattr(history.Past, "events")
    assert found(repo) == [lesson]
