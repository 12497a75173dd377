from nosayso.kernel.render.columns import bar, columns


def test_numbers_go_right_and_wide_letters_count_twice():
    assert columns([("日本", "$1.50"), ("a\x1b[2Jb", "$12.00")], ("name", "cost")).splitlines() == [
        "name      cost",
        "日本     $1.50",
        "a [2Jb  $12.00",
    ]


def test_a_bar_shows_any_share_above_nothing():
    assert [bar(share, 4) for share in (0, 0.001, 0.5, 7)] == ["", "▏", "██", "████"]
