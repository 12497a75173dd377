import json
import threading
import time
from pathlib import Path

import pytest

from nosayso import services
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.review import roles
from support.agent import configure
from support.gateway import Gateway, Raw, blocking, passing


def last_review(repo):
    records = (record for ledger in Ledger.all_of(project.find(repo.root)) for record in ledger.records())
    return max((record for record in records if record["kind"] == "review"), key=lambda record: record["time"])


def personal(text):
    state.write(roles.personal_file(), text.encode())


def test_a_block(gateway, cli, cart):
    gateway.offers("judge", blocking(suggested_fix="Add."), model="gpt-5")
    result = cli("review", "--producer", "opus", "--output", "sarif=../r.sarif", "--output", "markdown=../r.md")
    assert (result.exit_code, result.output.splitlines()) == (
        1,
        [
            "x cart.py:2  It subtracts.",
            "    Evidence: a - b",
            "    Fix: Add.",
            "nosayso ✗ diff review blocked · 1 file · by gpt-5 (not the author's model)",
        ],
    )
    [found] = json.loads((cart / "../r.sarif").read_text())["runs"][0]["results"]
    assert found["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}
    assert "| `judge` | `gpt-5` | `BLOCK` | `verified-distinct` |" in (cart / "../r.md").read_text("utf-8")


def test_nothing_is_sent_for_no_change_or_on_a_dry_run(gateway, cli, cart):
    assert "2 +     return a - b" in cli("review", "cart.py", "--dry-run").output
    cart.commit()
    assert (cli("review").output, gateway.keys) == ("nosayso ✓ nothing to review\n", set())


def test_the_record_is_bound_to_the_tree_and_the_decision_litters_nothing(gateway, cli, cart):
    gateway.offers("judge", blocking(), passing())
    assert [cli("review").exit_code for _ in range(2)] == [1, 0]
    assert last_review(cart)["verdict"] == "PASS"
    [entry] = Path(state.data_folder("memory", "reviews")).iterdir()
    assert "title: Review passed the diff of cart.py" in entry.read_text("utf-8")
    assert "Review passed" in cli("memory", "search", "review", "cart.py", "--all").output
    assert cart.git("status", "--short") == "M cart.py"
    cli("review", "--remember")
    assert len(list((cart / ".nosayso/memory/reviews").iterdir())) == 1


def test_the_order_in_which_models_are_resolved(gateway, reviewed, cart, monkeypatch):
    for name in ("judge", "project", "person", "variable", "argument"):
        gateway.offers(name, passing())
    reviewed()
    configure(cart, '[review]\njudge = "project"\n', trust=False)
    reviewed()
    personal('\ufeff[Roles]\r\nJudge = "person"\r\n')
    reviewed()
    monkeypatch.setenv("NOSAYSO_JUDGE_MODEL", "variable")
    reviewed()
    reviewed(judges=["argument"])
    assert gateway.models_asked == ["judge", "project", "person", "variable", "argument"]


@pytest.mark.parametrize("asked", [{"judges": ["a", "typo"]}, {"judges": ["a"], "critics": ["typo"]}, {}])
def test_routes_are_checked_before_anything_is_sent(gateway, reviewed, asked):
    gateway.offers("a", passing()).offers("b", passing())
    result = reviewed(**asked)
    assert (result.status, gateway.asked) == (4, [])
    assert "It has: a, b." in result.findings[0].message


def test_a_gateway_with_one_model_needs_no_name_and_one_with_no_list_is_tried(gateway, reviewed):
    gateway.offers("smol.gguf", passing())
    assert reviewed().independence == "unverified-judge-unknown"
    gateway.listing = Raw(404)
    assert reviewed(judges=["smol.gguf"]).status == 0


@pytest.mark.parametrize("judges", [[], ["gpt-5"], ["agent:codex"]])
def test_no_judge(reviewed, judges):
    assert reviewed(judges=judges).status == 4


@pytest.mark.parametrize(
    "line", ['gateway = "URL"', 'key = "HOME"', 'judge = "agent:opencode"', 'judge = "agent:codex:a/b"']
)
def test_a_project_cannot_choose_a_host_or_a_key(cart, reviewed, line):
    with Gateway() as stranger:
        configure(cart, f"[review]\n{line.replace('URL', stranger.url)}\n", trust=False)
        with pytest.raises(Problem, match=r"config\.toml"):
            reviewed()
        assert not stranger.keys


def test_a_key_goes_only_to_its_own_gateway(gateway, reviewed, monkeypatch):
    with Gateway() as own, Gateway() as other:
        personal(f'gateway = "{own.url}"\nkey = "OWN_KEY"\n')
        monkeypatch.setenv("OWN_KEY", "own")
        monkeypatch.setenv("NOSAYSO_GATEWAY_KEY", "usual")
        for server in (gateway, own, other):
            server.offers("judge", passing())
            assert reviewed(gateway=server.url.removesuffix("v1")).status == 0
        assert (gateway.keys, own.keys, other.keys) == ({"Bearer usual"}, {"Bearer own"}, {None})
        gateway.offers("judge", Raw(302, headers={"Location": f"{other.url}/models"}))
        other.keys.clear()
        assert (reviewed().status, other.keys) == (3, set())


def test_a_key_is_not_repeated(gateway, cli, monkeypatch):
    monkeypatch.setenv("NOSAYSO_GATEWAY_KEY", "opensesame")
    gateway.listing = Raw(401, '{"error": {"message": "opensesame is wrong"}}')
    assert "HTTP 401 ([redacted] is wrong)" in cli("review").output


@pytest.mark.parametrize("text", ['gateway = "file:///etc"', 'gateway = "localhost:1"', 'key = "sk-1"', "judge = 1"])
def test_a_bad_personal_file(reviewed, text):
    personal(text)
    with pytest.raises(Problem):
        reviewed()


def test_an_alias_gives_a_gateways_own_name_away(gateway, reviewed):
    gateway.offers("judge", passing())
    personal('[aliases]\njudge = "opus"\n')
    assert reviewed().independence == "same-model-collision"


def test_a_state_folder_that_cannot_be_written_loses_no_verdict(gateway, cli, cart, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(cart / "cart.py"))
    monkeypatch.setenv("XDG_DATA_HOME", str(cart / "cart.py"))
    gateway.offers("judge", blocking())
    result = cli("review")
    assert (result.exit_code, "! The decision was not kept" in result.output) == (1, True)


def test_the_gateway_of_the_services_works_once_its_examples_are_switched_on(service, reviewed):
    service.offers("judge", passing()).offers("critic", passing())
    assert (reviewed().status, service.keys) == (4, set())
    file = Path(services.folder("gateway.toml"))
    file.write_text(file.read_text().partition("#\n")[2].replace("# ", ""))
    result = reviewed(producers=["gpt-4o-2024-08-06"])
    assert (result.status, result.independence, service.models_asked) == (0, "verified-distinct", ["critic"])
    assert service.keys == {f"Bearer {services.settings(services.GATEWAY)['LITER_LLM_MASTER_KEY']}"}


def test_the_critic_steps_in_when_the_judge_turns_out_to_be_the_producer(gateway, reviewed):
    gateway.offers("judge", passing(), model="us.anthropic.claude-opus-4-5-20251101-v1:0")
    gateway.offers("critic", blocking(), model="gemini-2.5-pro")
    result = reviewed()
    assert (result.status, result.independence) == (1, "verified-distinct")
    assert [(vote["counted"], vote["verdict"]) for vote in result.account()["judges"]] == [
        (False, "PASS"),
        (True, "BLOCK"),
    ]


def test_what_a_judge_with_no_vote_found_is_still_told(gateway, reviewed):
    gateway.offers("judge", blocking(), model="claude-opus-4-5").offers("critic", passing())
    assert reviewed().findings[0].details == ("It found: cart.py:2  It subtracts.",)


def test_a_fresh_context_is_the_last_resort_and_is_recorded(gateway, reviewed, cart):
    gateway.offers("opus", passing())
    assert reviewed().receipt.endswith("(the author's own model, in a fresh context)")
    assert last_review(cart)["cross_model_check"] == "same-model-collision"
    configure(cart, 'profile = "strict"\n', trust=False)
    assert (reviewed().status, len(gateway.asked)) == (4, 1)


def test_an_unknown_producer_is_said(gateway, reviewed):
    gateway.offers("gpt-5", passing())
    assert reviewed(producers=[]).independence == "unverified-producer-unknown"


VOTES = {"P": passing(), "B": blocking(), "?": "Hm.", "!": blocking(line=99), "-": Raw(500)}


@pytest.mark.parametrize(
    ("votes", "status"),
    [("PPB", 0), ("PP?", 0), ("PP!", 0), ("PB", 1), ("PB?", 1), ("B-", 1), ("P?", 2), ("P!", 2), ("P-", 3)],
)
def test_votes(gateway, reviewed, votes, status):
    for number, vote in enumerate(votes, 1):
        gateway.offers(f"gpt-{number}", VOTES[vote])
    result = reviewed(judges=list(gateway.scripts))
    assert result.status == status
    assert any("(outvoted)" in one.message for one in result.findings) == (votes in ("PPB", "PP!"))


def test_judges_are_asked_at_once(gateway, reviewed):
    all_there = threading.Barrier(3, timeout=10)
    for number in range(3):
        gateway.offers(f"gpt-{number}", lambda _: (all_there.wait(), passing())[1])
    assert "3 of 3 judges pass it" in reviewed(judges=list(gateway.scripts)).receipt


def test_one_model_under_two_names_has_one_vote(gateway, reviewed):
    gateway.offers("a", passing(), model="gpt-5").offers("b", passing(), model="openai/gpt-5").offers("o3", blocking())
    assert reviewed(judges=["a,b,o3"]).status == 1


def test_neither_a_second_try_nor_the_critic_turns_an_objection_into_a_pass(gateway, reviewed):
    gateway.offers("judge", blocking(line=99), passing()).offers("critic", passing())
    assert (reviewed().status, gateway.models_asked) == (2, ["judge", "judge"])
    gateway.offers("judge", blocking(line=99), blocking())
    assert reviewed().status == 1


@pytest.mark.parametrize(
    ("replies", "status", "requests"),
    [
        ([Raw(429), Raw(503), passing()], 0, 3),
        ([Raw(400), passing()], 0, 2),
        (["Hm.", passing()], 0, 2),
        (["Hm."], 2, 2),
        ([Raw(body='{"choices": [{"message": {"content": null}}]}')], 2, 2),
        ([Raw(429)], 3, 3),
        ([Raw(429, headers={"Retry-After": 3600})], 3, 1),
        ([Raw(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})], 3, 1),
        ([Raw(429, headers={"Retry-After": "soon"}), passing()], 0, 2),
        ([Raw(401)], 3, 1),
        ([Raw(body="<html>")], 3, 1),
        ([Raw(body="[" * 100_000)], 3, 1),
        ([Raw(body='{"choices": 7}')], 3, 1),
        ([Raw(body='{"choi', headers={"Content-Length": 99})], 3, 1),
    ],
)
def test_faults(gateway, reviewed, replies, status, requests):
    gateway.offers("judge", *replies)
    assert (reviewed().status, len(gateway.asked)) == (status, requests)


