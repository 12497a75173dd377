"""The views beside the runs, each on records that the product made, with markup in every text that it keeps."""

import shlex
import time
from datetime import date
from pathlib import Path

from playwright.sync_api import expect

from nosayso import inbox
from nosayso.audit import debt
from nosayso.kernel import project, waiver
from nosayso.kernel.ledger import Ledger
from support import transcripts
from support.agent import configure
from support.flows import PLAN, STATE, Hooked, flow, nosayso, planned, refused, shop, task
from support.repo import Repo, posix_only

MARKUP = """</title></svg><img src=x onerror=alert(1)>"'><u id=injected>&amp;"""
NAME = """<u id=injected>"'&"""
"""As much of it as a file's name can hold."""
NARROW = {"viewport": {"width": 380, "height": 700}}


def shown(page, address=None):
    """The text of a page that is whole, fits its window, and has taken no recorded text for markup."""
    if address:
        assert page.goto(address).status == 200
        page.wait_for_selector("main:not([data-pending])")
    assert page.locator("main :is(img, u, #injected, [onerror], a[href]:not([href^='/'], [href^='?']))").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    return " ".join(page.locator("main").text_content().split())


def cells(page, row):
    return [" ".join(text.split()) for text in page.locator(f"[id='{row}'] td").all_text_contents()]


def files_of(repo):
    return {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()}


def test_each_empty_view_names_the_command_that_fills_it(browse, repo):
    page = browse(repo, "/flow")
    starts = {"flow": "flow start", "inbox": "inbox", "audit": "audit", "graph": "graph", "rules": "rule backtest"}
    for view, command in (starts | {"memory": "memory add", "usage": "usage", "fleet": "fleet add"}).items():
        shown(page, f"/{view}")
        assert page.locator(".empty .command").inner_text().startswith(f"nosayso {command}")
    for address in ("/flow/none", "/rules/none", "/graph?path=none"):
        assert page.goto(address).status == 404


def test_a_flow_shows_what_is_stale_refused_and_asked_and_changes_nothing(browse, repo):
    nosayso(repo, "team", "new", f"Ship {MARKUP}")
    planned(shop(repo), PLAN + task(f"Note {MARKUP}", "note.txt", "note"))
    flow(repo.write({"cart.txt": "total discount\n"}), "next")
    flow(repo, "ask", f"Which {MARKUP}?")
    refused(repo.write({"note.txt": "wrong\n"}))
    nosayso(repo, "team", "task", "add", f"Write {MARKUP}")
    before = files_of(repo)
    page = browse(repo, "/flow", **NARROW)
    text = shown(page)
    lanes = page.locator(".flow .lane").all_text_contents()
    assert f"Note {MARKUP}" in lanes[1]
    assert "fails." in lanes[1]
    assert "Refused 1 time" in lanes[1]
    assert "Add the tax" in lanes[2]
    assert f"Which {MARKUP}?" in lanes[2]
    assert "Add the discount" in lanes[3]
    assert "cart.txt discount" in lanes[3]
    assert "Stale" in lanes[3]
    commands = ['nosayso flow answer "YOUR ANSWER"', "nosayso flow next", "nosayso team task show 1"]
    assert page.locator(".command code").all_text_contents() == commands
    assert f"Ship {MARKUP}" in text
    assert f"Write {MARKUP}" in text
    assert files_of(repo) == before

    (repo / "note.txt").unlink()
    assert "Stale" not in shown(browse(repo, "/flow/cart"))

    repo.write({STATE.replace("cart", "torn"): "{", ".nosayso/config.toml": "[gate"})
    text = shown(browse(repo, "/flow"))
    assert "torn.jsonl: line 1 is not a record" in text
    assert "config.toml" in text
    assert "Add the discount" in text


