import os
import time
from pathlib import Path

import pytest

from nosayso.kernel import state
from nosayso.memory import embeddings, indexing, relevance
from nosayso.memory.bundle import Bundle
from nosayso.memory.index import Index
from nosayso.memory.registry import Source
from nosayso.memory.terms import terms
from support.lessons import MEMORY, found, lesson, memory, refusal, remember
from support.repo import Repo

MODELS = os.environ.get("HF_HOME") or str(Path.home() / ".cache/huggingface")
LESSONS = {
    "retries": lesson("Retrying a charge bills twice", "Send an idempotency key."),
    "names": lesson("Call loadUserProfile before get_cart_total"),
    "accents": lesson("Die Größe des Menüs", "Résumé upload"),
    "chinese": lesson("数据库迁移必须先备份"),
    "japanese": lesson("デプロイの前にキャッシュを消す"),
    "slow": lesson("The report is slow", "It once mentioned a charge."),
}


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("retried charges", "retries"),
        ("charge", "retries"),
        ("user profile", "names"),
        ("getCartTotal", "names"),
        ("RESUME", "accents"),
        ("grösse", "accents"),
        ("怎么迁移数据库", "chinese"),
        ("キャッシュが古い", "japanese"),
        ("sluggish", "slow"),
        ("a bottleneck", "slow"),
        ('" OR charge* NEAR(a) -- ^', "retries"),
    ],
)
def test_words_are_found_in_their_other_forms(repo, query, id):
    assert found(remember(repo, **LESSONS), query)[0] == id


def test_a_query_with_no_subject_finds_nothing(repo):
    assert terms("What is it, and how?") == found(remember(repo, **LESSONS), "the") == found(repo, "") == []


@pytest.mark.parametrize("is_state_writable", [True, False])
def test_any_bundle_is_searched_without_a_write_in_it(tmp_path, monkeypatch, is_state_writable):
    folder = remember(Repo(tmp_path), "kb/deep", **LESSONS)
    if not is_state_writable:
        monkeypatch.setenv("NOSAYSO_STATE", str(folder.write({"file": ""}) / "file/state"))
    before = sorted(tmp_path.rglob("*"))
    assert found(folder, "charge", "--bundle", "kb", "--limit", 1) == ["deep/retries"]
    assert sorted(tmp_path.rglob("*")) == before


def test_a_repository_stands_for_its_bundle(repo):
    assert found(remember(repo, f"other/{MEMORY}", **LESSONS), "idempotency", "--bundle", "other")[0] == "retries"


def test_the_index_follows_the_files(repo):
    assert found(remember(repo, a=lesson("Quokka"), b=lesson("Wombat")), "quokka") == ["a"]
    remember(repo, a=lesson("Numbat!"), c=lesson("Quokka"))
    (repo / MEMORY / "b.md").unlink()
    assert (found(repo, "quokka"), found(repo, "numbat"), found(repo, "wombat")) == (["c"], ["a"], [])
    index = Index(Source("", "", str(repo / MEMORY)))
    assert dict(index.rows("SELECT * FROM counts WHERE entries")) == {"quokka": 1, "numbat": 1}
    index.close()
    Path(index.file).write_bytes(b"damaged" * 1000)
    assert found(repo, "quokka") == ["c"]


def test_an_update_that_is_cut_short_goes_on_from_there(repo, monkeypatch):
    remember(repo, **{f"e{n}": lesson(f"Quokka {n}") for n in range(5)})
    load, loaded = Bundle.load, []

    def failing(bundle, name):
        loaded.append(name)
        return load(bundle, name) if len(loaded) != 4 else 1 / 0

    monkeypatch.setattr(indexing, "BATCH", 2)
    monkeypatch.setattr(Bundle, "load", failing)
    with pytest.raises(ZeroDivisionError):
        found(repo, "quokka")
    assert len(found(repo, "quokka")) == 5
    assert loaded[4:] == ["e2.md", "e3.md", "e4.md"]


