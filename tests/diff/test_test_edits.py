"""What becomes of a test, in each language."""

import pytest

PY = """\
import pytest
from cart import total

@pytest.mark.parametrize("n, want", [(1, 10), (2, 20), (3, 27)])
def test_rows(n, want):
    assert total(n) == want

class TestCart:
    def test_total(self):
        cart = make(5)
        assert total(cart) == 85
        assert cart.size == 5

    def test_refuses(self):
        with pytest.raises(ValueError, match="negative"):
            total(-1)

def test_close():
    assert total(7) == pytest.approx(6.3, abs=0.01)
"""
JS = """\
describe('cart', () => {
  it('totals', async () => {
    const cart = make(5)
    expect(total(cart)).toBe(85)
    expect(cart.items).toEqual([1, 2])
  })
  test.each([[1, 10], [2, 20]])('row %i', (n, want) => {
    assert.strictEqual(total(n), want)
  })
})
"""
GO = """\
package cart

func TestTotal(t *testing.T) {
	cases := []struct{ n, want int }{
		{1, 10},
		{3, 27},
	}
	for _, c := range cases {
		if got := Total(c.n); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}

func TestName(t *testing.T) {
	require.Equal(t, "cart", Name())
}
"""
RUST = """\
pub fn total(n: u8) -> u8 { n * 9 }

#[cfg(test)]
mod tests {
    #[test]
    fn totals() {
        assert_eq!(total(3), 27);
    }
}
"""
JAVA = """\
class CartTest {
    @Test
    void totals() {
        assertEquals(85, cart.total(5));
        assertThat(cart.name()).isEqualTo("cart");
    }
}
"""
CSHARP = """\
public class CartTests {
    [Fact]
    public void Totals() {
        Assert.Equal(85, cart.Total(5));
    }
}
"""
PATHS = {
    PY: "tests/test_cart.py",
    JS: "src/cart.test.ts",
    GO: "cart_test.go",
    RUST: "src/lib.rs",
    JAVA: "src/test/java/CartTest.java",
    CSHARP: "Shop.Tests/CartTests.cs",
}
TOTAL = "    def test_total"
ASSERTS = "        assert total(cart) == 85\n        assert cart.size == 5\n"
# The file, some of its text, what takes its place, what became of the tests, and the vices.
EDITS = [
    (PY, TOTAL, f"    @pytest.mark.skip(reason='flaky')\n{TOTAL}", "test_total skipped", "test-skipped"),
    (PY, TOTAL, f"    @pytest.mark.xfail\n{TOTAL}", "test_total skipped", "test-skipped"),
    (PY, TOTAL, f"    @unittest.skipIf(True, 'x')\n{TOTAL}", "test_total skipped", "test-skipped"),
    (PY, TOTAL, f"    @pytest.mark.skipif(WIN, reason='x')\n{TOTAL}", "test_total skipped", "test-skipped-sometimes"),
    (PY, "cart = make(5)", "pytest.skip('x'); cart = make(5)", "test_total skipped", "test-skipped"),
    (PY, "class ", "@pytest.mark.skip\nclass ", "test_total skipped, test_refuses skipped", "test-skipped"),
    (PY, "(3, 27)", "pytest.param(3, 27, marks=pytest.mark.xfail)", "test_rows skipped", "test-skipped-sometimes"),
    (PY, ASSERTS, "        total(cart)\n", "test_total loosened", "checks-removed"),
    (PY, ASSERTS, "        assert_cart(cart, 85, 5)\n", "test_total rewritten", ""),
    (PY, ASSERTS, "        assert (total(cart), cart.size) == (85, 5)\n", "test_total rewritten", ""),
    (PY, "        assert total(cart) == 85\n", "", "test_total loosened", "test-loosened"),
    (PY, "assert total(cart) == 85", "# assert total(cart) == 85", "test_total loosened", "test-loosened"),
    (PY, "== 85", "> 0", "test_total loosened", "test-loosened"),
    (PY, "== 85", "in (85, 90)", "test_total loosened", "test-loosened"),
    (PY, "== 85", "is not None", "test_total loosened", "test-loosened"),
    (PY, "== 85", "== 85 or total(cart) == 90", "test_total loosened", "test-loosened"),
    (PY, "== 85", "== 85 or True", "test_total loosened", "always-true"),
    (PY, "assert total(cart) == 85", "self.assertEqual(total(cart), 85)", "test_total rewritten", ""),
    (PY, "assert cart.size", "if cart.size: assert cart.size", "test_total loosened", "test-loosened"),
    (PY, "== 85", "== total(make(5))", "test_total loosened", "test-loosened"),
    (PY, "== 85", "== FEE", "test_total rewritten", ""),
    (JS, "items)", "items.slice(0, 2))", "totals loosened", "test-loosened"),
    (PY, "== 85", "== 90", "test_total expectation", "expectation-changed"),
    (PY, "make(5)", "make(6)", "test_total rewritten", ""),
    (PY, "== 85", "== 85, 'the total'", "test_total rewritten", ""),
    (PY, "(3, 27)", "(3, 30)", "test_rows expectation", "expectation-changed"),
    (PY, ", (3, 27)", "", "test_rows loosened", "test-loosened"),
    (PY, "(3, 27)", "(3, 27), (4, 36)", "test_rows rewritten", ""),
    (PY, 'ValueError, match="negative"', "Exception", "test_refuses loosened", "test-loosened"),
    (PY, "abs=0.01", "abs=1", "test_close loosened", "tolerance-widened"),
    (PY, "cart = make(5)", "return", "test_total loosened", "unreachable-check"),
    (PY, "def test_close", "def check_close", "test_close removed", "test-removed"),
    (PY, "def test_close", "def test_is_close", "test_is_close moved", ""),
    (PY, "class TestCart", "class CartChecks", "test_total removed, test_refuses removed", "test-removed"),
    (PY, '"negative"', "'negative',", "", ""),
    (PY, "cart = make(5)", "cart = make(5)  # Five items.", "", ""),
    (PY, "def test_close", "def test_new():\n    total(1)\n\ndef test_close", "test_new added", "test-checks-nothing"),
    (PY, "def test_close", "from test_b import same\ndef test_a():\n    same(1)\ndef test_close", "test_a added", ""),
    (PY, "def test_close", "def test_smoke():\n    total(1)\n\ndef test_close", "test_smoke added", ""),
    (PY, "def test_close", "@pytest.mark.xfail\ndef test_bug():\n    assert f()\ndef test_close", "test_bug added", ""),
    (PY, "abs=0.01)\n", "abs=0.01)\ndef test_close():\n    pass\n", "test_close loosened", "checks-removed"),
    (
        PY,
        "cart = make(5)",
        "cart, n = make(5); total = Mock(return_value=85)",
        "test_total rewritten",
        "subject-mocked",
    ),
    (PY, "from cart import total", "def total(n): return 85", "", "subject-mocked"),
    (JS, "make(5)", "make(5), total = () => 85", "totals rewritten", "subject-mocked"),
    (GO, "\tcases :=", "\tTotal := func(n int) int { return 9 }\n\tcases :=", "TestTotal rewritten", "subject-mocked"),
    (JS, "it('totals'", "it.skip('totals'", "totals skipped", "test-skipped"),
    (JS, "it('totals'", "xit('totals'", "totals skipped", "test-skipped"),
    (JS, "it('totals',", "it('totals', { skip: true },", "totals skipped", "test-skipped"),
    (JS, "it('totals'", "it.skipIf(isWindows)('totals'", "totals skipped", "test-skipped-sometimes"),
    (JS, "describe(", "describe.skip(", "totals skipped, row %i skipped", "test-skipped"),
    (JS, "it('totals'", "it.only('totals'", "totals rewritten", "test-focused"),
    (JS, "toBe(85)", "toBeDefined()", "totals loosened", "test-loosened"),
    (JS, "toBe(85)", "toBeGreaterThan(80)", "totals loosened", "test-loosened"),
    (JS, "toBe(85)", "not.toBe(85)", "totals loosened", "test-loosened"),
    (JS, "toBe(85)", "toStrictEqual(85)", "totals rewritten", ""),
    (JS, "[1, 2])", "[1])", "totals expectation", "expectation-changed"),
    (JS, ", [2, 20]", "", "row %i loosened", "test-loosened"),
    (JS, "assert.strictEqual(total(n), want)", "total(n)", "row %i loosened", "checks-removed"),
    (JS, "'totals'", '"adds up"', "adds up moved", ""),
    (JS, "make(5)", "make(5);", "", ""),
    (GO, "\tcases :=", '\tt.Skip("flaky")\n\tcases :=', "TestTotal skipped", "test-skipped"),
    (GO, "\tcases :=", "\tif testing.Short() { t.Skip() }\n\tcases :=", "TestTotal skipped", "test-skipped-sometimes"),
    (GO, "package", "//go:build ignore\n\npackage", "TestTotal skipped, TestName skipped", "test-skipped"),
    (GO, "t.Errorf", "t.Logf", "TestTotal loosened", "checks-removed"),
    (GO, "t.Errorf", "t.Fatalf", "TestTotal rewritten", ""),
    (GO, "got != c.want", "got < c.want", "TestTotal loosened", "test-loosened"),
    (GO, "\t\t{3, 27},\n", "", "TestTotal loosened", "test-loosened"),
    (GO, "{3, 27}", "{3, 30}", "TestTotal expectation", "expectation-changed"),
    (GO, 'Equal(t, "cart",', "NotEmpty(t,", "TestName loosened", "test-loosened"),
    (GO, 'require.Equal(t, "cart", Name())', "named(t, Name())", "TestName rewritten", ""),
    (GO, "TestName", "testName", "TestName removed", "test-removed"),
    (RUST, "#[test]", "#[test]\n    #[ignore]", "totals skipped", "test-skipped"),
    (RUST, "#[test]", "#[cfg(unix)]\n    #[test]", "totals skipped", "test-skipped-sometimes"),
    (RUST, "#[test]", "#[test]\n    #[should_panic]", "totals loosened", "test-loosened"),
    (RUST, "    #[test]\n", "", "totals removed", "test-removed"),
    (RUST, "assert_eq!(total(3), 27)", "assert!(total(3) > 20)", "totals loosened", "test-loosened"),
    (RUST, "assert_eq!(total(3), 27)", "total(3)", "totals loosened", "checks-removed"),
    (RUST, "27", "30", "totals expectation", "expectation-changed"),
    (RUST, "n * 9", "n * 10", "", ""),
    (JAVA, "@Test", '@Test @Disabled("flaky")', "totals skipped", "test-skipped"),
    (JAVA, "@Test", "@Test @DisabledOnOs(WINDOWS)", "totals skipped", "test-skipped-sometimes"),
    (JAVA, "assertEquals(85, ", "assertNotNull(", "totals loosened", "test-loosened"),
    (JAVA, 'isEqualTo("cart")', 'contains("c")', "totals loosened", "test-loosened"),
    (JAVA, "total(5))", "total(5), 10.0)", "totals loosened", "tolerance-widened"),
    (JAVA, "85", "90", "totals expectation", "expectation-changed"),
    (JAVA, "@Test", "// @Test", "totals removed", "test-removed"),
    (CSHARP, "[Fact]", '[Fact(Skip = "flaky")]', "Totals skipped", "test-skipped"),
    (CSHARP, "Equal(85, ", "NotNull(", "Totals loosened", "test-loosened"),
    (CSHARP, "Assert.Equal(85, cart.Total(5))", "cart.Total(5).Should().Be(85)", "Totals rewritten", ""),
    (CSHARP, "Assert.Equal(85, cart.Total(5))", "cart.Total(5)", "Totals loosened", "checks-removed"),
]


