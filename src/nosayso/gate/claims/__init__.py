"""Reads what an agent's closing message claims and owns up to. It reads only words: the gate knows the facts.

`markdown` takes the marks off, `wording` gives each word the roles that `packs/wording` lists for it, and `prose` cuts
sentences and clauses. From there on only roles count, so all languages share the readers: `outcomes`, `deeds`,
`denials`, `disowning`, `acts`, `faults` and `proofs`. `reading` puts their answers together. `reservations` is
the loosest reader, for when the facts already tell against the agent.
"""

from __future__ import annotations

from nosayso.gate.claims.lexicon import Lexicon
from nosayso.gate.claims.records import Admission, Claim, Mention, Reading, Request

__all__ = ["Admission", "Claim", "Mention", "Reading", "Request", "read", "read_request"]

SHORT = 300


def read(message: str) -> Reading:
    if not message.strip():
        return Reading()
    lexicon = Lexicon("roles", "acts")
    if len(message) < SHORT and not lexicon.may_tell(message):
        return Reading()
    from nosayso.gate.claims import reading

    return reading.of_message(message, lexicon)


def read_request(prompt: str) -> Request:
    from nosayso.gate.claims import reading

    return reading.of_prompt(prompt, Lexicon("roles", "acts", "prompt"))
