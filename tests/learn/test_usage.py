import json
import os
import pickle
import shutil
import time

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nosayso.cli import group
from nosayso.harnesses import prices, transcript_rows
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.learn import history, index
from nosayso.learn.usage.report import report
from nosayso.learn.usage.text import REMEDIES, text
from support.transcripts import NOON, Claude, lines, write

DAY = 86_400
COST = (10 * 5 + 5 * 25 + 100 * 6.25 + 20_000 * 0.5) / 1e6


def usage(*options, status=0):
    done = CliRunner().invoke(group, ["usage", *map(str, options)], catch_exceptions=False)
    assert done.exit_code == status, done.output
    return json.loads(done.output) if "--json" in options else done.output


def afresh():
    shutil.rmtree(state.folder("transcripts"))
    return report()


def busy(name="s1", **options):
    session = Claude(name, **options).user("Use the key hunter2.").call("Read", {"file_path": "/a"}, "a" * 24_000)
    session.call("Read", {"file_path": "/a"}, "a" * 24_000).shell("make hunter2", "no", 2).shell(
        "make hunter2", "no", 2
    )
    return session.call("Read", {"file_path": "/b.png"}, [{"type": "image"}]).say("Closing on hunter2.")


def test_totals_and_views(home):
    Claude("s1").user("Go.").shell("ls").say("Done.").save(home)
    Claude("s2", "/other", NOON + DAY, "claude-haiku-4-5-20251001").user("Go.").say("Done.").save(home)
    found = usage("--json")
    totals = {"input": 30, "output": 15, "cache_write": 300, "cache_read": 60_000, "requests": 3, "sessions": 2}
    assert found["totals"].items() >= (totals | {"cost": round(2.2 * COST, 6), "cache_hit_rate": 0.9945}).items()
    assert {view: [(row["name"], row["requests"]) for row in found[view]] for view in ("projects", "sessions")} == {
        "projects": [("/project", 2), ("/other", 1)],
        "sessions": [("s1", 2), ("s2", 1)],
    }
    assert usage("--by", "model").splitlines()[3:] == [
        "model                      input  output  cache write  cache read  hit    cost",
        "claude-opus-4-6               20      10          200       40.0k  99%   $0.02  ██████████",
        "claude-haiku-4-5-20251001     10       5          100       20.0k  99%  <$0.01  █",
    ]
    assert usage("--json", "--since", found["days"][1]["name"])["totals"]["requests"] == 1


def test_nothing_to_report(home):
    assert usage().startswith("No transcripts found.")
    assert usage("--json")["totals"]["input"] == 0
    assert "is no day" in usage("--since", "lately", status=2)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be changed here")
def test_a_day_is_the_local_one(home, monkeypatch):
    Claude().user("Go.").say("Done.").save(home)
    days = []
    for zone in ("UTC0", "NZST-13", None):
        monkeypatch.setenv("TZ", zone) if zone else monkeypatch.undo()
        time.tzset()
        days += [day.name for day in report().days] if zone else []
    assert days == ["2026-03-02", "2026-03-03"]


@pytest.mark.parametrize("has_id", [True, False], ids=["requestId", "no requestId"])
@pytest.mark.parametrize("copies", [1, 2])
def test_a_message_counts_once_by_its_final_row(home, has_id, copies):
    session = Claude().user("Go.").answer(*[{"type": "text", "text": "a"}] * 3)
    for row, output in zip(session.rows[1:], (4, 4, 120), strict=True):
        row["message"]["usage"] = {"input_tokens": 100, "output_tokens": output}
        if not has_id:
            del row["requestId"]
    file = session.save(home)
    if copies == 2:
        shutil.copy(file, file.with_name("copy.jsonl"))
    assert (report().totals.input, report().totals.output) == (100, 120)


def test_the_fullest_copy_of_a_request_counts_once(home):
    session = Claude().user("Go.").answer(*[{"type": "text", "text": "a"}] * 3)
    session.rows[2]["message"]["usage"]["output_tokens"] = 50
    file = session.save(home)
    shutil.copy(file, file.with_name("copy.jsonl"))
    replay = session.rows[1] | {"isSidechain": True, "requestId": "another"}
    write(file.with_suffix("") / "subagents" / "agent-aside.jsonl", [replay])
    assert (report().totals.requests, report().totals.output) == (1, 50)


