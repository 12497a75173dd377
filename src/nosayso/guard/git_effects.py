"""The effects of git's commands. Which files and commits they come to is for the resolvers to find out."""

from __future__ import annotations

import os

from nosayso.guard import files
from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import STATES, Effect, is_path
from nosayso.guard.flow import followed
from nosayso.guard.tables import table, words
from nosayso.kernel.shell import Arg
from nosayso.kernel.shell.wrappers import leading_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nosayso.guard.effects import Reader
    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command

TRACKED = STATES[:2]
EVERYTHING = (":/",)
VALUES = {
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create --force-create --orphan",
    "restore": "-s --source",
    "clean": "-e --exclude",
    "stash": "-m --message",
    "commit": "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
    "merge": "-m -s -X -F",
    "push": "-o --push-option --repo",
    "tag": "-m -F -u",
    "worktree": "-b -B",
    "clone": "-b -o --branch --depth",
    "update-ref": "-m",
}


def follow_git(reader: Reader, line: Line, command: Command) -> None:
    options, rest = leading_options(command.argv[1:], words("git", "values"))
    folder = line.folder(command)
    for value in (value for name, value in options if name in ("-C", "--work-tree")):
        folder = None if value.unknown or folder is None else os.path.normpath(os.path.join(folder, value))
    settings = {key.lower(): value for key, _, value in (v.partition("=") for name, v in options if name == "-c")}
    if not rest or "-h" in rest:
        return
    if folder is None or not is_path(folder):
        reader.add(command, [Effect("unknown")])
    elif rest[0] not in words("git", "commands"):
        from nosayso.guard.scripts import quoted

        if alias := settings.get(f"alias.{rest[0]}") or _alias(folder, rest[0]):
            text = alias[1:] if alias.startswith("!") else f"git {alias}"
            reader.follow(command, " ".join([text, *map(quoted, rest[1:])]), folder)
    else:
        git = _Git(line, command.replace(cwd=folder, fallbacks=()), folder, rest[0], rest[1:])
        effects = [*git.skipped_hooks(settings), *getattr(git, f"on_{rest[0].replace('-', '_')}", list)()]
        reader.add(command, (effect.replace(folder=folder) for effect in effects))


def _alias(folder: str, name: str) -> str:
    from nosayso.kernel.git import Git
    from nosayso.kernel.project import find

    project = find(folder)
    is_name = name.replace("-", "").isalnum() and len(name) < 100
    return Git(project).text("config", "--get", f"alias.{name}") if project.top and is_name else ""


