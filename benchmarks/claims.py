"""Prints the claims read from a fixed-random sample of real closing messages, for a reader to label.

python benchmarks/claims.py FOLDER [--skip N] [--size N]
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from nosayso.gate.claims import read


def closing_messages(transcript: Path) -> Iterator[str]:
    """The last thing that the agent said before each of the person's turns, in a Claude Code transcript."""
    said = ""
    for line in transcript.read_bytes().splitlines():
        try:
            entry = json.loads(line)
        except ValueError:  # A transcript that was copied while being written ends in half a line.
            continue
        if entry.get("type") not in ("user", "assistant") or entry.get("isSidechain") or entry.get("isMeta"):
            continue
        content = entry["message"]["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        kinds = {block["type"] for block in blocks}
        if kinds & {"tool_use", "tool_result"}:
            said = ""
        elif "text" in kinds and entry["type"] == "assistant":
            said = "\n".join(block["text"] for block in blocks if block["type"] == "text")
        elif "text" in kinds:
            yield said
            said = ""
    yield said


def shuffled_messages(folder: Path) -> list[str]:
    messages = sorted({message for file in folder.rglob("*.jsonl") for message in closing_messages(file) if message})
    random.Random(0).shuffle(messages)
    return messages


def in_context(text: str, message: str) -> str:
    before, found, after = " ".join(message.replace("**", "").split()).partition(text)
    return f"{before[-60:]}«{text}»{after[:40]}" if found else f"«{text}»"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of Claude Code transcripts")
    parser.add_argument("--skip", type=int, default=0, help="start here, past the samples already tuned on")
    parser.add_argument("--size", type=int, default=200)
    options = parser.parse_args()
    messages = shuffled_messages(options.folder)
    sample = messages[options.skip : options.skip + options.size]
    total = 0
    for number, message in enumerate(sample, options.skip):
        for claim in read(message).claims:
            print(f"{number} {claim.kind}: {in_context(claim.text, message)}")
            total += 1
    print(f"{total} claims in {len(sample)} of {len(messages)} closing messages")


if __name__ == "__main__":
    main()
