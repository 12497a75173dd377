"""Nearness in meaning, by a small model that runs on this machine. It needs the `embeddings` extra. No hook uses it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from heapq import nlargest
from importlib.util import find_spec
from typing import Any

from nosayso.kernel.errors import Problem
from nosayso.memory.index import Index

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model.onnx")
MOST_TOKENS, BATCH = 256, 32
COSINE, NEAR = 50, 0.2
"""The full-text score that the whole range of nearness is worth, and the cosine below which texts are strangers."""
_PACKAGES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


class Model:
    """`name` is a folder that has `FILES`, or such a repository on Hugging Face."""

    def __init__(self, name: str = MODEL, download: bool = False) -> None:
        if not all(map(find_spec, _PACKAGES)):
            raise Problem("searching by meaning needs an extra. Install `nosayso[embeddings]`.")
        vocabulary, weights = (_file(name, file, download) for file in FILES)
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Padding, Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.truncation, tokenizer.padding = Truncation(MOST_TOKENS), Padding()
        self.name, self._tokenizer = name, tokenizer.compile()
        self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])

    def embed(self, texts: Sequence[str]) -> Any:
        """A vector of length 1 for each text: the mean of its tokens'."""
        import numpy

        encoded = self._tokenizer.encode_batch([text.encode(errors="replace").decode() for text in texts])
        ids, mask = (
            numpy.array([getattr(one, field) for one in encoded], "int64") for field in ("ids", "attention_mask")
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        tokens = self._session.run(None, {given.name: inputs[given.name] for given in self._session.get_inputs()})[0]
        sums = (tokens * mask[..., None]).sum(axis=1)
        return (sums / numpy.linalg.norm(sums, axis=1, keepdims=True)).astype("float32")

    def lacking(self, index: Index) -> list[int]:
        query = "SELECT id FROM entries WHERE card NOT NULL EXCEPT SELECT entry FROM vectors WHERE model = ?"
        return [id for (id,) in index.rows(query, self.name)]

    def blend(self, scores: dict[int, float], text: str, index: Index, limit: int) -> dict[int, float]:
        """Adds nearness to the full-text scores, and the nearest entries to the candidates."""
        near = self.nearness(text, index)
        ids = {*scores, *(id for id in nlargest(limit, near, key=near.__getitem__) if near[id] >= NEAR)}
        return {id: scores.get(id, 0) + COSINE * max(near.get(id, 0), 0) for id in ids}

    def nearness(self, text: str, index: Index) -> dict[int, float]:
        """The cosine to each entry. Those that have no vector yet get theirs."""
        import numpy

        lacking = self.lacking(index)
        for at in range(0, len(lacking), BATCH):
            cards = index.cards(lacking[at : at + BATCH])
            vectors = self.embed([f"{card.title}. {card.gist}" for card in cards.values()])
            with index.connection:
                rows = [(id, self.name, vector.tobytes()) for id, vector in zip(cards, vectors, strict=True)]
                index.connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        asked = self.embed([text])[0]
        kept = dict(index.rows("SELECT entry, vector FROM vectors WHERE model = ?", self.name))
        cosines = numpy.frombuffer(b"".join(kept.values()), "float32").reshape(len(kept), len(asked)) @ asked
        return dict(zip(kept, cosines.tolist(), strict=True))


def _file(model: str, name: str, download: bool) -> str:
    if os.path.isdir(model):
        if not os.path.isfile(file := os.path.join(model, name)):
            raise Problem(f"{file} is missing. A model's folder has {' and '.join(FILES)}.")
        return file
    from huggingface_hub.constants import HF_HUB_CACHE

    # The hub's client takes longer to import than a search by words takes.
    if not (download or os.path.isdir(os.path.join(HF_HUB_CACHE, f"models--{model.replace('/', '--')}"))):
        raise Problem(f"the model {model} is not on this machine. `--embeddings` fetches it.")
    from huggingface_hub import hf_hub_download

    try:
        try:
            return hf_hub_download(model, name, local_files_only=True)
        except FileNotFoundError:
            if not download:
                raise
            return hf_hub_download(model, name)
    except Exception as error:  # Those of the hub, and of whichever HTTP client it uses.
        cause = str(error).strip().partition("\n")[0]
        raise Problem(f"cannot get the model {model} ({cause}). Name a folder that has it with --model.") from error
