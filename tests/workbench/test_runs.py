"""The opening page, the list and a run, on ledgers that are written here record by record."""

import base64
import hashlib
import re
import time
from pathlib import Path

from playwright.sync_api import expect

from nosayso.gate import pause
from nosayso.inbox import listing, store
from nosayso.kernel import project, state
from nosayso.kernel.ledger import Ledger
from nosayso.workbench.share import single_page
from support.agent import Agent
from support.projects import CALC, CONFIG, HARMLESS, calc

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
MARKS = {"passed": "✓", "failed": "✗", "unchecked": "?"}
SETTLED = "main:not([data-pending])"
expect.set_options(timeout=20_000)


def record(repo, name, prompt, outcome="", ago=0, blocked=False):
    ledger, when = Ledger.of(project.find(repo.root), name), {"time": time.time() - ago}
    ledger.append("prompt", when | {"agent": "claude", "human": True, "text": prompt})
    ledger.append("call", when | {"call": prompt, "action": "write", "tool": "Edit", "paths": [str(repo / "a.py")]})
    ledger.append("result", when | {"call": prompt})
    if outcome:
        ledger.append("stop", when | {"text": "Done."})
        receipt = "" if blocked else f"nosayso {MARKS[outcome]} 1 file"
        ledger.append("verdict", when | {"on": "stop", "outcome": outcome, "blocked": blocked, "receipt": receipt})
    return ledger


def titles(page):
    return page.locator("a.main")


def test_what_needs_attention_is_ranked_and_each_has_its_command(browse, repo):
    found = project.find(repo.root)
    record(repo, "fine", "Fine", "passed")
    record(repo, "working", "Still at work")
    record(repo, "old", "Long ago", "unchecked", ago=8 * 86_400)
    record(repo, "left", "Left in the middle", ago=3600)
    record(repo, "open", "Left open", "failed")
    record(repo, "back", "Never came back", "failed", ago=3600, blocked=True)
    edited = Path(record(repo, "edited", "Tampered with", "failed").file)
    edited.write_bytes(edited.read_bytes().replace(b'"failed"', b'"passed"'))
    store.alert(found, "push", "1", "A push was not judged.")
    pause.pause(found, 600, "migrating")
    page = browse(repo)
    assert page.locator(".concerns small b").all_inner_texts() == [
        "Damaged record", "Set-up", "Sent back", "Open findings", "Paused", "Unchecked", "Alert",
    ]  # fmt: skip
    *commands, alert = page.locator(".concerns .command").all_inner_texts()
    assert commands == [
        f"nosayso {c}" for c in ("verify edited", "init", "check", "handoff open", "pause --end", "check")
    ]
    waiting = listing.waiting(found)
    assert listing.find(waiting, alert.split()[-1]).kind == "push"

    listing.resolve(found, next(item for item in waiting if item.run == "open"))
    expect(page.locator(".concerns")).not_to_contain_text("Left open")


def test_a_run_that_was_never_judged_needs_nobody_once_every_check_has_passed(browse, repo):
    record(calc(repo), "left", "Left in the middle", ago=3600)
    page = browse(repo)
    expect(page.locator(".concerns")).to_contain_text("Left in the middle")
    assert repo.write({"calc.py": CALC.replace("a * 2", "2 * a")}).nosayso("check").returncode == 0
    page.reload()
    page.wait_for_selector(SETTLED)
    assert "Left in the middle" not in page.inner_text(".concerns")


def test_a_missing_linter_is_one_item_however_many_runs_it_left_unchecked(browse, repo):
    calc(repo, config=CONFIG + '[checks.lint]\nrun = "no-such-linter ."\n')
    assert Agent(repo, "Tidy the sums.").edit(*HARMLESS).stop("Done.").receipt.startswith("nosayso ?")
    concerns = browse(repo).locator(".concerns")
    expect(concerns).to_contain_text("no-such-linter is not installed. Install it")
    assert "Tidy the sums" not in concerns.inner_text()


