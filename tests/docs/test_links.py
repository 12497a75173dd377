import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from support.manual import PAGES, ROOT, inline, tokens


def anchors(page):
    """As GitHub makes them."""
    headings = [text for token, text in pairwise(tokens(page)) if token.type == "heading_open"]
    titles = ("".join(child.content for child in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    for token in inline(page, "link_open", "image"):
        address = urlsplit(token.attrs.get("href") or token.attrs["src"])
        if not address.scheme:
            file = (ROOT / page).parent / unquote(address.path) if address.path else ROOT / page
            yield file.resolve().relative_to(ROOT.resolve()).as_posix(), address.fragment


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_to_a_file_and_a_heading(page):
    assert [file for file, _ in links(page) if not (ROOT / file).exists()] == []
    assert [f"{file}#{anchor}" for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_lists_every_page():
    manual = (ROOT / "README.md").read_text(encoding="utf-8").partition("\n## Manual\n")[2]
    assert [page for page in PAGES if page != "README.md" and f"]({page})" not in manual] == []
