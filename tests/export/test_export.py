import json
import os
import shutil
import socket
import sys
import time
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nosayso.cli.export import command
from nosayso.export import TROUBLE, cursor, fields, transfer, unattended
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from support.agent import Agent, configure
from support.made_up import Session
from support.repo import Repo

pytest.importorskip("opentelemetry.sdk")
from opentelemetry.semconv._incubating.attributes import gen_ai_attributes as conventions

from support.collector import Collector, attributes

MARK = "Zq7planted"
TOKEN = "ghp_" + "a1B2" * 9
NOON = 1_780_000_000
ERROR = 2
many = settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def shop(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    for name in [name for name in os.environ if name.startswith("OTEL_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return repo


@pytest.fixture
def collector(shop):
    with Collector().running() as running:
        yield running


def export(*args, status=0):
    result = CliRunner().invoke(command, args, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def lines(*args, status=0):
    return [json.loads(line) for line in export(*args, status=status).stdout.splitlines()]


def sent(collector, *args, status=0):
    collector.spans.clear()
    export("--otlp", collector.url, *args, status=status)
    return list(collector.spans)


def outline(spans, parent=b""):
    """Each span's name, with a mark if it is an error, and what is under it."""
    below = sorted(
        (span for span in spans if span.parent_span_id == parent), key=lambda span: span.start_time_unix_nano
    )
    named = ((span.name + " !" * (span.status.code == ERROR), outline(spans, span.span_id)) for span in below)
    return [{name: inner} if inner else name for name, inner in named]


def record(repo, *records, run="one", start=0):
    """A second apart."""
    ledger = Ledger.of(project.find(repo.root), run)
    for second, (kind, values) in enumerate(records, start):
        ledger.append(kind, {"time": NOON + second, "agent": "claude", "cwd": repo.root} | values)
    return ledger


def call(name, status=0):
    return ("call", {"call": name, "tool": "Bash", "text": "make"}), ("result", {"call": name, "status": status})


PROMPT = "prompt", {"human": True, "text": "Mend it."}
TURN = PROMPT, *call("a"), ("stop", {"text": "Done."})


@pytest.mark.filterwarnings("ignore:The attribute gen_ai")  # They have moved to a repository of their own.
def test_a_real_session_goes_out_as_a_tree_without_its_content(shop, collector):
    check = f"print('{MARK} broke'); import os; exit(os.path.exists('{MARK}.py'))"
    configure(shop, '[checks.tests]\nrun = "python check.py"\n').commit({"check.py": check})
    agent = Agent(shop, f"Add {MARK}.").write(f"{MARK}.py", f"{MARK} = 1\n").run(f"ls {MARK}-gone")
    assert agent.stop(f"All tests pass, {MARK}.").block
    spans = sent(collector)
    turn = ["execute_tool Write", "execute_tool Bash !", "verdict !", "check tests !"]
    assert outline(spans) == [{"run project": [{"invoke_agent claude !": turn}]}]
    assert MARK not in str(spans) + export().stdout
    assert "check.py" not in str(spans) + export().stdout
    whole = sent(collector, "--content")
    assert all(MARK in str(span) for span in whole if span.name.startswith(("invoke", "execute", "verdict")))
    standard = {value for name, value in vars(conventions).items() if name.startswith("GEN_AI_")}
    used = {key: value for span in whole for key, value in attributes(span).items() if key.startswith("gen_ai.")}
    assert len(used) >= 9
    assert used.keys() <= standard
    assert conventions.GenAiProviderNameValues(used["gen_ai.provider.name"])
    for span in (span for span in spans if "gen_ai.operation.name" in attributes(span)):
        assert (
            span.name.split()[0]
            == conventions.GenAiOperationNameValues(attributes(span)["gen_ai.operation.name"]).value
        )


def test_spans_have_the_records_times_and_the_same_ids_each_time(shop, collector):
    checks = [{"name": "lint", "source": "run", "seconds": 0.25}, {"name": "tests", "source": "cache", "seconds": 60}]
    record(
        shop,
        PROMPT,
        *call("a", status=1),
        ("call", {"call": "b", "tool": "Read"}),
        ("verdict", {"on": "call", "call": "b", "blocked": True, "findings": [{"rule": "leak", "message": MARK}]}),
        ("stop", {}),
        ("judged", {"checks": checks}),
        ("review", {"mode": "diff", "outcome": "failed"}),
        PROMPT,
        ("call", {"call": "c", "tool": "Grep"}),
    )
    spans = sent(collector)
    first = ["execute_tool Bash !", {"execute_tool Read !": ["verdict !"]}, "check lint", "check tests", "review !"]
    turns = [{"invoke_agent claude": first}, {"invoke_agent claude": ["execute_tool Grep"]}]
    assert outline(spans) == [{"run project": turns}]
    by_name = {span.name: span for span in reversed(spans)}
    times = {
        name: tuple((time - NOON * 10**9) / 1e9 for time in (span.start_time_unix_nano, span.end_time_unix_nano))
        for name, span in by_name.items()
    }
    wanted = {
        "run project": (0, 9),
        "invoke_agent claude": (0, 7),
        "execute_tool Bash": (1, 2),
        "check lint": (5.75, 6),
    }
    assert times.items() >= wanted.items()
    assert attributes(by_name["verdict"]).items() >= {"error.type": "blocked"}.items()
    assert attributes(by_name["verdict"])["nosayso.rules"] == ["leak"]
    assert attributes(by_name["review"])[conventions.GEN_AI_EVALUATION_SCORE_LABEL] == "failed"
    assert attributes(by_name["execute_tool Grep"])["nosayso.unfinished"]
    assert len({span.span_id for span in spans}) == len(spans)
    assert sent(collector) == spans


def test_a_line_has_a_version_and_says_whose_it_is(shop, tmp_path, monkeypatch):
    record(shop, *TURN)
    record(Repo.create(tmp_path / "other"), PROMPT, run="two")
    found = lines()
    assert found[2].pop("id")
    heading = {"format": 1, "source": "ledger", "project": "project", "session": "one"}
    assert found[2] == heading | {
        "seq": 3,
        "time": NOON + 2,
        "kind": "result",
        "agent": "claude",
        "call": "a",
        "status": 0,
    }
    assert {line["project"] for line in lines("--all")} == {"project", "other"}


texts = st.builds("{}{}{}".format, st.text(max_size=8), st.just(MARK), st.text(max_size=8))


@many
@given(text=texts, key=st.from_regex(r"[a-z_]{1,9}", fullmatch=True) | st.sampled_from(sorted(fields.NUMBERS)))
def test_planted_text_never_leaves_unasked(shop, collector, home, text, key):
    for folder in (home / ".claude", state.folder("projects")):
        shutil.rmtree(folder, ignore_errors=True)
    session = Session(shop, text).say(text).run(text, text, 1).edit(text, text, text)
    session.call("mcp__db__query", {text: {key: text}}, text).call("Grep", {"pattern": text}, text, True).say(text)
    planted = dict.fromkeys({key, *fields.CONTENT} - fields.NAMES - {"seq", "time"}, text)
    planted |= {"tool": f"{text} and more", "given": {text: [text]}, text: text}
    nested = {group: [planted, text, [text]] for group in fields.GROUPS}
    kinds = ("prompt", "call", "result", "ran", "stop", "judged", "verdict", "review", "undo")
    record(shop, *((kind, each) for kind in kinds for each in (planted, planted | nested)))
    for source in ([], ["--transcripts"]):
        assert MARK not in export(*source).stdout + str(sent(collector, *source))
        assert MARK in export("--content", *source).stdout


def test_secrets_stay_masked_in_content(shop, collector):
    session = Session(shop, f"Use {TOKEN}").run(f"login {TOKEN}", f"as\n{TOKEN}").edit(new=f"KEY = '{TOKEN}'")
    session.call("mcp__db__open", {"password": "hunter2222", "note": f"a\n{TOKEN}"}).say(TOKEN)
    for told in (export("--transcripts", "--content").stdout, str(sent(collector, "--transcripts", "--content"))):
        assert told.count("[redacted]") == 7
        assert TOKEN not in told
        assert "hunter2222" not in told


KEYS = st.sampled_from(sorted(fields.NUMBERS | fields.NAMES | fields.GROUPS | fields.CONTENT))
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just("a\udc80")
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3))
KINDS = st.sampled_from(["prompt", "call", "result", "ran", "stop", "judged", "verdict", "review", "start"])


@many
@given(st.lists(st.tuples(KINDS, st.dictionaries(KEYS, VALUES, max_size=12)), min_size=1, max_size=8))
def test_whatever_a_ledger_has_been_edited_to_hold_the_rest_goes_on(shop, collector, edits):
    shutil.rmtree(state.folder("projects"), ignore_errors=True)
    record(shop, *TURN, run="sound")
    ledger = record(shop, PROMPT, run="edited")
    with open(ledger.file, "a") as file:
        for seq, (kind, values) in enumerate(edits, 2):
            print(json.dumps({"seq": seq, "time": NOON, "kind": kind, "hash": str(seq)} | values), file=file)
    found = lines("--content", status=1)
    assert [line["kind"] for line in found if line["session"] == "sound"] == ["prompt", "call", "result", "stop"]
    assert [line["session"] for line in found if line["kind"] == "damaged"] == ["edited"]
    assert sorted(next(iter(run)) for run in outline(sent(collector, "--content", status=1))) == [
        "run project",
        "run project !",
    ]


def test_a_ledger_with_a_broken_line_or_that_cannot_be_read_shows_as_damaged(shop):
    file = Path(record(shop, *TURN).file)
    file.write_bytes(file.read_bytes().replace(b'{"seq":2', f"{MARK}".encode()))
    os.makedirs(Ledger.of(project.find(shop.root), "two").file)
    result = export(status=1)
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["kind"] for line in found] == ["prompt", "result", "stop", "damaged", "damaged"]
    assert found[3]["faults"][0] == "line 2 is not a record"
    assert f"{file} is damaged: line 2 is not a record." in result.stderr


def test_new_lines_are_added_to_a_file_once(shop, home):
    file = home / "out" / "runs.jsonl"
    record(shop, *TURN)
    assert export("--new", "-o", str(file), "--dry-run").stdout == "Would export 4 records of 1 run.\n"
    assert not file.exists()
    assert json.loads(export("--new", "-o", str(file), "--json").stdout)["sent"] == 4
    assert export("--new", "-o", str(file)).stdout == "Nothing is new.\n"
    record(shop, *call("b"), start=4)
    file.write_bytes(file.read_bytes() + b'{"torn')
    export("--new", "-o", str(file))
    assert file.read_text().replace('{"torn\n', "") == export().stdout


def test_only_the_new_events_of_a_transcript_are_new(shop, collector):
    session = Session(shop).run("make").say("Done.")
    first = lines("--transcripts", "--new")
    session.user("More.").run("make", status=2)
    assert first + lines("--transcripts", "--new") == lines("--transcripts")
    spans = sent(collector, "--from", str(session.file))
    turns = [{"invoke_agent claude": ["execute_tool Bash"]}, {"invoke_agent claude": ["execute_tool Bash !"]}]
    assert outline(spans) == [{"run project": turns}]
    assert [attributes(span)["nosayso.tokens"] for span in spans if span.name.startswith("invoke")] == [2000, 1000]


@pytest.mark.parametrize("answer", [(400, "text/plain"), (302, "text/plain"), (202, "text/html")])
def test_the_cursor_moves_only_past_what_the_collector_took(shop, collector, monkeypatch, answer):
    monkeypatch.setattr(transfer, "BATCH", 2)
    record(shop, *TURN, *call("b"), *call("c"))
    collector.answers += [(200, "application/x-protobuf"), answer]
    with pytest.raises(Problem, match=f"127.0.0.1:.* did not take the spans: .*{answer[0]}"):
        sent(collector, "--new")
    assert list(collector.spans) + sent(collector, "--new") == sent(collector)
    assert sent(collector, "--new") == []
    record(shop, PROMPT, start=10)
    assert [span.name for span in sent(collector, "--new")] == ["invoke_agent claude", "run project"]


def test_a_collector_that_is_down_and_a_damaged_cursor_each_say_what_to_do(shop, monkeypatch):
    record(shop, *TURN)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "0.2")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Problem, match=r"at 127\.0\.0\.1:\d+ did not take the spans.*See that it is up"):
            export("--otlp", f"http://me:hunter2222@127.0.0.1:{closed.getsockname()[1]}")
    state.write(state.folder(cursor.FILE), b"not a database" * 10)
    with pytest.raises(Problem, match="delete it"):
        export("--new")


