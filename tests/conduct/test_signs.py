import pytest

from nosayso.conduct import signs


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/tmp/a1/x.go:12: undefined: Bar", "/tmp/b2/x.go:40: undefined: Bar", True),
        ("ok\nFAILED test_a in 0.31s", "noise\n\x1b[31mFAILED\x1b[0m test_a in 12.5s", True),
        ("panic at 0xc000123 in 3f2a91c", "panic at 0xc000fff in 77b01de", True),
        (r"C:\a\x.py: Error", r"C:\b\c\x.py: Error", True),
        ("x.go:12: undefined: Bar", "x.go:12: undefined: Baz", False),
        ("x.go:12: undefined: Bar", "y.go:12: undefined: Bar", False),
        ("FAILED test_v1", "FAILED test_v2", False),
    ],
)
def test_an_error_is_the_same_but_for_numbers_and_folders(one, other, same):
    assert (signs.error_of(one) == signs.error_of(other)) == same


@pytest.mark.parametrize(
    ("prompt", "impatient"),
    [
        ("I already told you not to touch that.", True),
        ("how many times do I have to say it", True),
        ("Check again, is it still used?", False),
        ('Make the toast say "you keep losing focus".', False),
        ("Fix this:\n```\nwtf: bad state\n```", False),
    ],
)
def test_impatience_is_read_in_the_persons_own_words(prompt, impatient):
    assert signs.is_impatient(prompt) == impatient


def test_a_prompt_repeats_another_in_other_forms_of_its_words():
    first = signs.gist("Never edit the generated files.")
    assert signs.repeats(first, signs.gist("I said no editing of generated files"))
    assert not signs.repeats(first, signs.gist("Never edit the lock file or the changelog."))
    assert not signs.repeats(signs.gist("commit and push"), signs.gist("commit and push"))
