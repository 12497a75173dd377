"""The effects of git's commands. Which files and commits they come to is for the resolvers to find out."""

from __future__ import annotations

import os

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import STATES, Effect, is_path
from nosayso.guard.flow import followed
from nosayso.guard.git_refs import RefCommand
from nosayso.guard.tables import words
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
        git = GitCommand(line, command.replace(cwd=folder, fallbacks=()), folder, rest[0], rest[1:])
        effects = [*git.skipped_hooks(settings), *getattr(git, f"on_{rest[0].replace('-', '_')}", list)()]
        reader.add(command, (effect.replace(folder=folder) for effect in effects))


def _alias(folder: str, name: str) -> str:
    from nosayso.kernel.git import Git
    from nosayso.kernel.project import find

    project = find(folder)
    is_name = name.replace("-", "").isalnum() and len(name) < 100
    return Git(project).text("config", "--get", f"alias.{name}") if project.top and is_name else ""


class GitCommand(RefCommand):
    def discard(self, specs: Sequence[Arg], states: tuple[str, ...]) -> Iterator[Effect]:
        known = [str(spec) for spec in specs if not spec.unknown]
        if unknown := [spec for spec in specs if spec.unknown]:
            from nosayso.guard.listing import listed_by_git

            known += [*listed_by_git(unknown)[1], *self.line.paths(self.command, unknown)]
            yield Effect("unknown")
        is_unstaged = any("reset" in argv or "--staged" in argv for argv in self.earlier())
        yield Effect("discard", names=tuple(known), states=TRACKED if is_unstaged else states)
        if states == TRACKED:  # The content comes from a commit, which need not be HEAD.
            yield Effect("write", tuple(self.line.paths(self.command, specs)), deep=True)

    def on_diff(self) -> Iterator[Effect]:
        if self.has("--no-index"):
            paths = tuple(self.line.paths(self.command, self.operands))
            yield from followed(self.line, self.command, Effect("show", paths))
        elif any(redirect.writes and redirect.fd == 1 for redirect in self.command.redirects):
            specs = tuple(spec for spec in self.operands if spec != "HEAD") or EVERYTHING
            side = ("staged",) if self.has("--cached --staged") else ("unstaged",)
            states = TRACKED if "HEAD" in self.operands else side
            yield Effect("save", names=specs, states=() if self.has("--stat --name-only") else states)

    def on_reset(self) -> Iterator[Effect]:
        if self.has("--hard --har"):
            yield Effect("discard", names=EVERYTHING, states=TRACKED)
        elif self.has("--merge"):
            yield Effect("discard", names=EVERYTHING, states=("staged",))
        if self.has("--hard --har --keep --merge") and self.operands:
            yield Effect("unref", names=("HEAD",), text=self.operands[0])

    def on_checkout(self) -> Iterator[Effect]:
        before, after = self.args.before, self.args.after
        is_spec = before and (before[0].glob or before[0].unknown or before[0][:1] == ":" or "*" in before[0])
        if before and not after and (is_spec or os.path.lexists(self.line.path(self.command, before[0]) or "")):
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
        from nosayso.guard.transfers import transferred

        for effect in transferred(self.line, self.command, "move", {}, self.args):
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
            taken = ("staged",) if self.has("--staged") else states
            yield Effect("stash", names=tuple(specs) or EVERYTHING, states=taken)

    def on_add(self) -> Iterator[Effect]:
        if not self.has("-n -N --intent-to-add") and (self.operands or self.has("-A -u --all --update")):
            states = STATES if self.has("-f --force") else TRACKED if self.has("-u --update") else STATES[:3]
            yield Effect("stage", names=tuple(self.operands) or EVERYTHING, states=states)

    def on_commit(self) -> Iterator[Effect]:
        if self.has("-a --all") or self.operands:
            yield Effect("stage", names=tuple(self.operands) or EVERYTHING, states=TRACKED)
        yield Effect("commit", text="\n".join([*self.args.values("-m --message"), self.command.stdin or ""]))

    def on_worktree(self) -> Iterator[Effect]:
        paths = tuple(self.line.paths(self.command, self.operands[1:2]))
        if self.operands[:1] == ["add"]:
            yield Effect("write", paths)
            for branch in self.args.values("-B"):
                yield Effect("unref", names=(branch,), text=[*self.operands[2:], "HEAD"][0])
        elif self.operands[:1] == ["remove"]:
            yield Effect("delete", paths, states=STATES if self.has("-f --force") else ("clean",), deep=True)

    def on_clone(self) -> Iterator[Effect]:
        yield from self.on_remote()
        if self.operands:
            name = self.operands[1:2] or [Arg(os.path.basename(self.operands[0]).removesuffix(".git"))]
            yield Effect("write", tuple(self.line.paths(self.command, name)))

    def on_submodule(self) -> Iterator[Effect]:
        if self.operands[:1] == ["deinit"] and self.has("-f --force"):
            yield Effect("delete", tuple(self.line.paths(self.command, self.operands[1:])), states=STATES, deep=True)
        if self.has("-f --force") or self.operands[:1] == ["foreach"]:
            yield Effect("unknown")
