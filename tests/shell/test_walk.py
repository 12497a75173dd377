import pytest

from nosayso.kernel.shell import commands

VARIABLES = {"HOME": "/home/me", "PWD": "/repo", "GIVEN": "a b"}


def last(line):
    return commands(line, VARIABLES)[-1]


def runs(line):
    return [" ".join(command.argv) for command in commands(line, VARIABLES) if command.program == "x"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('x $GIVEN "$GIVEN"', ["a", "b", "a b"]),
        ("x ~ ~/a '~' a~ ~other/a", ["/home/me", "/home/me/a", "~", "a~", "⟦~other⟧/a"]),
        ('x "$NEVER"/a $(date) $1', ["⟦NEVER⟧/a", "⟦date⟧", "⟦1⟧"]),
        ("x ${TMPDIR:-/tmp}/a", ["/tmp/a"]),
        ("cd sub; x $PWD $(pwd) $(cd ..; pwd)", ["/repo/sub", "/repo/sub", "/repo"]),
        ("x \"$(cat <<'E'\na $b\nE\n)\"", ["a $b"]),
        ("A=1; (A=2); A=3 true; A=4 | true; x $A", ["1"]),
        ("A=1; if t; then A=2; fi; x $A", ["⟦A⟧"]),
        ("if t; then A=2; else A=2; fi; x $A", ["2"]),
        ("A=1; [ -d d ] && A=2; x $A", ["⟦A⟧"]),
        ("A=1; t || A=2; x $A", ["⟦A⟧"]),
        ("A=1; read A; x $A", ["⟦A⟧"]),
        ("A=1; ((A++)); x $A", ["⟦A⟧"]),
        ("A=1; f() { local A=2; B=3; }; f; x $A $B", ["1", "3"]),
        ("A=1; B=2; export B; sh -c 'x $A $B $1' name one", ["⟦A⟧", "2", "one"]),
        ("x {1..100000}", ["⟦number⟧"]),
    ],
)
def test_what_is_known_is_expanded_and_the_rest_is_marked(line, expected):
    arguments = last(line).argv[1:]
    assert list(arguments) == expected
    assert [arg.unknown for arg in arguments] == ["⟦" in text for text in expected]


def test_only_unquoted_wildcards_make_a_glob():
    arguments = last("A='*.c'; x *.py '*.py' '[id]'/* $A \"$A\" [").argv[1:]
    assert [arg.glob for arg in arguments] == ["*.py", "", "[[]id]/*", "*.c", "", ""]
    assert last('for f in src/*; do x "$f/a"; done').argv[1].glob == "src/*/a"


@pytest.mark.parametrize(
    "line",
    [
        "x $(make-list)",
        'A=$(make-list); x "pre$A"',
        "make-list | xargs x",
        "make-list | xargs -n 1 -I% x %/a",
        'make-list | while read -r f; do x "$f"; done',
        'while read f; do x "$f"; done < <(make-list)',
        "for f in $(make-list); do x $f; done",
        "bash <(make-list)",
        'sh -c "$(make-list)"',
    ],
)
def test_an_argument_leads_to_the_command_that_makes_it(line):
    assert [source.program for source in last(line).argv[-1].sources] == ["make-list"]


def test_an_argument_names_the_variables_in_it():
    assert last('A=$TOKEN; x "is $A"').argv[1].variables == ("TOKEN", "A")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("for d in a b; do x $d; done", ["x a", "x b"]),
        ("n=0; while t; do x $n; n=1; done", ["x ⟦n⟧"]),
        ('f() { x "$@"; f; }; f a b', ["x a b"]),
        ("eval 'x a;' x b", ["x a", "x b"]),
        ("bash -euo pipefail -lc 'x a'", ["x a"]),
        ("bash <<E\nx a\nE", ["x a"]),
        ("sh -s b <<< 'x $1'", ["x b"]),
        ("echo 'x a' | sudo sh", ["x a"]),
        ("bash -c \"x '$NEVER'\"", ["x ⟦NEVER⟧"]),
        ("bash -n -c 'x a'; bash file <<< 'x b'; cat <<< 'x c'; command -v x", []),
        ("trap 'x a' EXIT", ["x a"]),
        ("find . -exec x {} + -exec sh -c 'x $1/a' _ {} \\;", ["x ⟦found⟧", "x ⟦found⟧/a"]),
    ],
)
def test_commands_inside_others_are_found(line, expected):
    assert runs(line) == expected


def test_a_long_loop_ends_in_one_turn_that_stands_for_the_rest():
    assert runs("for n in {1..99}; do x $n; done")[-2:] == ["x 50", "x ⟦n⟧"]