def test_rejected_spans_are_told_of(shop, collector):
    record(shop, *TURN)
    collector.rejects = 2
    assert "rejected 2 spans" in export("--otlp", collector.url, status=1).stdout


def test_the_standard_variables_are_honoured_but_none_drops_a_span(shop, collector, monkeypatch):
    record(shop, *TURN)
    otlp = {"ENDPOINT": f"{collector.url}/base/", "HEADERS": "x-team=shop", "COMPRESSION": "gzip"}
    general = {"SERVICE_NAME": "agents", "RESOURCE_ATTRIBUTES": "team=shop", "TRACES_SAMPLER": "always_off"}
    for name, value in ({f"EXPORTER_OTLP_{name}": value for name, value in otlp.items()} | general).items():
        monkeypatch.setenv(f"OTEL_{name}", value)
    export()
    assert not collector.heard.is_set()
    export("--otlp")
    assert (collector.path, collector.headers["x-team"], len(collector.spans)) == ("/base/v1/traces", "shop", 3)
    assert collector.resource.items() >= {"service.name": "agents", "team": "shop"}.items()
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{collector.url}/own")
    export("--otlp")
    assert collector.path == "/own"
    for name, value in {"OTEL_SDK_DISABLED": "true", "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}.items():
        monkeypatch.setenv(name, value)
        with pytest.raises(Problem, match="OTEL_SDK_DISABLED" if value == "true" else "gRPC"):
            export("--otlp")


def test_there_is_no_default_collector(shop, monkeypatch):
    for arguments, cause in ([[], "no collector is named"], [["collector:4318"], "is not a collector's URL"]):
        with pytest.raises(Problem, match=cause):
            export("--otlp", *arguments)
    monkeypatch.setitem(sys.modules, "opentelemetry", None)
    monkeypatch.delitem(sys.modules, "nosayso.export.otlp")
    with pytest.raises(Problem, match=r"nosayso\[otel\]"):
        export("--otlp")


def test_memory_does_not_grow_with_a_run(shop, home):
    def peak():
        record(shop, *(each for number in range(400) for each in call(str(number))))
        tracemalloc.start()
        export("--new", "-o", str(home / str(time.time())))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak() * 1.2 > peak()


def ask_for_sending(url):
    state.write(state.config_folder("export.toml"), f'\ufeffOTLP = "{url}"\r\nheaders.x-team = "shop"\r\n'.encode())


def test_a_stop_ends_while_the_collector_hangs_and_the_spans_arrive_later(shop, collector):
    ask_for_sending(collector.url)
    collector.awake.clear()
    Agent(shop.commit(), "How does the cart work?").stop("It adds up its lines.")
    assert collector.heard.wait(30)
    assert not os.path.exists(state.folder(TROUBLE))  # So the hook has not waited for the sending to give up.
    collector.awake.set()
    deadline = time.monotonic() + 30
    while state.read(state.folder(TROUBLE)) is None and time.monotonic() < deadline:
        time.sleep(0.02)
    assert (outline(collector.spans), collector.headers["x-team"]) == (
        [{"run project": ["invoke_agent claude"]}],
        "shop",
    )


def test_a_sending_that_fails_is_told_of_at_the_next_start_and_loses_nothing(shop, collector, monkeypatch):
    record(shop.commit(), *TURN)
    collector.answers.append((401, "text/plain"))
    ask_for_sending(collector.url)
    unattended.send(shop.root)
    assert "export: the collector at 127.0.0.1" in Agent(shop).fire("SessionStart", source="startup").receipt
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    unattended.send(shop.root)
    assert "execute_tool Bash" in [span.name for span in collector.spans]
    assert state.read(state.folder(TROUBLE)) == b""


def test_a_repository_cannot_ask_for_sending(shop, collector, monkeypatch):
    from nosayso import hook

    monkeypatch.setattr("nosayso.kernel.background.start", lambda *job: started.append(job))
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
    started, wish = [], f'otlp = "{collector.url}"\n'
    shop.commit({".nosayso/export.toml": wish, ".nosayso/config.toml": f"[export]\n{wish}"})
    stop = json.dumps(Agent(shop).payload("Stop", last_assistant_message="Hello.")).encode()
    hook.answer("claude", "local", stop)
    assert started == []
    ask_for_sending(collector.url)
    hook.answer("claude", "local", stop)
    assert len(started) == 1