class _Git:
    def __init__(self, line: Line, command: Command, folder: str, verb: str, args: Sequence[Arg]) -> None:
        self.line, self.command, self.folder, self.verb = line, command, folder, verb
        self.args = Arguments(args, VALUES.get(verb, ""))
        self.has, self.operands = self.args.has, self.args.operands

    def skipped_hooks(self, settings: dict[str, str]) -> Iterator[Effect]:
        env = self.command.env
        off = any(env.get(name) in ("0", "false") for name in words("git", "hooks_off"))
        off = off or any(env.get(name, "") not in ("", "0") for name in words("git", "hooks_skip"))
        off = off or any(name.startswith("GIT_CONFIG_") and "hookspath" in env[name].lower() for name in env)
        flags = "--no-verify --no-verif --no-veri" + (" -n" if self.verb == "commit" else "")
        if self.verb in table()["git"]["hooks"] and (off or self.has(flags) or "core.hookspath" in settings):
            names = tuple(table()["git"]["hooks"][self.verb].split())
            yield Effect("unhook", names=names, text=settings.get("core.hookspath"))

    def discard(self, specs: Sequence[Arg], states: tuple[str, ...]) -> Iterator[Effect]:
        known = [str(spec) for spec in specs if not spec.unknown]
        if unknown := [spec for spec in specs if spec.unknown]:
            from nosayso.guard.listing import listed_by_git

            known += [*listed_by_git(unknown)[1], *self.line.paths(self.command, unknown)]
            yield Effect("unknown")
        yield Effect("discard", names=tuple(known), states=states)
        if states == TRACKED:  # The content comes from a commit, which need not be HEAD.
            yield Effect("write", tuple(self.line.paths(self.command, specs)), deep=True)

    def on_diff(self) -> Iterator[Effect]:
        if self.has("--no-index"):
            paths = tuple(self.line.paths(self.command, self.operands))
            yield from followed(self.line, self.command, Effect("show", paths))
        elif any(redirect.writes and redirect.fd == 1 for redirect in self.command.redirects):
            specs = tuple(spec for spec in self.operands if spec != "HEAD") or EVERYTHING
            states = (
                TRACKED if "HEAD" in self.operands else ("staged",) if self.has("--cached --staged") else TRACKED[:1]
            )
            yield Effect("save", names=specs, states=() if self.has("--stat --name-only") else states)

    def on_fetch(self) -> Iterator[Effect]:
        for spec in self.operands[1:]:
            source, _, branch = spec.removeprefix("+").partition(":")
            if branch and (spec.startswith("+") or self.has("-f --force")) and "remotes/" not in branch:
                target = f"{self.operands[0]}/{source.removeprefix('refs/heads/')}"
                yield Effect("unref", names=(branch.removeprefix("refs/heads/"),), text=target)

    def on_reset(self) -> Iterator[Effect]:
        if self.has("--hard --har"):
            yield Effect("discard", names=EVERYTHING, states=TRACKED)
        if self.has("--hard --har --keep --merge") and self.operands:
            yield Effect("unref", names=("HEAD",), text=self.operands[0])

    def on_checkout(self) -> Iterator[Effect]:
        before, after = self.args.before, self.args.after
        is_path = before and (before[0].glob or before[0].unknown or before[0][:1] == ":" or "*" in before[0])
        if before and not after and (is_path or os.path.lexists(self.line.path(self.command, before[0]) or "")):
            before, after = [], before
        specs = [*before[1:], *after]
        if not specs or self.has("-b -B"):
            yield from self.on_switch()
        elif not self.has("--ours --theirs -p --patch -m --merge"):
            yield from self.discard(specs, TRACKED if before else ("unstaged",))

    def on_switch(self) -> Iterator[Effect]:
        if self.has("-f --force --discard-changes"):
            yield Effect("discard", names=EVERYTHING, states=TRACKED)
        for branch in self.args.values("-B -C --force-create"):
            yield Effect("unref", names=(branch,), text=[*self.operands, "HEAD"][0])
        new = self.args.values("-b -B -c -C --create --force-create --orphan")
        if new:
            yield Effect("hold", names=tuple(self.operands[:1]) or ("HEAD",))
        if new or self.operands:
            yield Effect("switch", names=tuple(new or self.operands)[:1])

    def on_restore(self) -> Iterator[Effect]:
        staged = self.has("-S --staged")
        if (self.has("-W --worktree") or not staged) and not self.has("--ours --theirs -p --patch"):
            yield from self.discard(self.operands, TRACKED if staged or self.has("-s --source") else ("unstaged",))

    def on_checkout_index(self) -> Iterator[Effect]:
        if self.has("-f --force") and not self.has("--prefix"):
            yield Effect("discard", names=tuple(self.operands) or (".",), states=("unstaged",))

    def on_read_tree(self) -> Iterator[Effect]:
        if self.has("-u") and self.has("--reset"):
            yield Effect("discard", names=EVERYTHING, states=TRACKED)

    def on_apply(self) -> Iterator[Effect]:
        for source in self.command.piped_from if self.has("-R --reverse") and not self.has("--check --cached") else ():
            if source.argv[:2] == ("git", "diff"):
                specs = [spec for spec in Arguments(source.argv[2:]).operands if spec != "HEAD"]
                yield Effect("discard", names=tuple(specs) or EVERYTHING, states=("unstaged",))

    def on_clean(self) -> Iterator[Effect]:
        if not self.has("-n -i --interactive"):
            states = ("ignored",) if self.has("-X") else STATES[2:] if self.has("-x") else ("untracked",)
            spares = tuple(pattern.strip("/") for pattern in self.args.values("-e --exclude"))
            deep = self.has("-d") or bool(self.operands)
            yield Effect("discard", names=tuple(self.operands) or (".",), states=states, deep=deep, spares=spares)

    def on_rm(self) -> Iterator[Effect]:
        """Without force, git refuses a file that has changes."""
        if not self.has("--cached -n"):
            states = TRACKED if self.has("-f --force") else ("clean",)
            yield Effect("delete", tuple(self.line.paths(self.command, self.operands)), states=states, deep=True)

    def on_mv(self) -> Iterator[Effect]:
        for effect in files.transferred(self.line, self.command, "move", {}, self.args):
            yield effect.replace(kind="write") if effect.kind == "overwrite" and not self.has("-f --force") else effect

    def on_stash(self) -> Iterator[Effect]:
        verb, *rest = self.args.before or [Arg("push")]
        if verb in ("drop", "clear"):
            yield Effect("unstash", names=() if verb == "clear" else tuple(rest) or ("0",))
        elif verb in ("apply", "pop", "branch"):
            # After a `pop`, or an `apply` that may have failed, a `drop` takes what is not in the working tree.
            yield Effect("hold", names=("stash",) if verb == "apply" and self.command.decides else (), text=verb)
        elif verb in ("push", "save"):
            states = STATES if self.has("-a --all") else STATES[:3] if self.has("-u --include-untracked") else TRACKED
            specs = [*(rest if verb == "push" else ()), *self.args.after]
            yield Effect(
                "stash", names=tuple(specs) or EVERYTHING, states=("staged",) if self.has("--staged") else states
            )

    def on_add(self) -> Iterator[Effect]:
        if not self.has("-n -N --intent-to-add") and (self.operands or self.has("-A -u --all --update")):
            states = STATES if self.has("-f --force") else TRACKED if self.has("-u --update") else STATES[:3]
            yield Effect("stage", names=tuple(self.operands) or EVERYTHING, states=states)

    def on_commit(self) -> Iterator[Effect]:
        if self.has("-a --all") or self.operands:
            yield Effect("stage", names=tuple(self.operands) or EVERYTHING, states=TRACKED)
        yield Effect("commit", text="\n".join([*self.args.values("-m --message"), self.command.stdin or ""]))

    def on_branch(self) -> Iterator[Effect]:
        forced = self.has("-f --force")
        if self.has("-r --remotes"):
            return
        if self.has("-D") or (forced and self.has("-d --delete")):
            yield from self.deleted_branches()
        elif (self.has("-M -C") or (forced and self.has("-m -c"))) and self.operands:
            yield Effect("unref", names=(self.operands[-1],), text=["HEAD", *self.operands][-2])
        elif self.operands and not self.has("-d --delete -m -u"):
            start = [*self.operands, "HEAD"][1]
            yield Effect("unref", names=(self.operands[0],), text=start) if forced else Effect("hold", names=(start,))

    def deleted_branches(self) -> Iterator[Effect]:
        """From `git branch | grep …`, all but those that the filters leave out."""
        yield Effect("unref", names=tuple(name for name in self.operands if not name.unknown))
        chain = [source for name in self.operands if name.unknown for source in name.sources[-1:]]
        for source in chain:
            chain += source.piped_from[-1:]
        lister = chain[-1].argv if chain else ()
        if lister[:2] in (("git", "branch"), ("git", "for-each-ref")) and "--merged" not in lister:
            from nosayso.guard.search import pattern_of

            greps = [(one, Arguments(one.argv[1:], "-e")) for one in chain if one.program.endswith("grep")]
            filters = [("-" if args.has("-v") else "+") + pattern_of(one, args)[0] for one, args in greps]
            globs = Arguments(lister[2:], "--format --sort --no-merged").operands
            filters += ["+^" + glob.removeprefix("refs/heads").lstrip("/").replace("*", ".*") for glob in globs[:1]]
            yield Effect("unref", names=("*",), spares=tuple(filters))

    def on_tag(self) -> Iterator[Effect]:
        if self.operands and not self.has("-d --delete"):
            yield Effect("hold", names=([*self.operands, "HEAD"][1],))

    def on_merge(self) -> Iterator[Effect]:
        yield Effect("hold", names=tuple(self.operands))

    def on_update_ref(self) -> Iterator[Effect]:
        ref, target, *_ = *self.operands, "", ""
        if ref == "refs/stash":
            yield Effect("unstash")
        elif ref == "HEAD" or ref.startswith("refs/heads/"):
            yield Effect("unref", names=(ref.removeprefix("refs/heads/"),), text=None if self.has("-d") else target)

    def on_push(self) -> Iterator[Effect]:
        if self.has("-n"):
            return
        remote, *specs = self.operands or [Arg()]
        forced = self.has("-f --force --force-with-lease")
        every = self.has("--all --branches --tags") or any("*" in spec for spec in specs)
        if self.has("--mirror --prune") or (every and (forced or any(spec[:1] == "+" for spec in specs))):
            yield Effect("rewrite", what="overwrite or delete every ref on the remote that differs from this clone")
            return
        for spec in specs or [Arg("HEAD")]:
            source, colon, target = spec.removeprefix("+").partition(":")
            branch = (target if colon else source).removeprefix("refs/heads/")
            if self.has("-d --delete") or not source:
                yield Effect("push", names=(remote, branch))
            elif forced or spec.startswith("+"):
                is_leased = not (self.has("-f --force") or spec.startswith("+") or self.follows_rewrite())
                yield Effect("push", names=(remote, branch), text=source, states=("leased",) if is_leased else ())
            else:
                yield Effect("hold", names=(source,))

    def follows_rewrite(self) -> bool:
        gits = (command.argv for command in self.line.commands if command.program == "git")
        return any(not {"--amend", "rebase", "reset"}.isdisjoint(argv) for argv in gits)

    def on_filter_branch(self) -> Iterator[Effect]:
        if not self.has("--analyze"):
            yield Effect("filter")

    on_filter_repo = on_filter_branch

    def on_reflog(self) -> Iterator[Effect]:
        if self.operands[:1] == ["delete"] and (stashes := [name for name in self.operands if "stash@" in name]):
            yield Effect("unstash", names=tuple(name.removeprefix("refs/") for name in stashes))
        if self.operands[:1] == ["expire"] and {"now", "all", "0"} & {
            *self.args.values("--expire --expire-unreachable")
        }:
            what = "erase the reflog, which is the way back to dropped commits and stashes"
            yield Effect("repository", what=what, safer="Let git expire it in its own time.")

    def on_worktree(self) -> Iterator[Effect]:
        paths = tuple(self.line.paths(self.command, self.operands[1:2]))
        if self.operands[:1] == ["add"]:
            yield Effect("write", paths)
        elif self.operands[:1] == ["remove"]:
            yield Effect("delete", paths, states=STATES if self.has("-f --force") else ("clean",), deep=True)

    def on_clone(self) -> Iterator[Effect]:
        if self.operands:
            name = self.operands[1:2] or [Arg(os.path.basename(self.operands[0]).removesuffix(".git"))]
            yield Effect("write", tuple(self.line.paths(self.command, name)))

    def on_submodule(self) -> Iterator[Effect]:
        if self.operands[:1] == ["deinit"] and self.has("-f --force"):
            yield Effect("delete", tuple(self.line.paths(self.command, self.operands[1:])), states=STATES, deep=True)
        if self.has("-f --force") or self.operands[:1] == ["foreach"]:
            yield Effect("unknown")

    def on_config(self) -> Iterator[Effect]:
        operands = [word for word in self.operands if word not in ("set", "unset")]
        if operands and operands[0].lower() == "core.hookspath" and "get" not in self.operands:
            yield Effect("unhook", text=[*operands, ".git/hooks"][1])
