import shlex
import subprocess
import sys

import pytest
import tree_sitter
import tree_sitter_bash
from hypothesis import given
from hypothesis import strategies as st

from nosayso.kernel.shell import Unreadable, commands, reads_only, stays_local

AWKWARD = [
    "a; b && c || d & e\nf",
    "a | b |& c",
    "a &&\n  b |\n  c # d",
    "a \\\n  x; b",
    "a x#y; b '#'; c",
    "(a; (b)) && { c; d; } > out",
    "if a; then b; elif c; then d; else e; fi",
    "while a; do b; done < in; until c\ndo d\ndone",
    "for x in $(a); do b; done",
    "for ((i = 0; i < $(a); i++)); do b; done",
    "case $(a) in x | y) b ;; (z) c ;& *) d ;; esac",
    "a $(case x in x) b ;; esac) c",
    'a "$(b "$(c ")")")"',
    "a `b` \"`c`\" '`d`' \\`e\\`",
    "a <(b) >(c) < <(d)",
    "a ${x:-$(b)} ${y/$(c)/z} ${#z} ${w[$(d)]}",
    "a $((1 + $(b) * (2 << 3)))",
    "X=$(a) Y=(1 $(b)) c",
    "a <<E\n$(b) '$(c)' \\$(d)\nE\ne",
    "a <<-E\n\tx\n\tE\nb",
    "a <<< $(b)",
    "a \"$(cat <<'E'\nit's ) odd\nE\n)\" && b",
    "a $'it\\'s; b' \"c; d\" e\\;f",
    "a if then done '{' '}'",
    "! a | b",
    "a 2>&1 >/dev/null &> x; > y b",
    "a # it's\nb",
]
TREE_SITTER_FAILS = [
    ("a <<'E'\n$(b)\nE and more\nE\nc", "a c"),
    ("a <<X <<Y; b\n$(c)\nX\n$(d)\nY\ne", "c d a b e"),
    ("a <<'X' 2>&1 | b\nc\nX", "a b"),
    ("a <<X\n`b`\nX", "b a"),
    ("a `b \\`c\\``", "c b a"),
    ("a $(b <<X\nc\nX) d", "b a"),
    ("a <<X $(b\nc)\nd\nX", "b c a"),
    ("a $((b) | c); ((d) && e)", "b c a d e"),
    ("[[ $(a) =~ ^(x|y)#$ && 1 < 2 ]] && ((n > $(b)))", "a [[ b (("),
    ("a !(x|y) @(z)", "a"),
    ("time { a; }; time -p b", "a b"),
    ("function f { a; }; g() (b); unused() { c; }; f; g", "a b"),
    ("x[$(a)]=1; exec {fd}> log", "a exec"),
    ("a <<X\nnever closed", "a"),
]
SPACED = r"""
; & | && || ( ) { } ' " ` $ $( ${ $(( )) < > << <<- <<< <( >& \ # = += [ ] [[ ]] * ~ , .. ! :- % @ - -- 0 1 ² if then
else fi for in do done while case ;; esac function f() f x $x E cd set -o eval sh -c trap exit env xargs -I find -exec
{} sed git export local read shift pushd popd printf %s $' \u ⟦
"""
PIECES = [*SPACED.split(), *" \t\n\r\0\ud800", *[" "] * 30]


def programs(line):
    return [command.program for command in commands(line)]


def oracle(line):
    root = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language())).parse(line.encode()).root_node
    assert not root.has_error
    nodes = [root]
    for node in nodes:
        nodes += node.children
    return [node.text.decode() for node in nodes if node.type == "command_name"]


@pytest.mark.parametrize("line", AWKWARD)
def test_the_same_programs_are_found_as_by_tree_sitter(line):
    assert set(programs(line)) == set(oracle(line))


@pytest.mark.parametrize(("line", "expected"), TREE_SITTER_FAILS)
def test_programs_come_in_the_order_in_which_they_run(line, expected):
    assert programs(line) == expected.split()


@pytest.mark.parametrize("line", AWKWARD)
def test_a_bom_crlf_and_blank_lines_change_nothing(line):
    assert commands("\ufeff" + f"\n{line}\n\n".replace("\n", "\r\n")) == commands(line)


@pytest.mark.parametrize(
    "line",
    ["a 'b", 'a "b', "a `b", "a $(b", "a ${b", "(a", "a)", "a |", "a && && b", "if a; then b", "a >", "; a", "fi"],
)
def test_broken_syntax_is_unreadable_and_the_line_is_named(line):
    with pytest.raises(Unreadable, match="Line 2"):
        commands("ok\n" + line)


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())
def test_no_text_raises_anything_but_unreadable(line):
    try:
        found = commands(line)
    except Unreadable:
        return
    assert all(stays_local(command) for command in found if reads_only(command))


@given(st.lists(st.text().filter(lambda text: "\r\n" not in text)))
def test_quoted_arguments_come_back_as_they_were(arguments):
    [command] = commands(shlex.join(["program", *arguments]))
    assert command.argv == ("program", *arguments)
    assert not any(arg.glob for arg in command.argv)


@pytest.mark.parametrize(
    ("start", "unit", "end"),
    [("cat <<'E'\n", "é $(x) `\n", "E"), ("cat <<E\n", 'a "line"\n', "E"), ("a '", "x y", "'"), ('a "', "x y", '"')],
)
def test_ten_megabytes_of_text_are_read(start, unit, end):
    [command] = commands(start + unit * (10_000_000 // len(unit)) + end)
    assert len(command.stdin or command.argv[1]) > 9_999_000


@pytest.mark.parametrize(
    "unit",
    ["a ", "a;", "a|", "(", "$(", "$((", "${a:-", '"$a"', "\\a", "{a,b}", "\n", "! ", "x=$x$x.;", "eval ", "env "],
)
def test_a_huge_or_deep_line_is_refused(unit):
    with pytest.raises(Unreadable):
        commands(unit * (10_000_000 // len(unit)))


@pytest.mark.parametrize("line", ["x " + "{a,b}" * 40, "x {1..200}{1..200}{1..200}", "(" * 5000 + "x" + ")" * 5000])
def test_a_short_line_that_explodes_is_refused(line):
    with pytest.raises(Unreadable):
        commands(line)


@pytest.mark.parametrize("dialect", ["posix", "powershell", "cmd"])
def test_reading_a_line_imports_nothing_heavy(dialect):
    code = (
        f"import sys; sys.path += {sys.path!r}; from nosayso.kernel import shell\n"
        f"found = shell.commands('cd a{{1}} && sed -n p $(ls) | wc', None, {dialect!r})\n"
        "[shell.reads_only(command) for command in found]; print(*sys.modules)"
    )
    for _ in ("fills the cache", "uses it"):
        loaded = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True, check=True)
    assert not {"re", "typing", "collections", "functools", "enum", "tomllib"} & set(loaded.stdout.split())
    assert ("nosayso.kernel.shell.windows" in loaded.stdout.split()) == (dialect != "posix")
