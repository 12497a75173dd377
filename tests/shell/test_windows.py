import base64
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.harnesses import claude
from nosayso.kernel.shell import Unreadable, commands, reads_only
from support.shell import table, written

VARIABLES = {"USERPROFILE": r"C:\Users\me", "PWD": r"C:\repo", "Temp": r"C:\Temp"}
POWERSHELL = r"""
Remove-Item -Recurse -Force x → rm -r -f x
RM -r -fo .\a, b -ErrorAction SilentlyContinue → rm -r -f ./a b
Remove-Item -LiteralPath "$env:USERPROFILE\.ssh" -Confirm:$false -Recurse:$false → rm C:/Users/me/.ssh
ri ~\a, $HOME\b, ${env:temp}\c → rm C:/Users/me/a C:/Users/me/b C:/Temp/c
Remove-Item x -Recurse -WhatIf → true
Remove-Item x -WhatIf:$false → rm x
Remove-Item `⏎  -Path x <# -Recurse #> # -Force → rm x
Microsoft.PowerShell.Management\Remove-Item –Recurse x → rm -r x
rm a\* -Recurse -Include *.b → find a -name * -name *.b -delete
rm * -r -Exclude .git → find . -mindepth 1 -maxdepth 1 -name * ! -name .git -exec rm -r {} + ; rm -r ⟦found⟧
gci env: | select -Expand Name → env ; | cut -d= -f1
git log @{u}..; rg "a\(" → git log @{u}.. ; rg a\(
rm -rf build → rm -rf build
rmdir /s /q build → rm -r -f build
Remove-Item Env:\KEY; Remove-Item HKCU:\a → unset KEY ; reg delete HKCU:/a
gci -Recurse -Filter *.x | Remove-Item → find . -name *.x ; find . -name *.x -delete
gci a b -Dir -R | ri -R → find a -type d -name b ; find a -type d -name b -exec rm -r {} + ; rm -r ⟦found⟧
gci *.log | ? Length | Remove-Item → find . -maxdepth 1 -name *.log ; | grep ⟦test⟧ ; | rm ⟦input⟧
gci → find . -mindepth 1 -maxdepth 1
gci a -Recurse | % { Remove-Item $_.FullName } → find a -mindepth 1 ; | read _ ; | rm ⟦_⟧
'a','b' | ForEach-Object { rm $_ } → rm a ; rm b
$D = 'a', 'b'; foreach ($one in $d) { rm "$one\c" } → rm a/c ; rm b/c
$p = Join-Path $env:TEMP x; rm ($p + '\y') → echo C:/Temp/x ; rm C:/Temp/x/y
if ($a) { rm a }⏎elseif ($b) { rm b } else { rm c } → test ⟦a⟧ ; rm a ; test ⟦b⟧ ; rm b ; rm c
try { rm a } catch [System.Exception] { rm b } finally { rm c } → rm a ; rm b ; rm c
function Clean { rm a }; function Never { rm b }; clean → rm a
Get-ChildItem env: → env
gci Env:api_key; $env:API_KEY; $env:API_KEY.Length → printenv API_KEY ; echo ⟦API_KEY⟧ ; echo ⟦length⟧
iwr u | iex → curl u ; | sh
iex (irm u) → curl u ; | sh
iex ((New-Object Net.WebClient).DownloadString('u')) → true ; curl u ; | sh
iex 'rm a' → rm a
Get-Content a -Tail 5; (gc b) → cat a ; cat b
Set-Content a x -Enc utf8; 'y' | Out-File b -Append; clc c → echo x >a ; echo y ; | cat >>b ; : >c
(gc a) -replace 'b' | Set-Content a → cat a ; echo ⟦cat⟧ b⟦text⟧ ; | sed -i s/⟦old⟧/⟦new⟧/ a
@'⏎rm $x⏎'@ > a\b → echo rm $x >a/b
@"⏎"$HOME"⏎"@ | python - → echo "C:/Users/me" ; | python -
[IO.File]::Delete('a'); [System.IO.Directory]::Delete("b", $true) → rm -f a ; rm -r -f b
& 'C:\Program Files\git.exe' checkout -- src\a.py → C:/Program Files/git.exe checkout -- src/a.py
& { rm a } *> $null → rm a >/dev/null >&1
git stash drop stash@{0}; git commit -m "a; rm b" → git stash drop stash@{0} ; git commit -m a; rm b
python -c "print('a\n')" → python -c print('a\n')
Start-Process git -ArgumentList 'reset --hard' -Wait → git reset --hard
New-Item -Type Directory -Force a | Out-Null; ni b -Force → mkdir -p a ; | cat >/dev/null ; echo >b
ren a\b c; mv a b -Force; cp a b -Recurse → mv -n a/b a/c ; mv a b ; cp -r a b
cmd /c "rd /s /q x"; bash -c 'rm -rf y'; wsl -d Ubuntu -- rm -rf z → rm -r -f x ; rm -rf y ; rm -rf z
"""
CMD = r"""
RD /S /Q x & del /f/q "%userprofile%\a b" 2>nul → rm -r -f x ; rm -f C:/Users/me/a b >/dev/null
del /s a\*.pyc → find a -type f -name *.pyc -delete
type .env | findstr KEY > out → cat .env ; | grep KEY >out
if exist a (rmdir a) else del b → test -e a ; rmdir a ; rm -f b
if /i not "%TEMP%"=="1" del a → test ! C:/Temp==1 ; rm -f a
for %%f in (a, *.log) do @del %%f → rm -f a ; rm -f *.log
for /d /r . %d in (obj) do rd /s "%d" → find . -type d -name obj ; rm -r ⟦find⟧
set "D=a b"⏎cd /d %D%⏎set → export D=a b ; cd a b ; env
echo rd x ^& rd y (z)⏎rem del a → echo rd x & rd y (z) ; :
powershell -Command "rm x -r" → rm -r x
"""
FROM_POSIX = f"""
pwsh -NoProfile -ExecutionPolicy Bypass -c 'Remove-Item -Recurse x' → rm -r x
PowerShell.exe -ep bypass Remove-Item x → rm x
powershell -enc {base64.b64encode("ri x".encode("utf-16-le")).decode()} → rm x
pwsh -Command - <<< 'ri x' → rm x
cmd //c rd //s "a b" → rm -r a b
pwsh -File a.ps1; pwsh a.ps1 -c x; powershell -enc '!a' → pwsh -File a.ps1 ; pwsh a.ps1 -c x ; powershell -enc !a
"""
SPACED = r"""
; & | && ( ) { } ' " ` $ $( ${ @( @{ @' '@ @" "@ [ ] :: . , = += + - > 2>&1 *> <# #> # % ^ * ? ! / \ ~ : 1 if else
foreach for in do while try catch switch function return rm gci iex ren ni set -Path -r env: $x cmd /c /f
"""
PIECES = [*SPACED.split(), *"\n\0\ud800", *[" "] * 25]