def test_tools_and_waste(home):
    busy().say("Back after an hour.", cache_read_input_tokens=0, cache_creation_input_tokens=20_200).save(home)
    found = report()
    assert [(tool.name, tool.calls, tool.failed) for tool in found.tools] == [("Read", 3, 0), ("Bash", 2, 2)]
    assert {waste.name: (waste.calls, waste.added, waste.carried) for waste in found.waste} == {
        "cache miss": (1, 20_100, 0),
        "re-read": (1, 6000, 4 * 6000),
        "huge output": (1, 1000, 5 * 1000),
        "image": (1, 1500, 1500),
        "retry": (1, 10, 2 * 10 + 20_110),
    }
    assert text(found, ["waste"]).endswith(REMEDIES["cache miss"])
    assert {waste.name for waste in found.waste} == REMEDIES.keys()


def test_a_read_after_a_compaction_and_a_run_after_an_edit_are_no_waste(home):
    session = Claude().user("Go.").call("Read", {"file_path": "/a"}).row("system", subtype="compact_boundary")
    session.call("Read", {"file_path": "/a"}).shell("make", "no", 2).call("Write", {"file_path": "/a", "content": ""})
    session.shell("make", "no", 2).say("It fails.").save(home)
    assert report().waste == []


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats(0, 1), max_size=4))
def test_a_file_read_in_pieces_gives_what_it_gives_whole(home, shares):
    data = lines(busy().rows)
    file = write(home / ".claude" / "projects" / "p" / "s1.jsonl", b"")
    for end in (*sorted(int(share * len(data)) for share in shares), len(data) - 1, len(data)):
        with file.open("ab") as growing:
            growing.write(data[file.stat().st_size : end])
        in_pieces = report()
    assert in_pieces == afresh()


def test_only_new_bytes_are_read(home, monkeypatch):
    session, read, decoded = busy(), [], transcript_rows.decoded
    file = session.save(home)
    report()
    monkeypatch.setattr(transcript_rows, "decoded", lambda line, decode: read.append(line) or decoded(line, decode))
    report()
    with file.open("ab") as growing:
        growing.write(new := lines(session.say("More.").rows[-1:]))
    assert (report().totals.requests, read) == (7, [new])


def test_a_file_that_is_rewritten_cut_or_deleted(home):
    file = busy().save(home)
    copy = write(file.with_name("z.jsonl"), busy().rows[:7])
    assert report().totals.requests == 6
    for rows, requests in (
        (busy("s3").say("Longer.").rows, 9),
        (busy("s4").say("Longer.").rows, 9),
        (busy().rows[:3], 2),
    ):
        time.sleep(0.01)
        write(file, rows)
        assert report().totals.requests == requests
        assert report() == afresh()
    file.unlink()
    assert (report().totals.requests, report().tools[0].calls) == (2, 1)
    copy.unlink()
    assert report().totals.requests == 0


def test_a_bad_row_costs_only_itself_and_is_counted(home):
    rows = [lines([row]) for row in Claude().user("Go.").say("Half \ud83d").say("Two.").rows]
    huge = b'{"type":"user","text":"' + b"a" * 50_000_000 + b'"}\n'
    bad = [b"\n", b"[]\n", b"\xff\xfe{\n", b'{"type":"novel"}\n', b'{"type":"assistant","message":1}\n', huge]
    data = b"".join([b"\xef\xbb\xbf", *rows[:2], *bad, rows[2].replace(b"\n", b"\r\n"), b'{"type":"assi'])
    file = write(home / ".claude" / "projects" / "p" / "s1.jsonl", data)
    before = file.stat()
    assert usage().splitlines()[-2:] == [
        "Skipped 6 rows: 3 damaged, 1 of an unknown type, 1 too long, 1 cut short.",
        f"The file with the most is {os.path.join('~', file.relative_to(home))}",
    ]
    assert (report().totals.requests, history.sessions()[0].skipped) == (2, 6)
    assert (file.stat().st_size, file.stat().st_mtime_ns) == (before.st_size, before.st_mtime_ns)


