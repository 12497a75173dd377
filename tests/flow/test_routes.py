"""Each route from its intent to its end, and the gates on documents."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.flow import mindmap, prose, routes
from nosayso.kernel import project
from nosayso.kernel.tokens import weight
from support.flows import (
    ASSESSMENT,
    NOTES,
    REFLECTION,
    REQUIREMENT,
    TASKS,
    flow,
    problem,
    records,
    refused,
    shop,
    start,
    task,
)
from support.lessons import lesson, remember

SOURCES = '## Sources\n- [S1] cart.txt: "total"\n'
SOURCES += '- [S2] https://example.com/a: "Codes raise sales"\n- [S3] `tax.txt`: “none”\n'
MAP = '```mermaid\nmindmap\n  root((Sales))\n    Price\n      Codes\n    Reach\n      a["Mail (weekly)"]\n```\n'
UNEVENTFUL = (
    "## Delta\nEach task went as planned.\n## Root cause\nNone\n## Corrective action\nNothing to do, well done.\n"
)
OWN = ".nosayso/flow/routes/own.toml"
STAGE = '[stages.write]\ninstruction = "Write."\nartifact = "a.md"\n'


@pytest.fixture
def repo(repo):
    return shop(repo)


def note(repo, **texts):
    return repo.write({f"{NOTES}/{name}.md": text for name, text in texts.items()})


def lessons(repo):
    return [file.read_text() for file in (repo / ".nosayso/memory").rglob("*.md") if "Root cause" in file.read_text()]


def test_the_intent_picks_route_and_size(repo):
    here = project.find(repo.root)
    for intent, expected in {
        "Fix the typo in the README": "fix small",
        "The upload test is flaky, fix it": "fix medium",
        "Add a prefix option": "change medium",
        "Add a retry when the upload fails": "change medium",
        "Rename total to sum": "change small",
        "Migrate the store to SQLite": "change large",
        "Research how others fix this": "research medium",
        "Brainstorm ways to sell more": "ideation medium",
        "割引を追加": "change medium",
    }.items():
        route = routes.choose(here, intent)
        assert f"{route.name} {routes.size_of(route, intent)}" == expected, intent


def test_the_profile_sets_the_least_size(repo):
    assert "fix, medium: assess" in start(shop(repo, 'profile = "strict"'), "--size", "small", intent="Fix a typo")


def test_starting_again_chooses_another_route_until_a_step_is_closed(repo):
    start(repo, "--route", "research")
    assert "Route change, medium" in start(repo)
    flow(note(repo, assessment=ASSESSMENT), "next")
    assert "cart is under way" in problem(repo, "start", "Add discounts")


def test_a_change_from_intent_to_memory(repo):
    remember(repo, rounding=lesson("Round the discount down", "A discount in cart.txt is rounded down."))
    start(repo)
    flow(note(repo, assessment=ASSESSMENT), "next")
    assert "SHALL or MUST" in refused(note(repo, spec="## Requirements\n" + REQUIREMENT.replace("SHALL", "may")))
    flow(note(repo, spec=f"## Requirements\n{REQUIREMENT}"), "next")
    assert 'No task has `requirements: "Discount"`' in refused(
        repo.write({TASKS: task("Round the discount", "cart.txt", "discount")})
    )
    pack = flow(repo.write({TASKS: task("Round the discount", "cart.txt", "discount", "discount")}), "next")
    assert "The cart SHALL take a tenth off." in pack
    assert "Round the discount down" in pack
    dropped = repo.write({TASKS: task("Do less", "cart.txt", "total")})
    assert 'No task has `requirements: "Discount"`' in refused(dropped, "--note", "It is not needed.")
    refused(
        repo.write({TASKS: task("Round the discount", "cart.txt", "discount", "discount"), "cart.txt": "total off"})
    )
    assert "On the record:\n- `" in flow(repo.write({"cart.txt": "total discount"}), "next")
    for cause in ("None.", "There is no root cause, because the work was done with care."):
        text = REFLECTION.replace("No test was run before the task was closed.", cause)
        assert "`## Root cause` only says there is none" in refused(note(repo, reflection=text))
    assert "but the record has" in refused(note(repo, reflection=UNEVENTFUL))
    assert not lessons(repo)
    assert "finished" in flow(note(repo, reflection=REFLECTION), "next")
    assert ["title: Run the discount test before closing a cart task" in text for text in lessons(repo)] == [True]
    assert flow(repo, "start", "Add a discount test to the cart").count("Run the discount test before") == 1


@pytest.mark.parametrize(
    "text",
    [
        "Nothing checked the rounding of cents.",
        "No action was taken when the test failed.",
        "No issue template existed, so I guessed.",
        "Task 1 went well. Task 2 needed three tries.",
        "No departure from the plan, but the tests took an hour.",
    ],
)
def test_a_lesson_may_begin_like_a_denial(text):
    stage = routes.Stage("reflect", "", {"Delta": "what happened"}, {}, remember=True)
    assert not list(prose.sections(prose.page_of(f"## Delta\n{text}"), stage))


def test_work_that_went_as_planned_leaves_no_lesson(repo):
    start(repo.write({OWN: '[stages.reflect]\nlike = "change.reflect"'}), "--route", "own")
    refused(note(repo, reflection=UNEVENTFUL.replace("Each task went as planned", "None")))
    assert "finished" in flow(note(repo, reflection=UNEVENTFUL.replace("Each task", "Everything")), "next")
    assert not lessons(repo)


def test_an_openspec_change_is_validated_packed_within_bounds_and_archived(repo):
    start(repo.commit({"openspec/config.yaml": "schema: spec-driven\n"}))
    assert "openspec/changes/cart/proposal.md" in flow(note(repo, assessment=ASSESSMENT), "next")
    why = "## Why\nShoppers leave when the cart has no place for a discount code.\n"
    why += "## What Changes\nA code takes a tenth off.\n"
    assert "openspec/changes/cart: It changes no requirement" in refused(
        repo.write({"openspec/changes/cart/proposal.md": why})
    )
    long = REQUIREMENT.replace("Discount", "Long") + "- AND more words\n" * 2000
    flow(
        repo.write({"openspec/changes/cart/specs/cart/spec.md": f"## ADDED Requirements\n{long}{REQUIREMENT}"}), "next"
    )
    pack = flow(
        repo.write({"openspec/changes/cart/tasks.md": task("Add it", "cart.txt", "discount", "Long, Discount")}), "next"
    )
    assert weight(pack) < 300
    assert "More than fits here is in openspec/changes/cart" in pack
    flow(repo.write({"cart.txt": "total discount"}), "next")
    flow(note(repo, reflection=REFLECTION), "next")
    assert "Requirement: Discount" in (repo / "openspec/specs/cart/spec.md").read_text()


def test_a_change_that_exists_is_taken_up_at_its_first_open_task(repo):
    flow(repo.commit({TASKS: "- [x] Old\n- [ ] New\n"}), "start", "--change", "cart", "--size", "small")
    assert "task 2 of 2: New" in flow(repo, "status")
    assert "finished" in flow(repo.write({"cart.txt": "new total"}), "next")


def test_boxes_that_were_ticked_before_prove_nothing(repo):
    repo.commit({TASKS: "- [x] Old\n", "cart.txt": "broken"})
    assert "Finish stays open" in flow(repo, "start", "--change", "cart", "--size", "small", status=1)


def test_a_document_is_held_to_its_content(repo):
    outline = start(repo)
    for text, told in {
        "{}": "`## Current state` is missing",
        "## Current state\n## Gap\n": "says too little",
        re.sub(r" *(## .*?)  ", r"\1\n", outline).rpartition("Then")[0]: "`## Gap` says too little",
        ASSESSMENT.replace("No discount", "<!-- No discount"): "`## Gap` says too little",
        ASSESSMENT + "TODO: the rest": "placeholder `TODO`",
        ASSESSMENT.replace("cart.txt:1", "src/cart.py"): "`src/cart.py` is cited",
        ASSESSMENT.replace("cart.txt:1", "cart.txt:40"): "that file has 1 line",
        ASSESSMENT.replace("`cart.txt:1`", "The code"): "names no file",
    }.items():
        assert told in refused(note(repo, assessment=text)), text
    saved = "\ufeff# 1. **CURRENT STATE:**\n`cart.txt` calls `os.path` on `origin/main`, and has a `TODO`.\n"
    saved += "\n### gap\n割引がまだ存在しない\n"
    flow(note(repo, assessment=saved.replace("\n", "\r\n")), "next")


def test_assess_needs_a_fresh_memory_receipt(repo):
    start(repo.write({".nosayso/sources.toml": f"[sources.team]\nurl = '{repo.path.as_uri()}'\n"}))
    assert "`team` has not been synced yet" in refused(note(repo, assessment=ASSESSMENT))


def test_research_ties_each_claim_to_a_source(repo):
    start(repo, "--size", "small", intent="Research discount codes")
    for old, new, told in [
        ('"total"', '"grand total"', "[S1] quotes words that are not in cart.txt"),
        ("https://example.com/a", "common knowledge", "[S2] names neither"),
        (': "Codes raise sales"', "", "[S2] needs the words"),
        ("Codes raise sales", "total", "[S2] only repeats [S1]"),
        ("cart.txt", f"{NOTES}/sources.md", "[S1] is a flow's own note"),
        ("S3", "S1", "[S1] is recorded twice"),
    ]:
        assert told in refused(note(repo, sources=SOURCES.replace(old, new)))
    flow(note(repo, sources=SOURCES), "next")
    report = "## Answer\nCodes are worth adding to our cart [S2].\n"
    report += "## Findings\n- There is only a total\n  so far [S1]\n- No tax applies{}\n"
    report += "## Unknowns\nHow many shoppers would abuse a code.\n"
    assert "line 6 cites no source" in refused(note(repo, report=report.format("")))
    assert "cites [S9]" in refused(note(repo, report=report.format(" [S9]")))
    assert f"see {NOTES}/report.md" in flow(note(repo, report=report.format(" [S1, S3]")), "next")


@pytest.mark.parametrize(
    ("head", "item"),
    [("", "### By {0}\nGive out codes by {0}.\n"), ("| Idea | Cost |\n|--|--|\n", "| Give out codes by {} | low |\n")],
)
def test_headings_and_the_rows_of_a_table_are_items_too(repo, head, item):
    start(repo, "--size", "small", intent="Brainstorm how to sell more")
    assert "and has 5" in refused(note(repo, ideas=f"## Ideas\n{head}" + "".join(map(item.format, "abcdee"))))
    flow(note(repo, ideas=f"## Ideas\n{head}" + "".join(map(item.format, "abcdef"))), "next")


def test_ideation_ends_in_a_mind_map(repo):
    start(repo, "--size", "small", intent="Brainstorm how to sell more")
    assert "6 different items or more, and has 1" in refused(
        note(repo, ideas="## Ideas\n" + "- Give out codes by mail\n" * 6)
    )
    flow(note(repo, ideas="## Ideas\n" + "".join(f"- Give out codes by {way}\n" for way in "abcdef")), "next")
    flow(note(repo, sources=SOURCES), "next")
    text = "## Shortlist\n- Codes sell more [S2]\n- Keep tax out [S3]\n"
    text += "## Next step\nMail ten shoppers one code each.\n## Map\n"
    assert "no `mermaid` code block" in refused(note(repo, mindmap=text + MAP.replace("mindmap", "graph TD")))
    assert "finished" in flow(note(repo, mindmap=text + MAP), "next")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("    Reach", "  Reach", "second root"),
        ("Codes", "Mindmap of codes", "keyword"),
        ("Codes", "Codes (new) first", "brackets"),
        ("      ", "    ", "ideas under"),
    ],
)
def test_a_mind_map_is_refused(old, new, told):
    assert told in next(mindmap.faults(prose.page_of(MAP.replace(old, new))))


@given(st.lists(st.sampled_from([*MAP.splitlines(), *SOURCES.splitlines(), "-", "- [S", "<!--", "```", "", "\t- ("])))
def test_any_document_gets_an_answer(lines):
    page = prose.page_of("\n".join(lines))
    ids, faults = prose.sources(page, project.Project("nowhere"))
    assert all(
        fault.endswith(".") for fault in [*faults, *mindmap.faults(page), *prose.citations(page, "Sources", ids)]
    )


def test_a_projects_own_route(repo):
    after = '[stages.after]\nlike = "change.reflect"'
    repo.write({OWN: f'cues = ["announce"]\n{STAGE}sections = {{ News = "what is new" }}\n{after}'})
    assert "Route own, medium: write → after" in start(repo, intent="Announce the codes")
    assert "## Root cause" in flow(note(repo, a="## News\nCodes now take a tenth off."), "next")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("about = 'x'", "a route needs a stage"),
        (STAGE, "line 1: nothing shows when `write` is done"),
        (STAGE + 'gates = ["mindmop"]', "line 4: there is no gate `mindmop`. Did you mean `mindmap`?"),
        (STAGE + 'gates = ["tasks"]', "needs an earlier stage with the gate `plan`"),
        (STAGE + 'sections = { A = "a" }\ncited = ["B"]', "line 5: there is no section `B`"),
        (STAGE.replace("a.md", "../../a.md") + 'gates = ["mindmap"]', "line 3: `artifact` must be a file's name"),
        ("[stages.a", "own.toml"),
    ],
)
def test_a_faulty_route_is_named(repo, text, told):
    assert told in problem(repo.write({OWN: text}), "routes")


class Judge(BaseHTTPRequestHandler):
    verdict = ""

    def do_GET(self):
        self.answer({"data": [{"id": "judge"}]})

    def do_POST(self):
        mark = re.search(r"<<<(\w+)\\n", self.rfile.read(int(self.headers["Content-Length"])).decode())[1]
        finding = {"severity": "CRITICAL", "file": f"{NOTES}/reflection.md", "line": 2, "claim": "It names no cause."}
        findings = [finding | {"evidence": "The first discount left the price as it was."}] * (self.verdict == "BLOCK")
        said = json.dumps({"packet": mark, "checked": ["causes"], "findings": findings, "verdict": self.verdict})
        self.answer({"model": "other", "choices": [{"message": {"content": said if self.verdict else "Hm."}}]})

    def answer(self, body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


@pytest.mark.parametrize(
    ("verdict", "review"), [("PASS", "passed"), ("", "unchecked"), ("BLOCK", ""), (None, "unchecked")]
)
def test_only_a_blocking_review_holds_a_stage(repo, monkeypatch, verdict, review):
    start(repo.write({OWN: '[stages.reflect]\nlike = "change.reflect"\nreview = "small"'}), "--route", "own")
    with HTTPServer(("127.0.0.1", 0), Judge) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(Judge, "verdict", verdict)
        monkeypatch.setenv("NOSAYSO_GATEWAY", "" if verdict is None else f"http://127.0.0.1:{server.server_port}")
        told = flow(note(repo, reflection=REFLECTION), "next", status=int(not review))
        server.shutdown()
    assert [record["review"].partition(":")[0] for record in records(repo, "closed")] == [review] * bool(review)
    assert ("It names no cause." in told) == (not review) == (not lessons(repo))
