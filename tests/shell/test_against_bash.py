"""Real bash runs lines made only of builtins and of functions that print."""

import itertools
import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.kernel.shell import commands

pytestmark = pytest.mark.skipif(sys.platform == "win32" or not shutil.which("bash"), reason="needs bash")

SETUP = "A='a  b'; E=; P=d/e/f.tar.gz; L=(1 '2 3'); unset U; set -- p 'q r'; "
SPACED = r"""
a , / '' "" \' \$A '$A' $A "$A" $E "$E" $U "$U" ${A} "$@" $@ "$*" $1 "$2" $3 {x,y} {x,{y,z}w} {1..3} {x} ${E:-v}
${E-v} ${U-$A} "${U:-$A}" ${U:-"$A"} "${U:-"$A"}" ${A:+v} ${E:+v} ${P%.*} ${P%%.*} ${P#*/} ${P##*/} ${P%.gz} "${L[@]}"
${L[@]} "${L[*]}" ${L[1]} $L $'\t\x41\101\'' "\a\"" {c..a}
"""
WORDS = [
    *SPACED.split(),
    *('$(echo "$A")', '"$(echo $A)"', "`echo a`", "$(dirname $P)", "$(basename $P)", "\\ ", "\\\n", " "),
]
LEAVES = ["ok @"] * 4 + ["bad @"] * 3 + ["set -e", "set +e", "set -o pipefail", "exit 0", "exit 1", "exit", "false"]
SHAPES = [
    *("{0}; {1}", "{0} && {1}", "{0} || {1}", "{0} | {1}", "{0} & {1}") * 2,
    *("( {0} )", "{{ {0}; }}", "{{ ! {{ {0}; }}; }}", "{0} || exit 1; {1}", "{0} || {{ {1}; exit 1; }}"),
    *("if {0}; then {1}; fi", "for n in 1; do {0}; done", "ok @ $( {0} )", "{{ f@() {{ {0}; }}; f@; }}"),
]


def bash(script):
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=20)


def shaped(inner):
    return st.builds(
        lambda shape, a, b: shape.replace("f@", f"f{len(a)}").format(a, b), st.sampled_from(SHAPES), inner, inner
    )


@given(st.lists(st.sampled_from(WORDS), max_size=4).map("".join))
def test_known_words_expand_as_in_bash(words):
    line = f"{SETUP} show first {words}"
    arguments = commands(line)[-1].argv[1:]
    if not any(arg.unknown for arg in arguments):
        assert "".join(f"<{arg}>" for arg in arguments) == bash(f"show() {{ printf '<%s>' \"$@\"; }}; {line}").stdout


@given(
    st.recursive(st.sampled_from(LEAVES), shaped, max_leaves=8), st.sampled_from(["", "set -e; ", "set -eo pipefail; "])
)
def test_when_bash_succeeds_each_deciding_command_ran_and_succeeded(shape, options):
    numbers = itertools.count()
    line = options + "".join(str(next(numbers)) if char == "@" else char for char in shape)
    result = bash(f'ok() {{ echo "ok $1" >&2; }}; bad() {{ return 1; }}; {line}')
    deciding = {" ".join(one.argv[:2]) for one in commands(line) if one.decides and one.program in ("ok", "bad")}
    assert result.returncode != 0 or deciding <= set(result.stderr.splitlines())