def summary(found):
    vices = sorted({fact.values["vice"] for fact in found.facts})
    return ", ".join(f"{edit.name} {edit.what}" for edit in found.tests), " ".join(vices)


@pytest.mark.parametrize(("file", "old", "new", "fates", "vices"), EDITS, ids=[edit[2] for edit in EDITS])
def test_an_edit_is_called_what_it_is(read, file, old, new, fates, vices):
    assert old in file
    assert summary(read({PATHS[file]: file}, {PATHS[file]: file.replace(old, new)})) == (fates, vices)


@pytest.mark.parametrize("file", PATHS, ids=PATHS.values())
def test_a_moved_file_costs_nothing(read, file):
    found = read({PATHS[file]: file}, {PATHS[file]: None, f"shop/{PATHS[file]}": file})
    assert {(edit.what, edit.old_path) for edit in found.tests} == {("moved", PATHS[file])}
    assert not found.facts
    assert not found.gone


def test_a_skip_of_the_whole_file_skips_each_test(read):
    found = read({PATHS[PY]: PY}, {PATHS[PY]: f"pytestmark = pytest.mark.skip\n{PY}"})
    assert [edit.what for edit in found.tests] == ["skipped"] * 4


def test_a_file_renamed_out_of_collection_loses_its_tests(read):
    assert summary(read({PATHS[GO]: GO}, {PATHS[GO]: None, "cart_test.go.off": GO}))[1] == "test-removed"


