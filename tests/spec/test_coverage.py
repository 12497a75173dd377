import json

import pytest

from support.openspec import MAIN, SHOP, block, lay, spec

REQUIREMENTS = (
    block("Add item", "Works"),
    block("Clear", "Works", "Full cart"),
    *(block(name, "Works") for name in ("Total", "Fax", "Tax", "Undo", "Share", "Print")),
)
TESTS = '''import pytest

@pytest.mark.parametrize("count", [1, 2])
def test_add_item(count): assert count

def test_full_cart(): assert 1

# Requirement: cart/Total
def test_sum(): assert 1 == 2

def test_total(): assert 1

@pytest.mark.skip
def test_fax(): assert 1

def test_works(): assert 1

class TestRates:
    def test_one(self):
        """Scenario: Tax / Works"""

class TestOthers:
    def test_one(self): assert 0

class Uncollected:
    def test_one(self):
        """Requirement: Undo"""

def test_near():
    """Requirement: Share by mail"""
'''


@pytest.fixture
def shop(repo):
    lay(repo.path, SHOP | {MAIN: SHOP[MAIN].partition("### ")[0] + "".join(REQUIREMENTS)})
    repo.write({"tests/test_cart.py": TESTS})
    return repo


def outcomes(repo, *args):
    result = spec(repo.path, "coverage", "--json", *args)
    answer = json.loads(result.stdout)
    return result.exit_code, {row["requirement"]: row["outcome"] for row in answer["requirements"]}, answer["gaps"]


def test_only_a_test_that_ran_and_passed_counts(shop):
    shop.commit({".nosayso/config.toml": '[checks.tests]\nrun = "python -m pytest"\n'})
    expected = dict.fromkeys(("Fax", "Undo", "Share", "Print"), "unchecked")
    expected |= {"Add item": "passed", "Clear": "passed", "Tax": "passed", "Total": "failed"}
    assert outcomes(shop) == (1, expected, [])
    assert outcomes(shop, "grow", "--no-run") == (0, dict.fromkeys(("Clear", "Add item", "Charge"), "unchecked"), [])


@pytest.mark.parametrize(
    ("config", "gap"),
    [
        ("", "no check for them"),
        ('[checks.tests]\nrun = "pytest"\nby = "agent"\n', "the agent's to run"),
        ('[checks.tests]\nrun = "git --version"\n', "tests: "),
    ],
)
def test_without_results_nothing_has_passed(shop, config, gap):
    shop.commit({".nosayso/config.toml": config} if config else {})
    status, found, gaps = outcomes(shop, "--strict")
    assert (status, set(found.values())) == (1, {"unchecked"})
    assert gap in gaps[0]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/test_a.py", "class TestADDItem:\n    def test_one(self): assert 1\n"),
        ("cart_test.go", "package cart\n\nfunc TestCart_AddItem(t *testing.T) {}\n"),
        ("cart.test.js", "it('add-item!', () => {})\n"),
        ("src/cart.rs", "// Requirement: add item\n#[test]\nfn one() {}\n"),
    ],
)
def test_a_file_is_read_however_it_spells_the_name(shop, path, text):
    shop.write({path: text})
    rows = json.loads(spec(shop.path, "coverage", "--json", "--no-run").stdout)["requirements"]
    assert [row["requirement"] for row in rows for test in row["tests"] if path in test["name"]] == ["Add item"]
