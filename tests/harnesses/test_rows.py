import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nosayso.harnesses import rows

MARK = '"type":"wanted"'
ROW = st.fixed_dictionaries(
    {"type": st.sampled_from(["wanted", "other"]), "text": st.just(MARK) | st.text(max_size=80)}
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ROW, max_size=8), st.integers(1, 300), st.sampled_from([b"\n", b"\r\n"]))
def test_the_last_marked_row_is_found_wherever_the_blocks_are_cut(tmp_path, monkeypatch, written, block, end):
    monkeypatch.setattr(rows, "BLOCK", block)
    lines = [json.dumps(row, separators=(",", ":")).encode() + end for row in written]
    (tmp_path / "t").write_bytes(b"".join(lines))
    wanted = [(len(b"".join(lines[:at])), row) for at, row in enumerate(written) if row["type"] == "wanted"]
    assert rows.last(str(tmp_path / "t"), MARK) == (wanted[-1] if wanted else (-1, {}))


def test_a_missing_file_a_torn_row_and_a_row_out_of_reach_give_nothing(tmp_path):
    file = tmp_path / "t"
    assert rows.last(str(file), MARK) == (-1, {})
    file.write_text(f"{{{MARK}}}\n" + "{}\n" * 50)
    assert rows.last(str(file), MARK, reach=100) == (-1, {})
    file.write_text(f'{{{MARK}}}\n{{{MARK},"text":"cu')
    assert rows.last(str(file), MARK) == (-1, {})
