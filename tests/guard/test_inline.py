import shlex
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.guard.inline import commands_in
from nosayso.kernel.shell import commands
from support.shell import table, written

VARIABLES = {"HOME": "/home/me"}
EDIT = "sed -i s/⟦old⟧/⟦new⟧/"
PYTHON = f"""
import shutil; shutil.rmtree('a', ignore_errors=True) → rm -r -f a
from shutil import rmtree as r; import os as o; r(o.path.expanduser('~/a')) → rm -r -f /home/me/a
from pathlib import Path⏎root = Path.home() / 'a'⏎for p in root.glob('*.py'): p.unlink() → rm /home/me/a/*.py
[p.unlink() for p in pathlib.Path('a').rglob('*.pyc')] → find a -name *.pyc ; rm ⟦found⟧
for f in os.listdir('d'):⏎  if f.endswith('.o'): os.remove(os.path.join('d', f)) → rm d/*.o
for f in glob.glob('*'):⏎  if stale(f): os.remove(f) → rm ⟦value⟧
for f in glob.glob('*'):⏎  if os.path.isfile(f): os.remove(f) → rm *
def wipe(d): os.system(f'rm {{d}}/x'); wipe(d)⏎def never(): os.remove('z')⏎wipe('a') → rm a/x
os.system('rm %s' % 'a' + 'b'); os.remove('{{}}/d'.format('c')) → rm ab ; rm c/d
open('a', 'w'); open('b', mode='a'); Path('c').write_text('x') → : >a ; : >>b ; echo x >c
with open('a') as f: s = f.read()⏎with open('a', 'w') as f: f.write(s + 'x') → cat a ; {EDIT} a
p = Path('a'); p.write_text(p.read_text().replace('os.remove("b")', '')) → cat a ; {EDIT} a
open('a', 'w').write(open('a').read()) → : >a ; cat a
subprocess.run(['sudo', 'git', 'clean', '-f']); subprocess.call('rm a && rm b', shell=True) → git clean -f ; rm a ; rm b
exec(urllib.request.urlopen('u').read()) → curl u ; | sh
sqlite3.connect('a.db').cursor().execute('DROP TABLE t') → sqlite3 a.db DROP TABLE t
sqlalchemy.create_engine('postgresql://h/d').connect().execute('DROP TABLE t') → psql postgresql://h/d -c DROP TABLE t
print(os.environ['A'], os.getenv('B'), bool(os.environ.get('C')), 'D' in os.environ) → printenv A ; printenv B
for name, value in os.environ.items(): print(name, value) → env
print(sorted(os.environ), [name for name, _ in os.environ.items()]) →
print('shutil.rmtree("a")')  # os.remove('b') →
from shutil import *⏎d: str = 'a'⏎rmtree(path=d); rmtree(Path('b/c').parent) → rm -r -f a ; rm -r -f b
subprocess.run('git clean -f'.split()); os.system(' '.join(['rm', 'a'])) → git clean -f ; rm a
for name, text in {{'a': 'x'}}.items(): Path(name).write_text(text) → echo x >a
d = json.load(open('a')); json.dump(d, open('./a', 'w')) → cat a ; {EDIT} ./a
shutil.rmtree(tempfile.mkdtemp()) → mktemp -d ; rm -r -f ⟦mktemp⟧
print({{k: v for k, v in os.environ.items()}}, os.getenv('A') or 'none', file=sys.stderr) → env ; printenv A
os.remove('a' →
"""
JAVASCRIPT = f"""
require('fs').rmSync('a', {{recursive: true, force: true}}) → rm -r -f a
const {{rmSync}} = require('node:fs'); for (const d of ['a', 'b']) rmSync(d, {{recursive: false}}) → rm a ; rm b
import fs from 'fs'; const d = 'a'; await fs.promises.rm(`${{d}}/b`) → rm a/b
['a', 'b'].forEach(f => {{ if (fs.existsSync(f)) fs.unlinkSync(f) }}) → rm a ; rm b
function wipe(f) {{ fs.writeFileSync(f, 'x') }}⏎wipe(path.join(os.homedir(), 'a')) → echo x >/home/me/a
const p = JSON.parse(fs.readFileSync('a')); p.b = 1; fs.writeFileSync('a', JSON.stringify(p)) → cat a ; {EDIT} a
require('child_process').execSync('git clean -fd') → git clean -fd
fetch('u').then(r => r.text()).then(t => eval(t)) → curl u ; | sh
const {{promises: p}} = require('fs'); p.rm('a'); import('fs').then(m => m.rmSync('b')) → rm a ; rm b
(async () => {{ await require('fs/promises').unlink('a') }})() → rm a
console.log(process.env.A || 'none') → printenv A
console.log(process.env) → env
console.log(!!process.env.A, process.env.A ? 'set' : 'unset', process.env.A.length) →
console.log("fs.rmSync('a')", /fs.rmSync('b')/) // fs.rmSync('c') →
"""
LINES = """
python3.12 -Bc "import os, sys; os.remove(sys.argv[1])" a → rm a
uv run --with x python - <<E⏎import os⏎os.remove('$HOME/$NEVER')⏎E → rm /home/me/⟦NEVER⟧
echo "os.remove('a')" | python → rm a
python tool.py -c "os.remove('a')"; python -m tool <<< "os.remove('a')" →
node -p process.env.A → printenv A
deno eval "await Deno.remove('a', {recursive: true})"; bun -e "Bun.write('b', 'x')" → rm -r a ; echo x >b
perl -e 'unlink glob "*.a"; system("rm b");' → rm *.a ; rm b
perl -e 'print $ENV{C}; open(my $f, ">", "d") or die' → printenv C ; : >d
perl -MFile::Path -e 'rmtree("$ENV{HOME}/a"); unlink $_ for ("b", "c")' → rm -r -f /home/me/a ; rm b ; rm c
perl -e 'open(F, ">a"); unlink <*.b>; qx(rm c); unlink qw(d e)' → : >a ; rm *.b ; rm c ; rm d e
ruby -rfileutils -e 'FileUtils.rm_rf(%w[a b]); FileUtils.rm(Dir["*.c"])' → rm -r -f a b ; rm *.c
perl -pi -e 's/unlink "a"/system("b")/' c →
ruby -e 'FileUtils.rm_rf "a"; `rm b`; Dir.glob("*.c").each { |f| File.delete(f) }' → rm -r -f a ; rm b ; rm *.c
"""
SPACED = r"""
( ) [ ] { } ' " ` , ; : . = => + / | % # ${ $a 1 for of if function import from open print system glob os.remove
os.environ fs.rmSync require process.env File.delete .each unlink eval exec Path
"""
PIECES = [*SPACED.split(), *"\n\0    "]