def test_an_index_that_nobody_uses_is_dropped(repo):
    old = Path(state.folder("memory", "indexes", "old.sqlite"))
    state.write(str(old), b"")
    os.utime(old, (0, time.time() - 40 * 86_400))
    found(remember(repo, **LESSONS), "charge")
    assert not old.exists()


def test_common_words_still_find_the_entry_that_has_them_all(repo, monkeypatch):
    monkeypatch.setattr(relevance, "MOST_POSTINGS", 5)
    remember(repo, **{f"{word}{n}": lesson(f"{word} {n}") for word in ("quokka", "wombat") for n in range(40)})
    assert found(remember(repo, z=lesson("Quokka wombat")), "quokka wombat", "--limit", 1) == ["z"]


def test_equals_in_relevance_go_by_trust_then_freshness_then_tier(repo):
    def entry(name, day="2026-01-01", **fields):
        return {name: lesson(f"Quokka {name}", generated={"by": "a/1", "at": day}, **fields)}

    confirmed = {"verified": {"by": "process:ci"}}
    remember(
        repo, **entry("d"), **entry("b", "2020-01-01", **confirmed), **entry("f", stale_after="2001-01-01", **confirmed)
    )
    remember(repo, state.data_folder("memory"), **entry("c", "2026-02-01"), **entry("a"), e=lesson("Quokka wombat"))
    assert found(repo, "quokka wombat") == ["e", "b", "c", "d", "a", "f"]


def test_each_tier_keeps_a_place_and_a_copy_takes_none(repo):
    remember(repo, state.data_folder("memory"), **{f"p{n}": lesson(f"Quokka wombat numbat {n}") for n in range(4)})
    remember(repo, own=lesson("Wombat numbat"), **{f"other{n}": lesson(f"Other {n}") for n in range(60)})
    assert found(repo, "quokka wombat numbat", "--limit", 3) == ["p0", "p1", "own"]
    urn = Bundle(repo / MEMORY).read("own").urn
    remember(repo, state.data_folder("memory"), copy=lesson("Numbat and wombat", sources=[{"resource": urn}]))
    assert "copy" not in found(repo, "wombat numbat")


def test_embeddings_find_what_shares_no_word(repo):
    pytest.importorskip("onnxruntime")
    snapshots = Path(MODELS).glob(f"hub/models--{embeddings.MODEL.replace('/', '--')}/snapshots/*/onnx/model.onnx")
    if not (weights := next(snapshots, None)):
        pytest.skip("the model has not been downloaded")
    remember(repo, pets=lesson("Kittens may not enter the office"), **LESSONS)
    assert found(repo, "are cats welcome", "--no-embeddings") == []
    assert found(repo, "are cats welcome", "--model", weights.parent.parent)[0] == "pets"
    assert found(repo, "idempotency", "--model", weights.parent.parent)[0] == "retries"


def test_a_model_that_is_not_there_is_named_only_when_asked_for(repo):
    pytest.importorskip("onnxruntime")
    remember(repo, **LESSONS)
    assert "tokenizer.json is missing" in refusal(repo, "search", "charge", "--embeddings", "--model", repo.root)
    assert "retries" in memory(repo, "search", "charge", "--model", repo.root).stdout


def test_the_list_has_every_entry_but_the_deprecated(repo):
    assert "nosayso memory add" in repo.nosayso("memory", "list").stdout
    for text in ("Use pnpm here.", "Pin the clock in tests."):
        assert repo.nosayso("memory", "add", text).returncode == 0
    assert repo.nosayso("memory", "deprecate", "pnpm", "--reason", "gone").returncode == 0
    kept, every = (repo.nosayso("memory", "list", *flags).stdout for flags in ((), ("--all",)))
    assert ("Pin the clock" in kept, "pnpm" in kept, "pnpm" in every) == (True, False, True)
