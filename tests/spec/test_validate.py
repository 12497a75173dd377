import json
import random

import pytest

from nosayso.spec import OpenSpec
from support.openspec import DELTA, MAIN, METADATA, SHOP, TASKS, block, broken, lay, spec


def test_the_json_has_openspecs_shape(tmp_path):
    result = spec(lay(tmp_path, SHOP | {TASKS: "- no box\n"}), "validate", "grow", "--json", "--no-interactive")
    answer = json.loads(result.stdout)
    assert answer["items"][0].pop("durationMs") >= 0
    assert "No item has a box" in answer["items"][0]["issues"][0].pop("message")
    issue, one = {"level": "WARNING", "path": "tasks.md", "line": 1}, {"items": 1, "passed": 1, "failed": 0}
    assert answer == {
        "items": [{"id": "grow", "type": "change", "valid": True, "issues": [issue]}],
        "summary": {"totals": one, "byType": {"change": one}},
        "version": "1.0",
        "root": {"path": str(tmp_path.resolve()), "source": "nearest"},
    }
    assert (result.exit_code, spec(tmp_path, "validate", "grow", "--strict").exit_code) == (0, 1)


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        ({DELTA: f"## ADDED Requirements\n\n{block('Bare')}"}, 'spec.md:3  error: "Bare" has no scenario'),
        ({DELTA: f"## MODIFIED Requirements\n{block('Add', 'One')}"}, 'would lose the scenario "Two"'),
        ({MAIN: SHOP[MAIN] + block("Fax", "Again")}, '"Fax" is on line 19 too'),
        ({METADATA: "schema: spec-driven\nskip_specs: 'true\n"}, "`skip_specs` does not hold: line 2"),
        ({"changes/team/inner/tasks.md": ""}, "team only groups inner"),
    ],
)
def test_a_person_is_told_where_and_why(tmp_path, edits, said):
    result = spec(lay(tmp_path, SHOP | edits), "validate")
    assert result.exit_code == 1
    assert said in result.output


@pytest.mark.parametrize(("name", "code"), [("gorw", "unknown_item"), ("cart", "ambiguous_item")])
def test_a_name_must_mean_one_thing(tmp_path, name, code):
    result = spec(lay(tmp_path, SHOP | {"changes/cart/tasks.md": ""}), "validate", name, "--json")
    assert (result.exit_code, json.loads(result.stdout)["status"][0]["code"]) == (1, code)
    assert json.loads(result.stdout)["status"][0]["fix"] in (
        'Did you mean "grow"?',
        "Pass --type change or --type spec.",
    )
    assert spec(tmp_path, "validate", "cart", "--type", "spec").exit_code == 0


def test_an_archived_change_must_have_no_open_task(tmp_path):
    result = spec(lay(tmp_path, SHOP | {"changes/archive/old/tasks.md": "- [ ] Left\n"}), "validate", "--archived")
    assert result.exit_code == 1
    assert "tasks.md  error: It was archived with 1 open task." in result.output


def test_outside_a_project_nothing_passes(tmp_path):
    result = spec(tmp_path, "validate", "--all", "--json")
    assert (result.exit_code, json.loads(result.stdout)["status"][0]["code"]) == (1, "no_openspec_root")


def test_line_ends_and_a_byte_order_mark_change_no_issue(tmp_path):
    for number in range(25):
        clean = {name: text.lstrip("\ufeff").replace("\r", "") for name, text in broken(random.Random(number)).items()}
        saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in clean.items()}
        one, other = (OpenSpec(str(lay(tmp_path / f"{number}{n}", files))) for n, files in enumerate((clean, saved)))
        assert (one.verify("grow"), one.verify_spec("cart")) == (other.verify("grow"), other.verify_spec("cart"))