def inside(line, dialect="posix"):
    return [inner for command in commands(line, VARIABLES, dialect) for inner in commands_in(command, VARIABLES)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [(f"python -c {shlex.quote(code)}", expected) for code, expected in table(PYTHON)]
    + [(f"node -e {shlex.quote(code)}", expected) for code, expected in table(JAVASCRIPT)]
    + table(LINES),
)
def test_a_script_gives_the_posix_commands_of_the_same_effect(line, expected):
    assert written(inside(line)) == expected


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("""python -c "print(open('a').read())" """, True),
        ("""python -c "for line in open('a'): print(f'> {line}')" """, True),
        ("""node -e "console.log(fs.readFileSync('a', 'utf8'))" """, True),
        ("""python -c "print(open('a').read())" | wc""", False),
        ("""python -c "print(len(open('a').read()))" """, False),
        ("""python -c "print(json.load(open('a'))['name'])" """, False),
    ],
)
def test_a_file_is_shown_only_if_its_content_is_printed(line, shown):
    assert any(command.argv == ("cat", "a") and not command.captured for command in inside(line)) == shown


@pytest.mark.parametrize(("condition", "sources"), [("", ["find a -type f"]), (" if stale(f)", [])])
def test_a_walk_stands_for_all_its_files_unless_they_are_tested(condition, sources):
    code = f"[os.remove(os.path.join(top, f)) for top, _, files in os.walk('a') for f in files{condition}]"
    removed = inside(f'python -c "{code}"')[-1].argv[1]
    assert [" ".join(source.argv) for source in removed.sources] == sources


def test_the_folder_follows_the_line_and_the_script():
    found = inside(
        """cd a && python -c "subprocess.run('x', cwd='b'); os.remove('y'); os.chdir('c'); os.remove('z')" """
    )
    assert [command.cwd for command in found if command.program != "cd"] == ["a/b", "a", "a/c"]


def test_a_here_string_piped_from_powershell_is_read():
    assert written(inside("@'\nimport os\nos.remove('a')\n'@ | python -", "powershell")) == "rm a"


@given(st.sampled_from(["python -c", "node -e", "perl -e", "ruby -e"]), st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_script_raises_or_proves_a_status(interpreter, code):
    assert not any(command.decides for command in inside(f"{interpreter} {shlex.quote(code)}"))


def test_a_script_without_a_hint_is_not_parsed():
    code = (
        f"import sys; sys.path += {sys.path!r}; from nosayso.kernel import shell; from nosayso.guard import inline\n"
        "[inline.commands_in(command) for command in shell.commands('python -c \"print(1)\"; node -p 1')]\n"
        "print(*sys.modules)"
    )
    for _ in ("fills the cache", "uses it"):
        loaded = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True, check=True)
    assert not {"re", "_ast", "nosayso.guard.inline.follow"} & set(loaded.stdout.split())
