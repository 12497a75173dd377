from nosayso.workbench import VIEWS


def test_every_view_shows_in_an_empty_project_and_fits_a_narrow_screen(browse, repo):
    page = browse(repo, viewport={"width": 380, "height": 700})
    for view in VIEWS:
        assert page.goto(f"/{view.name}").status == 200
        assert page.locator("nav [aria-current=page]").inner_text() == view.title
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, view.name