def test_the_index_holds_nothing_that_was_said_and_mends_itself(home):
    busy().call("Bash", {"command": "echo hunter2"}).save(home)
    whole = report()
    (file,) = (entry.path for entry in os.scandir(state.folder("transcripts")))
    assert b"hunter2" not in state.read(file)
    state.write(file, b"no database" * 999)
    assert report() == whole


def test_it_works_where_nothing_can_be_written(home, monkeypatch):
    monkeypatch.setenv("NOSAYSO_STATE", str(busy().save(home) / "state"))
    assert usage("--json")["totals"]["requests"] == 6


def test_few_indexes_are_kept(tmp_path):
    for number in range(index.KEPT + 2):
        usage("--from", write(tmp_path / f"{number}.jsonl", b""))
    assert len(os.listdir(state.folder("transcripts"))) == index.KEPT


def test_a_project_has_its_worktrees_and_its_folders_that_are_gone(home, repo, tmp_path, monkeypatch):
    repo.commit({"a": ""})
    repo.git("worktree", "add", str(tmp_path / "other"))
    folders = [repo.root, tmp_path / "other", repo / "gone/deep", f"{repo.root}-2"]
    for number, folder in enumerate(folders):
        Claude(f"s{number}", folder, NOON + number * DAY).user("Go.").say("Done.").save(home)
    found = history.sessions(project.find(str(tmp_path / "other")), since=NOON + DAY)
    assert [past.id for past in pickle.loads(pickle.dumps(found))] == ["s1", "s2"]
    assert [(each.name, each.sessions) for each in report().projects] == [(str(repo.root), 3), (folders[3], 1)]
    monkeypatch.chdir(repo.root)
    assert usage("--json", "--here")["totals"]["sessions"] == 3


def test_an_unknown_model_is_unpriced_until_the_person_prices_it(home):
    Claude("s1").say("Done.").save(home)
    Claude("s2", model="acme-1.5").say("Done.").save(home)
    assert [(model.cost, model.unpriced) for model in report().models] == [(COST, 0), (None, Claude.TOKENS)]
    assert "$0.01+ at list prices" in usage()
    assert "Unpriced: 20.1k tokens of acme-1.5." in usage()
    state.write(prices.own_file(), b'\xef\xbb\xbf[models."Acme-1.5"]\r\nInput = 1\r\noutput = 0\r\n')
    assert (report().totals.cost, report().totals.unpriced) == (pytest.approx(COST + 0.02011), 0)


@pytest.mark.parametrize(
    ("model", "counts", "dollars"),
    [
        ("us.anthropic.claude-opus-4-6-v1:0", {}, COST),
        ("anthropic/claude-opus-4.6", {}, COST),
        ("claude-opus-4-6", {"cache_creation": {"ephemeral_1h_input_tokens": 100}}, COST + 100 * 3.75e-6),
        ("claude-opus-5", {"speed": "fast"}, 2 * COST),
        ("claude-sonnet-4-5", {"cache_read_input_tokens": 200_000}, (60 + 112.5 + 750 + 120_000) / 1e6),
        ("claude-opus-4-99", {}, None),
    ],
)
def test_prices(home, model, counts, dollars):
    Claude(model=model).say("Done.", **counts).save(home)
    assert report().totals.cost == pytest.approx(dollars, abs=1e-6)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("[models.a]\ninput = 1\noutput = -1", "line 3: `output` must be given in dollars"),
        ("[models.a]\ninput = 1", "line 1: `output` must be given in dollars"),
        ("[models.a]\ninput = nan\noutput = 1", "line 2: `input` must be given in dollars"),
        ('[models.a]\ninput = "$1"', "line 2: `input` must be a number"),
        ("[models.a]\ninptu = 1", "line 2: there is no setting `inptu`. Did you mean `input`?"),
        ("[models.gpt-5.1]\ninput = 1", "line 1: a model's name needs quotes"),
    ],
)
def test_a_wrong_price_is_named(content, complaint):
    state.write(prices.own_file(), content.encode())
    with pytest.raises(Problem) as raised:
        report()
    assert f"{prices.own_file()}, {complaint}" in str(raised.value)
