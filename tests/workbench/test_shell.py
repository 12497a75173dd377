from nosayso.workbench import VIEWS


def test_every_view_shows_in_an_empty_project_and_fits_a_narrow_screen(browse, repo):
    page = browse(repo, viewport={"width": 380, "height": 700})
    for view in VIEWS:
        assert page.goto(f"/{view.name}").status == 200
        assert page.locator("nav [aria-current=page]").inner_text() == view.title
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, view.name
        page.wait_for_selector("main:not([data-pending])")
    assert [path.name for path in repo.path.iterdir()] == [".git"]


def test_all_is_clear_only_once_the_hooks_are_active(browse, repo):
    page = browse(repo.commit())
    assert "No hooks are installed" in page.inner_text(".concerns")
    assert repo.nosayso("init", "--agent", "claude").returncode == 0
    page.wait_for_selector("text=All clear")
