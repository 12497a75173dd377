"""The Workbench on what the real hooks recorded."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from support.repo import posix_only


@posix_only
def test_the_demo_opens_on_its_runs_with_claims_evidence_diffs_and_commands_that_work(chromium, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "nosayso", "demo", "--workbench", "--no-open"],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as demo, chromium.new_context() as context:  # fmt: skip
        try:
            page = context.new_page()
            page.set_default_timeout(20_000)
            page.goto(next(line.strip() for line in demo.stdout if "token=" in line))
            assert "token" not in page.url
            look_through(page, next(tmp_path.iterdir()))
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(30) == 0
    assert list(tmp_path.iterdir()) == []


def look_through(page, folder: Path):
    def texts(selector):
        page.wait_for_selector("main:not([data-pending])")
        return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]

    assert texts(".concerns small b") == ["Call stopped", "Unchecked", "To review"]  # The failed turn was undone.
    assert re.fullmatch(r"nosayso allow \w{4}", texts(".concerns .command")[0])
    page.click("text=test_discount fails")
    expect(page.locator("#turn-1 .diff")).to_be_visible(timeout=20_000)
    assert texts("#turn-1 h3 > span") == ["Sent back", "Accepted"]
    assert texts("#turn-1 .claim .badge") == ["False", "False", "Unrefuted", "Confirmed"]
    assert texts("#turn-1 .claim > :last-child")[1].endswith("-m unittest: 2 passed, 1 failed.")
    assert texts("#turn-1 .check > pre") == ["test_cart.Cart.test_discount 15 != 85"]
    assert texts("#turn-1 .diff :is(.add, .remove)") == [
        "6 return price * percent / 100",
        "6 return price - round(price * percent / 100)",
    ]
    assert texts("#turn-2 .file summary") == ["cart.py +2 −0", "test_cart.py +3 −0"]
    assert texts("#turn-2 .step .badge") == ["4 passed"]
    env = os.environ | {"NOSAYSO_STATE": str(folder / "state")}
    [undo] = texts("#turn-2 footer .command")
    shown = subprocess.check_output([sys.executable, "-m", *undo.split(), "--diff"], cwd=folder / "shop", env=env)
    assert b"+    def test_too_large" in shown