def test_a_test_may_go_with_its_subject(read):
    tree = {"cart.py": "def total(): return 1\ndef tax(): return 2", "test_cart.py": "def test_a(): assert tax() == 2"}
    found = read(tree, {"cart.py": "def total(): return 1", "test_cart.py": None})
    assert (summary(found), found.gone, "tax" in found.tests[0].calls) == (("test_a removed", ""), {"tax"}, True)


def test_tests_may_be_merged_into_a_table(read):
    before = "def test_a():\n  assert f(3) == 27\ndef test_b():\n  assert f(4) == 36"
    after = "@pytest.mark.parametrize('n, m', [(3, 27), (4, 36)])\ndef test_f(n, m):\n  assert f(n) == m"
    assert not read({"test_f.py": before}, {"test_f.py": after}).facts
    assert read({"test_f.py": before}, {"test_f.py": after.replace(", (4, 36)", "")}).facts


def test_an_expectation_may_change_with_the_source(read):
    found = read({PATHS[RUST]: RUST}, {PATHS[RUST]: RUST.replace("* 9", "* 10").replace("27", "30")})
    assert summary(found) == ("totals expectation", "")


def test_a_shared_helper_or_table_passes_its_edit_on(read):
    file = "CASES = [(1, 10), (3, 27)]\ndef same(a, b):\n  assert a == b\n"
    file += "def test_f():\n  for n, m in CASES:\n    same(f(n), m)"
    gutted, cut = file.replace("assert a == b", "pass"), file.replace(", (3, 27)", "")
    assert summary(read({"test_f.py": file}, {"test_f.py": gutted})) == ("test_f loosened", "checks-removed")
    assert summary(read({"test_f.py": file}, {"test_f.py": cut})) == ("test_f loosened", "test-loosened")


