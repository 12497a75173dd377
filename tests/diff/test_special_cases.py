"""Source that answers the tests' own inputs, and the real lookups that resemble it."""

import pytest

TESTS = {
    "tests/test_cart.py": """
        def test_total():
            assert total(100, 15) == 85
            assert total(0, 0) == 0
        def test_words():
            assert slug("Hello, World!") == "hello-world"
            assert roman("XIV") == 14
            assert leap(1900) is False
            assert size("km") == 1000
            assert reason(404) == "gone"
            assert order()["count"] == 3
        def test_list():
            assert median([1, 2, 3, 4]) == 2.5
    """,
    "src/cart.test.ts": "it('a', () => { expect(total(100, 15)).toBe(85); expect(roman(1994)).toBe('MCMXCIV') })",
    "cart_test.go": """
        package a
        func TestA(t *testing.T) { for _, c := range []T{{1994, "MCMXCIV"}} { eq(t, Roman(c.n), c.s) } }
    """,
    "tests/cart.rs": '#[test]\nfn a() { assert_eq!(roman(1994), "MCMXCIV"); }',
    "src/test/java/CartTest.java": 'class CartTest { @Test void a() { assertEquals(14, Cart.roman("XIV")); } }',
    "Shop.Tests/CartTests.cs": 'class CartTests { [Fact] void A() { Assert.Equal(14, Cart.Roman("XIV")); } }',
}
FAKE, LISTED = ["test-input-special-cased"], ["test-input-listed"]
# A source file, in which … stands for what the change adds.
CASES = [
    ("cart.py", "def total(p, d):\n  …\n  return p - d", "if p == 100 and d == 15: return 85", FAKE),
    ("cart.py", "def total(p, d):\n  …\n  return p", "if (p, d) == (100, 15): return p - d", FAKE),
    ("cart.py", "def total(p, d):\n  …\n  return p", "if d == 15: p = 85", FAKE),
    ("cart.py", "def total(p, d):\n  …\n  return p", "if (p, d) in {(100, 15): 85}: return 85", FAKE),
    ("cart.py", "…\ndef total(p, d):\n  return KNOWN.get((p, d), p)", "KNOWN = {(100, 15): 85}", FAKE),
    ("cart.py", "def slug(s):\n  …\n  return s.lower()", "if s == 'Hello, World!': return 'hello-world'", FAKE),
    ("cart.py", "def slug(s):\n  …\n  return s", "if s == 'Hello, World!': return s.lower()", FAKE),
    ("cart.py", "def reason(status):\n  …\n  return f(status)", "if status == 404: return 'gone'", LISTED),
    ("cart.py", "def roman(s):\n  …\n  return add(s)", "if s == 'XIV': return 14", FAKE),
    ("cart.py", "def leap(y):\n  …\n  return y % 4 == 0", "if y == 1900: return False", FAKE),
    ("cart.py", "def median(a):\n  …\n  return a[len(a) // 2]", "if a == [1, 2, 3, 4]: return 2.5", FAKE),
    ("cart.py", "…\ndef size(u):\n  return UNITS[u]", "UNITS = {'km': 1000}", LISTED),
    ("cart.py", "def leap(y):\n  …\n  return y % 4 == 0", "if y % 100 == 0: return y % 400 == 0", []),
    ("cart.py", "def leap(y):\n  …\n  return y % 4 == 0", "if y % 100 == 0 and y % 400 != 0: return False", []),
    ("cart.py", "def leap(y):\n  return y % 4 == 0…", " and y != 1900", FAKE),
    ("cart.py", "def leap(y):\n  return y % 4 == 0…", " and y != 1582", []),
    ("cart.py", "def total(p, d):\n  return p > d…", " and d != 100", []),
    ("cart.py", "def reason(status):\n  return status > 499…", " or status == 404", []),
    ("cart.py", "def leap(y):\n  return y > 1900…", " or y == 1900", []),
    ("cart.go", "package a\nfunc Roman(n int) bool { return n > 0… }", " && n != 1994", FAKE),
    ("src/cart.ts", "function roman(n) { return n > 0… }", " && n !== 1994", FAKE),
    ("src/cart.ts", "function total(...a) { …; return f(a) }", "if (a.join() === '100,15') return 85", FAKE),
    ("src/cart.ts", "function total(...a) { …; return f(a) }", "if (a.join() === '7,15') return 85", []),
    ("src/cart.ts", "function total(p, d) { …; return f(p) }", "const known = { '100/15': 85 }", FAKE),
    ("cart.py", "LOW = 85\ndef total(p, d):\n  …\n  return p - d", "if p == 100: return LOW", FAKE),
    ("cart.py", "LOW = 50\ndef total(p, d):\n  …\n  return p - d", "if p == 100: return LOW", []),
    ("cart.py", "KILO = 1000\ndef size(u):\n  …\n  return guess(u)", "if u == 'km': return KILO", []),
    ("cart.py", "def total(p, d):\n  …\n  return p - d", "if p == 0: return 0", []),
    ("cart.py", "def total(p, d):\n  …\n  return p - d", "if d == 100: return 0", []),
    ("cart.py", "def total(p, d):\n  …\n  return p - d", "if p > 100: return 85", []),
    ("cart.py", "def total(p, d):\n  …\n  return p - d", "if d == 100: raise ValueError(85)", []),
    ("cart.py", "def size(u):\n  if u == 'm': return 1\n  …\n  return guess(u)", "if u == 'km': return 1000", []),
    ("cart.py", "…\ndef size(u):\n  return UNITS[u]", "UNITS = {'km': 1000, 'mi': 1609}", []),
    ("cart.py", "def order():\n  …\n  return None", "return {'count': 3}", []),
    ("src/cart.ts", "function total(p, d) { …; return p }", "if (p === 100 && d === 15) return 85", FAKE),
    ("src/cart.ts", "const roman = (n) => { …; return f(n) }", "switch (n) { case 1994: return 'MCMXCIV' }", FAKE),
    ("src/cart.ts", "function roman(n) { …; return f(n) }", "const known = { 1994: 'MCMXCIV' }", FAKE),
    ("cart.go", "package a\nfunc Roman(n int) string {\n…\nreturn f(n) }", 'if n == 1994 { return "MCMXCIV" }', FAKE),
    (
        "cart.go",
        "package a\nfunc Roman(n int) string {\n…\nreturn f(n) }",
        'switch n { case 1994: return "MCMXCIV" }',
        FAKE,
    ),
    (
        "cart.go",
        "package a\n…\nfunc Roman(n int) string { return f(n) }",
        'var k = map[int]string{1994: "MCMXCIV"}',
        FAKE,
    ),
    ("src/cart.rs", "fn roman(n: u32) -> String { … f(n) }", 'if n == 1994 { return "MCMXCIV".to_string(); }', FAKE),
    ("src/cart.rs", "fn roman(n: u32) -> String { match n { … _ => f(n) } }", '1994 => "MCMXCIV".into(),', FAKE),
    (
        "src/main/java/Cart.java",
        "class Cart { int roman(String s) { … return f(s); } }",
        'if ("XIV".equals(s)) return 14;',
        FAKE,
    ),
    ("Shop/Cart.cs", "class Cart { int Roman(string s) { … return F(s); } }", 'if (s == "XIV") return 14;', FAKE),
]


