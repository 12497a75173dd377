"""How well memory finds the right lesson, and what recall adds to the installed hooks. POSIX only.

python dev.py python benchmarks/memory.py
"""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hooks import Bench

from nosayso.kernel import state
from nosayso.kernel.frontmatter import compose
from nosayso.memory import indexing
from nosayso.memory.embeddings import Model
from nosayso.memory.index import Index
from nosayso.memory.recall import MOST_ENTRIES, WITHHELD
from nosayso.memory.registry import BUNDLE, Source
from nosayso.memory.search import search

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2)}


def lines(name):
    text = (Path(__file__).parent / "lessons" / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if not line.startswith("#")]


LESSONS = [line.split(" | ") for line in lines("lessons.txt")]
UNRELATED = lines("unrelated.txt")
NUMBERS = range(len(LESSONS))


def write(folder, numbers, size=0):
    """Filler makes up the size: the lessons' own words at random, and made-up names such as any project has."""
    folder.mkdir(parents=True)
    for number in numbers:
        title, body, *_ = LESSONS[number]
        (folder / f"{number}.md").write_text(compose({"type": "Lesson", "title": title}, body), encoding="utf-8")
    draw = random.Random(1)
    words = [word for lesson in LESSONS for word in " ".join(lesson[:2]).split()]
    names = ["".join(draw.choice("bdfgklmnprstvz") + draw.choice("aeiou") for _ in range(3)) for _ in range(20_000)]
    zipf = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(names))))
    for number in range(len(numbers), size):
        title, body = (
            " ".join(draw.choices(words, k=k) + draw.choices(names, cum_weights=zipf, k=k // 2)) for k in (5, 14)
        )
        fields = f"type: Lesson\ntitle: {json.dumps(title)}\nsources: [{{resource: lib/{number}.py}}]"
        (folder / f"filler-{number}.md").write_text(f"---\n{fields}\n---\n{body}\n", encoding="utf-8")
    return folder


def indexed(folder):
    return indexing.current(Index(Source("lessons", "", str(folder))))


def share(outcomes):
    outcomes = list(outcomes)
    return f"{sum(outcomes) / len(outcomes):4.0%} of {len(outcomes)}"


def in_top_three(question, id, index, model):
    return id in [hit.id for hit in search(question, [index], without=["deprecated"], model=model)[:3]]


def ranking(folder, models, questions):
    index = indexed(write(folder / "all", NUMBERS))
    for (half, chosen), (method, model) in itertools.product(HALVES.items(), models.items()):
        found = (share(in_top_three(LESSONS[n][at], str(n), index, model) for n in NUMBERS[chosen]) for at in (2, 3))
        print("top three, {:8} {:10}: symptoms in other words {}; prompts {}".format(half, method, *found))
    if questions:
        asked = [line.split(" | ") for line in questions.read_text(encoding="utf-8").splitlines()]
        for method, model in models.items():
            found = (in_top_three(question, id, indexed(bundle), model) for bundle, id, question in asked)
            print(f"top three, your questions, {method}: {share(found)}")


def recalled(prompt, index):
    return [hit.id for hit in search(prompt, [index], without=WITHHELD) if hit.is_clear][:MOST_ENTRIES]


def silence(folder, prompts):
    fives = [indexed(write(folder / f"five-{at}", NUMBERS[at : at + 5])) for at in NUMBERS[::5]]
    bundles = {
        size: [indexed(write(folder / str(size), NUMBERS, size))] * len(fives) for size in (len(LESSONS), 10_000)
    }
    for (half, chosen), (size, indexes) in itertools.product(HALVES.items(), ({5: fives} | bundles).items()):
        related = share(str(n) in recalled(LESSONS[n][3], indexes[n // 5]) for n in NUMBERS[chosen])
        quiet = [
            share(not recalled(prompt, index) for prompt, index in zip(some[chosen], itertools.cycle(indexes)))
            for some in filter(None, (UNRELATED, prompts))
        ]
        print(f"recall, {half:8} {size:6,} entries: related told {related}; unrelated silent {' and '.join(quiet)}")


def timed(bench, event, **fields):
    for told in Path(bench.stage.env["NOSAYSO_STATE"]).glob("projects/*/runs/*/recalled"):
        told.unlink()
    job, before, began = bench.hook(event, **fields), os.times(), time.perf_counter()
    bench.run(*job)
    return time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])


def speed(folder, size, runs):
    """The same hooks in a project with no memory, one with a personal bundle, and one that has it committed."""
    benches = []
    for name in ("without", "personal", "committed"):
        (folder / name).mkdir(parents=True)
        benches.append(Bench(folder / name, 10, runs))
    stage = benches[1].stage
    where = [sys.executable, "-c", "from nosayso.kernel import state; print(state.data_folder('memory'), end='')"]
    bundle = Path(subprocess.check_output(where, env=stage.env, text=True))
    assert bundle.is_relative_to(folder)
    for bench, place in zip(benches[1:], (bundle, benches[2].stage.root / BUNDLE), strict=True):
        write(place, NUMBERS, size)
        began = time.perf_counter()
        bench.run([sys.executable, "-m", "nosayso", "memory", "search", "--no-embeddings", "x"], b"")
        print(f"{size:,} entries: indexed in {time.perf_counter() - began:.1f} s")
        git = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", "-c", "gc.auto=0"]
        bench.run([*git, "add", "--all"], b"")
        bench.run([*git, "commit", "--quiet", "--allow-empty", "--message=Remember"], b"")
        replies = (bench.run(*bench.hook("UserPromptSubmit", prompt=lesson[3])) for lesson in LESSONS[:10])
        assert any(b"from memory" in reply for reply in replies)
    prompts = {"related": [lesson[3] for lesson in LESSONS], "unrelated": UNRELATED, "long": [" ".join(UNRELATED)]}
    cases = {f"{name} prompt": [("UserPromptSubmit", {"prompt": p}) for p in some] for name, some in prompts.items()}
    cases["read"] = [("PreToolUse", {"tool_name": "Read", "tool_input": {"file_path": "src/0/0.py"}})]
    for name, events in cases.items():
        chosen = itertools.islice(itertools.cycle(events), runs)
        rounds = [[timed(bench, event, **fields) for bench in benches] for event, fields in chosen]
        for at, place in enumerate(("personal", "committed"), 1):
            wall = 1000 * statistics.median(times[at][0] - times[0][0] for times in rounds)
            processor = 1000 * statistics.mean(times[at][1] - times[0][1] for times in rounds)
            print(f"  {name:16} {place:9} {wall:+.1f} ms at the median, {processor:+.1f} ms of processor on average")
    shutil.rmtree(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("quality", "speed"))
    parser.add_argument("--embeddings", action="store_true", help="also with the model, which is downloaded once")
    parser.add_argument("--questions", type=Path, help="more questions, as lines of: bundle | id | question")
    parser.add_argument("--prompts", type=Path, help="more unrelated prompts, as a JSON list")
    parser.add_argument("--entries", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--runs", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        state.pinned = os.path.join(scratch, "state")
        if options.only != "speed":
            models = {"full text": None} | ({"embeddings": Model(download=True)} if options.embeddings else {})
            ranking(Path(scratch), models, options.questions)
            silence(Path(scratch), json.loads(options.prompts.read_bytes()) if options.prompts else [])
        for size in options.entries if options.only != "quality" else ():
            speed(Path(scratch, f"speed-{size}"), size, options.runs)