@posix_only
def test_audits_show_new_against_old_with_the_worst_files_and_the_debt(browse, repo):
    repo.commit({"a.ts": "debugger\n"})
    nosayso(repo, "audit", "--no-run")
    repo.commit().write({f"{NAME}.ts": "debugger\nlet a\ndebugger\n"})
    entry = debt.Entry("stub", "b.py", "", "stub", MARKUP, "dev", date(2020, 1, 1))
    debt.rewrite(home := project.find(repo.root), [], [entry])
    nosayso(repo, "audit", "--no-run", "--base", "HEAD")
    page = browse(repo, "/audit", **NARROW)
    text = shown(page)
    assert cells(page, "of-integrity") == ["integrity", "2", "1", "0", "", "+2"]
    assert page.locator(".ranks a").all_text_contents()[0] == f"{NAME}.ts"
    assert f"{NAME}.ts:3" in text
    assert MARKUP in text
    assert "Expired" in text
    page.click("#of-integrity a")
    assert "nosayso audit --all --only integrity" in shown(page, page.url)
    assert page.locator(".chart td.num").all_text_contents() == ["1", "0", "2", "1", "0", "0"]

    sound = Path(home.state("audit", "totals.json")).read_text("utf-8")
    for damage in ("{", '{"format": 1, "audits": [{"time": 1}]}', sound.replace('"base":"HEAD"', '"base":1')):
        Path(home.state("audit", "totals.json")).write_text(damage)
        page = browse(repo, "/audit")
        assert "damaged" in page.locator(".notice").inner_text()
        assert MARKUP in shown(page)


@posix_only
def test_the_graph_is_folded_and_opens_by_keyboard(browse, repo):
    files = {f"app/{folder}/m{n}.py": "from app.core import a\n" for folder in ("web", NAME) for n in range(25)}
    files |= {"app/core/a.py": "from app.core import b\n", "app/core/b.py": "from app.core import a\n"}
    page = browse(repo.commit(files | {"README.md": "See `app/core/lost.py`.\n"}), "/graph")
    assert "README.md:1" in shown(page)
    assert "app/core/lost.py" in shown(page)
    boxes = {node.locator("text").first.text_content(): node.bounding_box() for node in page.locator(".node").all()}
    assert boxes.keys() == {"web/", f"{NAME}/", "core/"}
    assert boxes["web/"]["y"] < boxes["core/"]["y"]
    assert "2 files · cycle" in page.locator(".node.bad").text_content()
    page.locator(".node.bad").focus()
    assert page.locator(".own:visible path").count() == 2
    page.keyboard.press("Enter")
    expect(page.locator(".crumbs a").last).to_have_text("core")
    assert page.locator(".edges .marked").count() == 2
    address = page.locator("li a", has_text=NAME).first.get_attribute("href")
    assert f"nosayso graph {shlex.quote(f'app/{NAME}/m0.py')}" in shown(page, address)


def test_usage_is_summed_by_day_model_and_session(browse, repo, home):
    sessions = [("here", repo.root, "claude-opus-4-6"), (MARKUP, "/elsewhere", MARKUP)]
    for at, (name, folder, model) in enumerate(sessions):
        session = transcripts.Claude(name, folder, time.time() - 86_400, model).user("Go.").say("Done.")
        transcripts.write(home / f".claude/projects/p/{at}.jsonl", session.rows)
    page = browse(repo, "/usage", **NARROW)
    assert MARKUP not in shown(page)
    assert cells(page, "session-here")[-2:] == ["20.1k", "$0.01"]
    assert page.locator(".chart td.num").all_text_contents() == ["$0.01"]
    assert f"Unpriced: 20.1k tokens of {MARKUP}" in shown(page, "/usage?all=1&days=all&tokens=1")
    assert page.locator(".chart td.num").all_text_contents() == ["40.0k", "200", "20", "10"]