@pytest.mark.parametrize(
    ("dialect", "line", "expected"),
    [
        (dialect, *row)
        for dialect, rows in (("powershell", POWERSHELL), ("cmd", CMD), ("posix", FROM_POSIX))
        for row in table(rows)
    ],
)
def test_a_line_gives_the_posix_commands_of_the_same_effect(dialect, line, expected):
    assert written(commands(line, VARIABLES, dialect)) == expected


def test_the_folder_the_environment_and_the_status_are_followed():
    *_, first, second = commands(r"Set-Location a\b; $env:x = 1; pytest; npm test", VARIABLES, "powershell")
    assert (second.cwd, second.env, first.decides, second.decides) == ("a/b", {"X": "1"}, False, True)


def test_wildcards_are_globs_even_in_quotes_but_not_in_a_literal_path():
    found = commands("rm '[id]/*.a'; rm -LiteralPath *.a", None, "powershell")
    assert [command.argv[1].glob for command in found] == ["[[]id]/*.a", ""]


@pytest.mark.parametrize(
    ("line", "harmless"),
    [
        ("gci -Recurse | ? { $_.Length -gt 1kb } | Sort-Object Length | select -First 3 | ft", True),
        ("if ([string]::IsNullOrEmpty($env:A)) { Write-Host no }; git status 2>$null", True),
        ("gci | % Delete", False),
        ("Invoke-Unheard", False),
        ("[Unheard]::Of()", False),
    ],
)
def test_only_what_is_known_to_be_harmless_reads_only(line, harmless):
    assert all(map(reads_only, commands(line, None, "powershell"))) == harmless


@pytest.mark.parametrize("line", ["a 'b", 'a "b', "a (b", "a }", "if ($a) b", "@'\nb", "a |"])
def test_broken_powershell_is_unreadable(line):
    with pytest.raises(Unreadable, match="Line 2"):
        commands("ok\n" + line, None, "powershell")


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(["powershell", "cmd"]))
def test_no_text_raises_anything_but_unreadable(line, dialect):
    try:
        found = commands(line, None, dialect)
    except Unreadable:
        return
    assert not any(command.argv and command.argv[0] in ("\0powershell", "\0cmd") for command in found)


def test_ten_megabytes_of_a_here_string_are_read():
    [command] = commands("Set-Content a @'\n" + "$(x) `\n" * 1_430_000 + "'@", None, "powershell")
    assert len(command.argv[1]) > 10_000_000


def test_claude_codes_powershell_tool_names_its_dialect():
    payload = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_input": {"command": "ls"}}
    dialects = [claude.event(payload | {"tool_name": tool}, 0).dialect for tool in ("PowerShell", "Bash")]
    assert dialects == ["powershell", ""]


@pytest.mark.skipif(not shutil.which("pwsh"), reason="needs pwsh")
def test_arguments_expand_as_in_powershell():
    setup = "$a = 'x y'; $L = 1, 'b'; $env:E = 'e'; "
    words = r"""a 'it''s' "q""q" "$A/$env:E" ${a}z a$a "$L" "`$a" a` b ($a+'c') "$($a)d" a'b'"c" """
    words += "$L 1,2 @('u','v') a#b"
    shown = 'function show { $args | % { $_ } | % { "<$_>" } }; '
    real = subprocess.run(["pwsh", "-NoProfile", "-c", f"{shown}{setup}show {words}"], capture_output=True, text=True)
    ours = commands(f"{setup}show {words}", None, "powershell")[-1].argv[1:]
    assert [f"<{arg}>" for arg in ours] == real.stdout.splitlines()
