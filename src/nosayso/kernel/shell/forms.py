"""Forms: how a pack says which POSIX command has the effect of a cmdlet or of a library's function.

An entry is `["parameters by position", "conditions => form", ..., "form"]`. The first form whose conditions hold is
used. A condition is `name`, `!name`, `name=value` (the value may be abbreviated) or `name=` (it is empty). In a form:

    {name}  {a|b}  {a|.}   a parameter's values, those of the first one given, or else `.`
    condition?word         a word that is there only on a condition
    >{name}  >>{name}      a redirect
"""

from __future__ import annotations

from nosayso.kernel.shell.command import Arg, Redirect
from nosayso.kernel.shell.expand import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Parameters = dict[str, list[Arg]]


def placed(named: Parameters, loose: Sequence[list[Arg]], positions: Sequence[str]) -> Parameters:
    """Gives arguments the positions that are still free. The last position takes all that are left."""
    free, parameters = [position for position in positions if position not in named], dict(named)
    for index, argument in enumerate(loose if free else ()):
        parameters.setdefault(free[min(index, len(free) - 1)], []).extend(argument)
    return parameters


def filled(forms: Sequence[str], parameters: Parameters) -> tuple[list[Arg], tuple[Redirect, ...]]:
    """Nothing if no form's conditions hold."""
    choices = (form.rpartition(" => ") for form in forms)
    chosen = next((form for conditions, _, form in choices if _hold(conditions.split(), parameters)), "")
    argv: list[Arg] = []
    redirects: list[Redirect] = []
    for written in chosen.split():
        *conditions, word = written.split("?")
        if _hold(conditions, parameters):
            operator = word[: len(word) - len(word.lstrip(">"))]
            values = _values(word[len(operator) :], parameters)
            argv += [] if operator else values
            redirects += [Redirect(operator, 1, value) for value in values if operator]
    return argv, tuple(redirects)


def _hold(conditions: Sequence[str], parameters: Parameters) -> bool:
    for condition in conditions:
        name, compares, wanted = condition.lstrip("!").partition("=")
        value = "".join(parameters.get(name, ())).lower() if compares else ""
        met = name in parameters and (wanted.startswith(value) if value else not wanted)
        if met == condition.startswith("!"):
            return False
    return True


def _values(word: str, parameters: Parameters) -> list[Arg]:
    before, _, rest = word.partition("{")
    names, _, after = rest.partition("}")
    if not names:
        return [Arg(word)]
    choices = names.split("|")
    given = next((parameters[name] for name in choices if name in parameters), [Arg(".")] * (choices[-1] == "."))
    if not before and not after:
        return given
    ends = _values(after, parameters)[:1]
    return [joined([(piece, True) for piece in (Arg(before), value, *ends)], False) for value in given]