def test_wrappers_are_peeled_off_with_their_options():
    command = last("export A=1 Z=0; B=2 sudo -Eu me env -u Z -C sub C=3 timeout -s KILL 5 nice -n5 /bin/X.EXE -n")
    assert (command.argv, command.program, command.cwd) == (("/bin/X.EXE", "-n"), "X", "sub")
    assert command.wrappers == ("sudo", "env", "timeout", "nice")
    assert command.env == {"A": "1", "B": "2", "C": "3"}


@pytest.mark.parametrize(
    ("line", "cwd"),
    [
        ("x", ""),
        ("cd a && cd ../b/ && x", "b"),
        ("cd a; cd ..; x", ""),
        ("cd; x", "/home/me"),
        ("cd a; cd b; cd -; x", "a"),
        ("pushd a; pushd /b; popd; x", "a"),
        ("(cd a); cd b | t; cd c & sh -c 'cd d'; x", ""),
        ("cd $NEVER; cd a; x", None),
        ("cd $NEVER; cd C:/a; x", "C:/a"),
        ("if t; then cd a; fi; x", None),
        ("cd a || exit 1; x", "a"),
    ],
)
def test_the_folder_follows_cd(line, cwd):
    assert last(line).cwd == cwd


def test_a_cd_that_may_fail_unnoticed_leaves_a_fallback():
    assert last("cd a; cd b; x").fallbacks == ("a", "")
    assert [last(line).fallbacks for line in ("cd a && x", "cd a || exit; x", "set -e; cd a; x")] == [()] * 3


def test_redirects_include_those_of_enclosing_commands():
    command = last("exec 3< a; { x 2>> b &> c; } < d")
    written = [f"{redirect.fd}{redirect.operator}{redirect.target}" for redirect in command.redirects]
    assert written == ["3<a", "0<d", "2>>b", "1>c", "2>&1"]


@pytest.mark.parametrize("line", ["> a", "A=1 > a", "{ A=1; } > a"])
def test_a_redirect_without_a_command_is_kept(line):
    assert (last(line).argv, last(line).redirects[0].target) == ((), "a")


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ('x <<E\n"$GIVEN" \\$a\nE', '"a b" $a\n'),
        ("x <<\\E\n$GIVEN\nE", "$GIVEN\n"),
        ("x <<-E\n\t\ta\n\tb\n\tE", "a\nb\n"),
        ("x <<< $GIVEN", "a b\n"),
        ("x <<< a < file", None),
        ("{ t | x; } <<< a", None),
    ],
)
def test_stdin_is_the_text_of_the_heredoc(line, text):
    assert last(line).stdin == text


def test_a_pipe_links_to_each_command_that_writes_into_it():
    assert [source.program for source in last("{ a; b > f; c >&2; d | e; } | x").piped_from] == ["a", "e"]


@pytest.mark.parametrize("line", ["x | t", "t $(x)", "x > f", "{ x; } &> f", "exec > f; x", "sh -c x | t", "x 2>f >&2"])
def test_output_is_captured_by_a_pipe_a_substitution_or_a_file(line):
    assert [command.captured for command in commands(line) if command.program == "x"] == [True]


@pytest.mark.parametrize("line", ["x", "t | x", "x 2> f", "x >&2 | t", "x > /dev/stderr", "x < f"])
def test_other_output_is_shown(line):
    assert [command.captured for command in commands(line) if command.program == "x"] == [False]


@pytest.mark.parametrize(
    "line",
    [
        "t; x",
        "t && x && t",
        "t | x",
        "t || t && x",
        "set -o pipefail; x | t",
        "set -o pipefail && x | t",
        "set -e; x; t",
        "x || exit 1; t",
        "x || exit $?; t",
        "x || { echo failed; exit 1; }; t",
        "(cd a && timeout 5 x) && t",
        "bash -ec 'x; t' && t",
        "f() { x; }; f",
        "for a in 1 2; do x || exit 1; done; t",
        "for a in 1 2; do t && break; done; x",
    ],
)
def test_a_command_decides_when_its_failure_fails_the_line(line):
    assert {command.decides for command in commands(line) if command.program == "x"} == {True}


@pytest.mark.parametrize(
    "line",
    [
        "x | t",
        "x || true",
        "x; t",
        "x &",
        "! x",
        "t || x",
        "x && t || t",
        "if x; then t; fi",
        "if t; then x; fi",
        "t $(x)",
        "set -e; x && t; t",
        "set -e; set +e; x; t",
        "set -e; (x; t) && t",
        "set -o pipefail; sh -c 'x | t'",
        "t && set -e; x; t",
        "t && exit 0; x",
        "x || exit 0",
        "x || { echo failed; exit; }",
        "(x || exit 1); t",
        "trap 'exit 0' EXIT; x",
        "t | xargs x",
    ],
)
def test_a_masked_or_skippable_command_does_not_decide(line):
    assert {command.decides for command in commands(line) if command.program == "x"} == {False}
