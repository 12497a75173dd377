"""Prints the claims read from a fixed-random sample of real closing messages, for a reader to label.

python benchmarks/claims.py FOLDER [--skip N] [--size N]
"""

import argparse
import random
from pathlib import Path

from nosayso.gate.claims import read
from nosayso.learn import history


def shuffled_messages(folder: Path) -> list[str]:
    events = (event for past in history.sessions(paths=[str(folder)]) for event in past.events())
    messages = sorted({event.text for event in events if event.kind == "stop" and event.text and not event.actor})
    random.Random(0).shuffle(messages)
    return messages


def in_context(text: str, message: str) -> str:
    before, found, after = " ".join(message.replace("**", "").split()).partition(text)
    return f"{before[-60:]}«{text}»{after[:40]}" if found else f"«{text}»"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of transcripts")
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
