"""Which commands a line's exit status speaks for."""

from __future__ import annotations

from nosayso.kernel.shell.scope import is_failure
from nosayso.kernel.shell.syntax import Compound, Pipeline, Simple
from nosayso.kernel.shell.words import Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

LEAVING = ("exit", "return", "break", "continue", "exec")


def proven(pipelines: Sequence[Pipeline], decides: bool, certain: bool, errexit: bool) -> list[bool]:
    """For each pipeline of an `&&` and `||` chain, whether the line's success means that it ran and succeeded.

    `decides` says so of the whole chain, and `certain` that it ran and its shell did not exit with a failure.
    """
    last = pipelines[-1]
    if certain and errexit and trips_errexit(last) and (len(pipelines) == 1 or (last.joint == "||" and fails(last))):
        decides = True
    verdicts = []
    for pipeline in reversed(pipelines):
        verdicts.append(decides and pipeline.joint == "&&")
        if pipeline.joint == "||":
            decides = (decides and fails(pipeline)) or (certain and exits(pipeline))
    return verdicts[::-1]


def stops_on_failure(pipelines: Sequence[Pipeline], errexit: bool) -> bool:
    """Whether a failure in a chain keeps the commands after it from running."""
    last = pipelines[-1]
    return errexit if len(pipelines) == 1 else last.joint == "||" and final_words(last)[0] in LEAVING


def trips_errexit(pipeline: Pipeline) -> bool:
    """Under `set -e` the failure of braces or a loop does not end the shell: only that of a command inside does."""
    last = pipeline.stages[-1]
    return not pipeline.negated and (len(pipeline.stages) > 1 or isinstance(last, Simple) or last.kind == "(")


def fails(pipeline: Pipeline) -> bool:
    """Whether the right side of a `||` fails in its turn."""
    return exits(pipeline) or final_words(pipeline) == ["false"]


def exits(pipeline: Pipeline) -> bool:
    """Whether the right side of a `||` ends the shell with a failure."""
    name, *args = final_words(pipeline)
    passes_status_on = args in ([], ["$?"]) and isinstance(pipeline.stages[0], Simple)
    return name == "exit" and (passes_status_on or is_failure(args))


def final_words(pipeline: Pipeline) -> list[str]:
    """The plain words of a lone command, or of the one that braces are sure to end on. Anything else is `?`."""
    node = pipeline.stages[0]
    if pipeline.negated or len(pipeline.stages) > 1:
        return ["?"]
    if isinstance(node, Compound):
        chains = node.bodies[0] if node.kind == "{" else []
        if not chains or any(chain.background or len(chain.pipelines) > 1 for chain in chains):
            return ["?"]
        *earlier, last = (chain.pipelines[0] for chain in chains)
        plain = all(isinstance(one.stages[0], Simple) and final_words(one)[0] not in LEAVING for one in earlier)
        return final_words(last) if plain else ["?"]
    parts = [word[0] if isinstance(word, list) and len(word) == 1 else "?" for word in node.words] or ["?"]
    return [part if isinstance(part, str) else f"${part.name}" if isinstance(part, Variable) else "?" for part in parts]
