import sys

import pytest

from nosayso.checks import waiting


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_slow_check_is_named_at_a_terminal_and_the_line_wiped(run, monkeypatch, capsys, is_terminal):
    monkeypatch.setattr(waiting, "PATIENCE", 0.01)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    run("python slow.py", {"slow.py": "import time\ntime.sleep(0.3)\n"})
    lines = capsys.readouterr().err.split("\r")
    if is_terminal:
        assert lines[0].endswith(" s: running `python slow.py`")
        assert lines[-2:] == [" " * len(lines[-3]), ""]
    else:
        assert lines == [""]