def test_rules_show_their_hits_and_who_overruled_them(browse, repo):
    configure(repo, '[rules]\nlost-work = "warn"\n')
    nosayso(repo, "rule", "new", "use-uv", "--command", "pip install", "--message", f"Use uv {MARKUP}")
    agent = Hooked(repo.commit(), "Add a package.")
    for package in ("rich", "<u id=injected>"):
        assert agent.begin("Bash", command=f"pip install '{package}'").block
    waiver.recent()[0].allow(wrong=True, why=MARKUP)
    page = browse(repo, "/rules", **NARROW)
    assert f"Use uv {MARKUP}" in shown(page)
    assert cells(page, "rule-use-uv")[1:6] == ["stop", "2", "", "0", "1"]
    assert "config: stop → warn" in shown(page, "/rules?show=overridden")
    assert "use-uv" not in shown(page, "/rules?show=quiet&q=use")
    assert f"pip install '<u id=injected>' “{MARKUP}”" in shown(page, "/rules/use-uv")
    assert page.locator("td a").first.get_attribute("href") == f"/runs/{agent.session}"

    agent.begin("Bash", command="pip install more")
    agent.ledger.append("verdict", {"findings": [{"edited": "by hand"}]})
    page = browse(repo.write({".nosayso/rules/use-uv.toml": "[rules"}), "/rules")
    assert "use-uv.toml" in page.locator(".notice").inner_text()
    assert cells(page, "rule-use-uv")[2] == "3"


def test_memory_is_searched_and_shows_what_wants_a_look(browse, repo):
    repo.commit({"cart.py": "total = 1\n"})
    nosayso(repo, "memory", "add", f"Round the total last. {MARKUP}", "--about", str(repo / "cart.py"))
    nosayso(repo, "memory", "add", f"Invoices {MARKUP} need fonts", "--draft")
    page = browse(repo.write({"cart.py": "total = 2\n", ".nosayso/memory/torn.md": "No head"}), "/memory", **NARROW)
    assert "torn.md" in shown(page)
    assert page.locator(".entry").count() == 2
    page.fill("[type=search]", "font")
    expect(page.locator(".entry h3")).to_have_text([f"Invoices {MARKUP} need fonts"])
    text = shown(page, "/memory?show=stale")
    assert "cart.py changed since" in text
    assert MARKUP in text
    assert "Invoices" not in text
    assert "nosayso memory verify invoices" in shown(page, "/memory?show=draft")


def test_the_inbox_gives_each_item_the_command_that_closes_it(browse, repo):
    agent = Hooked(configure(repo, "").commit(), "Commit it.")
    agent.begin("Bash", command="git commit -am work")
    commit = repo.commit({"a.txt": "a\n"}, MARKUP).git("rev-parse", "--short=8", "HEAD")
    agent.end()
    agent.prompt("Go on.")
    inbox.alert(home := project.find(repo.root), "stale-doc", "key", f"Alert {MARKUP}", path=MARKUP)
    torn = Ledger.of(home, "torn")
    torn.append("start", {})
    Path(torn.file).write_bytes(b"torn\n")
    page = browse(repo, "/inbox?show=commits", **NARROW)
    assert f"{MARKUP} Commit {commit}" in shown(page)
    assert f"nosayso inbox resolve {commit}" in shown(page)
    assert "record is damaged" in shown(page, "/inbox?show=alerts")
    command = page.locator(".waits", has_text="Stale doc").locator(".command").inner_text()
    nosayso(repo, *command.split()[1:], "--note", MARKUP)
    assert f"Alert {MARKUP}" in shown(page, "/inbox?show=resolved")


@posix_only
def test_the_fleet_has_a_row_for_a_lost_repository_and_a_graph(browse, repo, tmp_path):
    library = Repo.create(tmp_path / "library").commit({"pyproject.toml": '[project]\nname = "library"\n'})
    needs = {"pyproject.toml": '[project]\nname = "app"\ndependencies = ["library"]\n'}
    repo.commit(needs | {f"{NAME}.md": "[Guide](../library/lost.md)\n"})
    lost = Repo.create(tmp_path / NAME / "lost").commit()
    nosayso(repo, "fleet", "add", repo.root, library.root, lost.root)
    lost.path.rename(tmp_path / "moved")
    page = browse(repo, "/fleet", **NARROW)
    assert f"{NAME}/lost is gone" in shown(page)
    assert "nosayso init" in cells(page, "repository-library")[0]
    assert f"{NAME}.md:1 → lost.md Gone" in shown(page, "/fleet?show=graph")
    assert (page.locator(".node").count(), page.locator(".edges .marked").count()) == (3, 1)