def test_the_list_is_searched_filtered_paged_and_walked_by_keyboard(browse, repo):
    for number in range(52):
        record(repo, f"run{number:02}", f"Task {number:02} {'Größe' * (number < 2)}", "passed" if number else "failed")
    page = browse(repo, permissions=["clipboard-read", "clipboard-write"])
    page.keyboard.type("jc")
    page.wait_for_selector(".copied")
    assert page.evaluate("navigator.clipboard.readText()") == "nosayso init"
    page.keyboard.type("gr")
    expect(titles(page)).to_have_count(50)
    page.click("text=Older")
    expect(titles(page)).to_have_count(2)
    page.wait_for_load_state()
    page.keyboard.type("/task GRÖSSE")
    expect(page.locator(".tabs a")).to_have_text(["All 2", "Passed 1", "Failed 1"])
    page.keyboard.press("Escape")
    page.keyboard.type("?")
    expect(page.locator("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.type("tjjk")
    chosen = page.locator("tr:focus a").inner_text()
    assert chosen == titles(page).first.inner_text()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(chosen)
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
    page.goto("/runs?show=failed&page=x")
    expect(titles(page)).to_have_text(["Task 00 Größe"])


def test_a_live_update_keeps_scroll_focus_and_what_is_open(browse, repo):
    ledger = record(repo, "live", "First")
    for number in range(40):
        ledger.append("call", {"call": str(number), "action": "shell", "text": f"echo {number}"})
    page = browse(repo, "/runs/live", viewport={"width": 900, "height": 400})
    page.click(".fold summary")
    page.evaluate("scrollTo(0, 700)")
    record(repo, "live", "Second", "passed")
    expect(page.locator("#turn-2")).to_contain_text("Accepted")
    assert page.evaluate("[scrollY, document.activeElement.matches('.fold [open] > summary')]") == [700, True]


def test_what_comes_before_the_first_prompt_is_no_turn(browse, repo):
    told = {"on": "start", "outcome": "passed", "receipt": "nosayso: a flow is under way"}
    Ledger.of(project.find(repo.root), "told").append("verdict", told)
    record(repo, "told", "Go on", "passed")
    expect(browse(repo, "/runs/told").locator(".turn h2")).to_have_text(["Before the first prompt", "Turn 1"])


def test_a_long_run_opens_on_its_end_and_loses_no_step_between_pages(browse, repo):
    ledger = record(repo, "long", "Long")
    for number in range(400):
        ledger.append("call", {"call": str(number), "action": "shell", "text": f"echo {number}"})
    record(repo, "long", "Short", "passed")
    page, seen = browse(repo, "/runs/long"), []
    expect(page.locator(".turn h2")).to_have_text(["Turn 2"])
    assert "No change to the files is on record" in page.locator(".turn footer").inner_text()
    for number in (1, 2):
        page.goto(f"/runs/long?page={number}")
        seen += page.locator(".step > .mono").all_text_contents()
    assert seen == ["a.py", *(f"echo {number}" for number in range(400))]


def test_an_old_turn_says_that_its_diff_is_gone(repo):
    page = single_page(project.find(repo.root), record(repo, "old", "Old", "passed", ago=15 * 86_400))
    assert "The diff is gone, as snapshots are kept for 14 days." in page


def test_a_damaged_ledger_shows_as_damaged_with_what_can_be_read(browse, repo):
    file = Path(record(repo, "torn", "Half \ud83d a character", "passed").file)
    first, _, *rest = file.read_bytes().splitlines(keepends=True)
    misfits = b'\xff\xfe\n[]\n{"seq":2,"time":1e99,"kind":"verdict","findings":7,"hash":""}\n'
    file.write_bytes(b"".join([first, misfits, *rest, b'{"seq":']))
    Path(record(repo, "gone", "Gone", "passed").file).unlink()
    page = browse(repo, "/runs")
    assert page.locator("td .badge").all_inner_texts() == ["Damaged", "Damaged"]
    page.goto("/runs/torn")
    expect(page.locator(".notice")).to_contain_text("line 2 is not a record")
    text = page.inner_text("main")
    assert all(part in text for part in ("a character", "Done.", "nosayso verify torn"))
    assert "_OK" not in text
    page.goto("/runs/gone")
    expect(page.locator(".notice")).to_contain_text("5 were written")


def test_recorded_markup_stays_text_on_every_page_and_in_the_shared_file(browse, repo, tmp_path):
    found, fields = project.find(repo.root), []

    def bad(field):
        fields.append(field)
        return f"{field}\"'></title></pre><marquee>`<img src=x>`{{{{7*7}}}}{'w' * 50}"

    sha256 = hashlib.sha256(PIXEL).hexdigest()
    state.write(found.state("screenshots", f"{sha256[:12]}.png"), PIXEL)
    check = {name: bad(f"check-{name}") for name in ("name", "run", "reason", "left_out")}
    finding = {"rule": bad("rule"), "action": "warn", "message": bad("message"), "details": [bad("detail")]}
    verdict = {"on": "stop", "outcome": "failed", "receipt": f"nosayso ✗ {bad('receipt')}"}
    ledger = Ledger.of(found, "marked")
    for kind, values in [
        ("prompt", {"human": True, "agent": bad("agent"), "text": bad("prompt")}),
        ("call", {"action": "shell", "text": bad("command") + "\nand more", "call": "1"}),
        ("call", {"action": bad("action"), "paths": [bad("path")], "actor": "<marquee>"}),
        ("call", {"action": "mcp", "tool": bad("tool")}),
        ("allow", {"id": bad("id"), "rules": [bad("rules")], "text": bad("why")}),
        ("pause", {"seconds": 60, "text": bad("pause")}),
        ("undo", {"text": bad("undo"), "files": 1}),
        ("review", {"mode": "diff", "outcome": bad("outcome"), "receipt": f"nosayso ✓ {bad('review')}"}),
        ("stop", {"text": bad("said") + "\n" * 20}),
        ("judged", {
            "claims": [{"kind": "tests", "text": bad("claim"), "truth": "false", "facts": bad("facts")}],
            "checks": [check | {"source": "run", "outcome": "failed"}],
            "why": {check["name"]: [[bad("test"), bad("assertion")]]},
            "screenshots": [{"page": bad("page"), "file": "<marquee>", "sha256": s} for s in (sha256, '"><marquee>')],
        }),
        ("verdict", verdict | {"findings": [finding]}),
    ]:  # fmt: skip
        ledger.append(kind, values)
    (shared := tmp_path / "shared.html").write_text(single_page(found, ledger), encoding="utf-8")
    page, asked = browse(repo, viewport={"width": 380, "height": 700}), []
    page.on("request", lambda request: asked.append(request.url))
    for address, shown in [
        ("/", ["prompt", "receipt"]),
        ('/runs?q=</pre><marquee>&x="><marquee>', ["prompt", "agent"]),
        ("/runs/<marquee>", []),
        ("/runs/marked", fields),
        (shared.as_uri(), fields),
    ]:
        asked.clear()
        page.goto(address)
        page.wait_for_selector(SETTLED)
        text = page.text_content("main").lower()
        assert [field for field in shown if f"{field}\"'></title></pre><marquee>" not in text] == []
        assert page.locator("marquee, img[src=x]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, address
        if shown is fields:
            page.locator(".shots img").scroll_into_view_if_needed()
            expect(page.locator(".shots img")).to_have_js_property("naturalWidth", 1)
    assert (asked, page.locator("script").count()) == ([shared.as_uri()], 0)
    assert page.evaluate("getComputedStyle(document.querySelector('.timeline')).listStyleType") == "none"


def test_every_colour_of_text_has_enough_contrast_on_every_ground():
    styles = Path(single_page.__code__.co_filename).with_name("static").joinpath("base.css").read_text("utf-8")
    tokens = {name: pair for name, *pair in re.findall(r"--([\w-]+): light-dark\(#(\w+), #(\w+)\)", styles)}

    def luminance(colour):
        channels = [byte / 255 for byte in bytes.fromhex(colour * (6 // len(colour)))]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    tones = ("info", "good", "bad", "warn")
    for text in ("text", "muted", *tones):
        for ground in ("ground", "surface", "sunken", *(f"{tone}-soft" for tone in tones)):
            for pair in zip(tokens[text], tokens[ground], strict=True):
                dark, light = sorted(map(luminance, pair))
                assert light / dark >= 4.5, (text, ground, pair)
