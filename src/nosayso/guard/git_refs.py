"""The effects of git's commands on branches, remotes and hooks. `git_effects` adds those on files."""

from __future__ import annotations

from nosayso.guard.arguments import Arguments
from nosayso.guard.effect import Effect
from nosayso.guard.tables import table, words
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nosayso.guard.line import Line
    from nosayso.kernel.shell import Command


class RefCommand:
    """One git command. The method `on_<verb>` gives its effects."""

    def __init__(self, line: Line, command: Command, folder: str, verb: str, args: Sequence[Arg]) -> None:
        self.line, self.command, self.folder, self.verb = line, command, folder, verb
        self.args = Arguments(args, table()["git"]["options"].get(verb, ""))
        self.has, self.operands = self.args.has, self.args.operands

    def earlier(self) -> list[tuple[Arg, ...]]:
        """The git commands that come before this one on its line."""
        gits = [command.argv for command in self.line.running("git")]
        return gits[: gits.index(self.command.argv)] if self.command.argv in gits else []

    def skipped_hooks(self, settings: dict[str, str]) -> Iterator[Effect]:
        env = self.command.env
        off = any(env.get(name) in ("0", "false") for name in words("git", "hooks_off"))
        off = off or any(env.get(name, "") not in ("", "0") for name in words("git", "hooks_skip"))
        off = off or any(name.startswith("GIT_CONFIG_") and "hookspath" in env[name].lower() for name in env)
        flags = "--no-verify --no-verif --no-veri" + (" -n" if self.verb == "commit" else "")
        if self.verb in table()["git"]["hooks"] and (off or self.has(flags) or "core.hookspath" in settings):
            names = tuple(table()["git"]["hooks"][self.verb].split())
            yield Effect("unhook", names=names, text=settings.get("core.hookspath"))

    def on_fetch(self) -> Iterator[Effect]:
        for spec in self.operands[1:]:
            source, _, branch = spec.removeprefix("+").partition(":")
            if branch and (spec.startswith("+") or self.has("-f --force")) and "remotes/" not in branch:
                target = f"{self.operands[0]}/{source.removeprefix('refs/heads/')}"
                yield Effect("unref", names=(branch.removeprefix("refs/heads/"),), text=target)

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

            filters = [pattern_of(Arguments(one.argv[1:], "-e"))[0] for one in chain if one.program.endswith("grep")]
            globs = Arguments(lister[2:], "--format --sort --no-merged").operands
            filters += ["^" + glob.removeprefix("refs/heads").lstrip("/").replace("*", ".*") for glob in globs[:1]]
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
        is_rewritten = any(not {"--amend", "rebase", "reset"}.isdisjoint(argv) for argv in self.earlier())
        for spec in specs or [Arg("HEAD")]:
            source, colon, target = spec.removeprefix("+").partition(":")
            branch = (target if colon else source).removeprefix("refs/heads/")
            if self.has("-d --delete") or not source:
                yield Effect("push", names=(remote, branch))
            elif forced or spec.startswith("+"):
                is_leased = not (self.has("-f --force") or spec.startswith("+") or is_rewritten)
                yield Effect("push", names=(remote, branch), text=source, states=("leased",) if is_leased else ())
            else:
                yield Effect("hold", names=(source,))

    def on_filter_branch(self) -> Iterator[Effect]:
        if not self.has("--analyze"):
            yield Effect("filter")

    on_filter_repo = on_filter_branch

    def on_reflog(self) -> Iterator[Effect]:
        if self.operands[:1] == ["delete"] and (stashes := [name for name in self.operands if "stash@" in name]):
            yield Effect("unstash", names=tuple(name.removeprefix("refs/") for name in stashes))
        times = self.args.values("--expire --expire-unreachable")
        if self.operands[:1] == ["expire"] and any(time in ("now", "all", "0") for time in times):
            what = "erase the reflog, which is the way back to dropped commits and stashes"
            yield Effect("repository", what=what, safer="Let git expire it in its own time.")

    def on_remote(self) -> Iterator[Effect]:
        yield Effect("configure", text=" ".join(self.operands))

    def on_config(self) -> Iterator[Effect]:
        yield from self.on_remote()
        operands = [word for word in self.operands if word not in ("set", "unset")]
        if operands and operands[0].lower() == "core.hookspath" and "get" not in self.operands:
            yield Effect("unhook", text=[*operands, ".git/hooks"][1])