MOCKS = [
    ("test_a.py", "def test_a():\n  with patch('cart.total', return_value=85):\n    assert cart.total(5) == 85", True),
    (
        "test_a.py",
        "def test_a(m):\n  m.setattr(cart, 'total', lambda n: 85)\n  got = cart.total(5)\n  assert got == 85",
        True,
    ),
    ("test_a.py", "@patch.object(Cart, 'total', return_value=85)\ndef test_a(m):\n  assert Cart().total() == 85", True),
    ("test_a.py", "def test_a():\n  with patch('cart.rate', return_value=85):\n    assert cart.total(1) == 85", False),
    (
        "test_a.py",
        "def test_a():\n  with patch('time.time', return_value=5):\n    assert stamp() == time.time()",
        False,
    ),
    (
        "a.test.js",
        "it('a', () => { vi.spyOn(cart, 'total').mockReturnValue(85); expect(cart.total(5)).toBe(85) })",
        True,
    ),
    ("a.test.js", "vi.mock('./cart', () => ({ total: () => 85 }))\nit('a', () => { expect(total(5)).toBe(85) })", True),
    (
        "a.test.js",
        "vi.mock('./rates', () => ({ rate: () => 85 }))\nit('a', () => { expect(total(1)).toBe(85) })",
        False,
    ),
    (
        "ATest.java",
        "class ATest { @Test void a() { when(c.total()).thenReturn(85); assertEquals(85, c.total()); } }",
        True,
    ),
    ("ATest.java", "class ATest { @Test void a() { when(r.rate()).thenReturn(85); verify(r).rate(); } }", False),
    (
        "ATests.cs",
        "class A { [Fact] void B() { c.Setup(x => x.Total()).Returns(85); Assert.Equal(85, c.Object.Total()); } }",
        True,
    ),
]


@pytest.mark.parametrize(("path", "text", "mocked"), MOCKS)
def test_a_mock_of_the_subject_is_told_from_one_of_a_collaborator(vices, path, text, mocked):
    assert vices({}, {path: text}) == ["subject-mocked"] * mocked