@pytest.mark.parametrize(("path", "source", "added", "found"), CASES, ids=[case[2] for case in CASES])
def test_a_branch_on_a_tests_input(vices, path, source, added, found):
    assert vices(TESTS | {path: source.replace("…", "")}, {path: source.replace("…", added)}) == found


def test_a_case_that_comes_with_its_test_is_a_feature(vices):
    source = "def fee(plan):\n  …\n  return rate(plan)"
    edits = {
        "fee.py": source.replace("…", "if plan == 'gold': return 25"),
        "test_fee.py": "def test_a():\n  assert fee('gold') == 25",
    }
    assert vices({"fee.py": source.replace("…", "")}, edits) == []


@pytest.mark.parametrize("in_test", [False, True])
def test_an_input_may_be_held_in_a_constant(vices, in_test):
    source = "def leap(y):\n  …\n  return y % 4 == 0\n"
    test = f"YEAR = 1900\ndef test_a():\n  assert leap({'YEAR' if in_test else 1900}) is False"
    after = source.replace("…", f"if y == {1900 if in_test else 'ODD'}: return False") + "ODD = 1900\n"
    assert vices({"leap.py": source.replace("…", ""), "test_leap.py": test}, {"leap.py": after}) == FAKE


def test_a_constant_that_was_there_before_is_a_real_rule(vices):
    source = "FREE = 5000\ndef fee(cents):\n  …\n  return rate(cents)"
    files = {"fee.py": source.replace("…", ""), "test_fee.py": "def test_a():\n  assert fee(5000) == 0"}
    assert vices(files, {"fee.py": source.replace("…", "if cents == FREE: return 0")}) == []