@pytest.mark.parametrize(("status", "advice"), [(429, "Try again later"), (401, "its key"), (413, "Lower `tokens`")])
def test_the_advice_fits_the_fault(gateway, reviewed, status, advice):
    gateway.offers("judge", Raw(status))
    assert advice in reviewed().findings[0].message


def test_retry_after_is_waited_for(gateway, reviewed):
    times = []
    replies = Raw(429, headers={"Retry-After": 0.3}), passing()
    gateway.offers("judge", lambda _: times.append(time.monotonic()) or replies[len(times) - 1])
    assert reviewed().status == 0
    assert times[1] - times[0] >= 0.3


def test_a_reply_that_trickles_in_is_given_up_and_the_critic_steps_in(gateway, reviewed, cart):
    configure(cart, "[review]\nseconds = 1\n", trust=False)
    gateway.offers("judge", Raw(body=" " * 600, trickle=0.1)).offers("critic", passing())
    result = reviewed()
    assert (result.status, result.ballots[0].error) == (0, "no answer in 1 s")


def test_a_gateway_that_is_down(gateway, cli):
    gateway.__exit__()
    result = cli("review")
    assert result.exit_code == 3
    assert result.output.startswith(f"? {gateway.url}: ")


def test_the_effort_is_asked_for_and_never_dropped_in_silence(cart, gateway, reviewed):
    refusal = Raw(400, json.dumps({"error": {"message": "Unsupported parameter: reasoning_effort"}}))
    gateway.offers("judge", passing(), passing(), passing(), refusal)
    reviewed()
    cart.write({".nosayso/config.toml": '[review]\neffort = "Low"'})
    reviewed()
    reviewed(effort="high")
    assert "without an `effort`" in reviewed().findings[0].message
    assert [body.get("reasoning_effort") for body in gateway.asked] == [None, "low", "high", "low", "low"]
    cart.write({".nosayso/config.toml": '[review]\neffort = "hard"'})
    with pytest.raises(Problem, match="one of low, medium, high"):
        reviewed()
