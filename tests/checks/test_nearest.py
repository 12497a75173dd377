import pytest

from nosayso.checks.nearest import nearest

FILES = [
    "tests/test_cart.py",
    "tests/test_cart_totals.py",
    "tests/billing/test_tax.py",
    "tests/conftest.py",
    "web/src/menu.test.ts",
    "web/src/list.test.ts",
    "api/store/disk_test.go",
    "api/http/store_test.go",
]


@pytest.mark.parametrize(
    ("changed", "tests"),
    [
        ("src/shop/cart.py", ["tests/test_cart.py", "tests/test_cart_totals.py"]),
        ("src/shop/billing/rates.py", ["tests/billing/test_tax.py"]),
        ("tests/test_cart.py", ["tests/test_cart.py"]),
        ("web/src/menu.tsx", ["web/src/menu.test.ts"]),
        ("api/store/store.go", ["api/store/disk_test.go"]),
        ("README.md", []),
    ],
)
def test_the_nearest_tests_go_by_name_and_then_by_folder(changed, tests):
    assert nearest([changed], FILES) == tests
