import pytest

from nosayso.kernel.phrases import slug, span


@pytest.mark.parametrize(
    ("seconds", "told"), [(0, "0 s"), (119, "119 s"), (120, "2 min"), (7200, "2 hours"), (3 * 86_400, "3 days")]
)
def test_a_span_is_never_one_of_a_large_unit(seconds, told):
    assert span(seconds) == told


def test_a_slug_ends_in_a_word_wherever_it_is_cut():
    assert [slug("Fix the ../Cart!", width) for width in (3, 4, 40)] == ["fix", "fix", "fix-the-cart"]
    assert (slug("Fix the cart", 40, words=2), slug("修理", 40)) == ("fix-the", "")
