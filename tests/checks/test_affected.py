import shutil

import pytest

from nosayso.checks.affected import quicker, without_absent
from nosayso.checks.run import execute
from nosayso.kernel.check import Check, Tally
from support.agent import Agent, configure

PACKAGES = dict.fromkeys(("package.json", "apps/a/package.json", "apps/a/demo/package.json", "ui/package.json"), "{}")
QUICK = "turbo run lint --affected --continue"
TURBO = """import os, sys, time
print(*sys.argv[1:], "cache", os.environ["TURBO_CACHE_DIR"], file=open("../calls", "a"))
if "--affected" in sys.argv or "--filter=./apps/a" in sys.argv:
    sys.exit(print("No tasks were executed as part of this run."))
time.sleep(0 if "--filter=./ui" in sys.argv or "--filter=...{./apps/a}" in sys.argv else 60)
"""


@pytest.mark.parametrize(
    ("line", "folder", "changed", "first"),
    [
        (QUICK, "", ["ui/a.ts", "ui/src/b.ts", "pnpm-lock.yaml"], "turbo run lint --filter=./ui --continue"),
        (QUICK, "", ["apps/a/demo/x.ts"], "turbo run lint --filter=./apps/a --filter=./apps/a/demo --continue"),
        (QUICK, "apps", ["apps/a/x.ts", "ui/a.ts"], "turbo run lint --filter=./a --continue"),
        (QUICK, "", ["turbo.json", "gone/package.json"], QUICK),
        ("turbo run lint --affected -F !docs", "", ["ui/a.ts"], "turbo run lint --affected -F !docs"),
        ("turbo run gen && mine --affected", "", ["ui/a.ts"], "turbo run gen && mine --affected"),
    ],
)
def test_turbo_is_held_to_the_packages_that_changed(repo, line, folder, changed, first):
    checks = quicker(Check("lint", "slow", dir=folder, affected=line), repo.write(PACKAGES).root, changed)
    assert (checks[0].run, len(checks)) == (first, 1 if first == line else 2)


def test_a_package_that_the_old_tree_lacks_is_not_asked_for_there(repo):
    repo.write(PACKAGES | {"a b/package.json": "{}"})
    check = Check("lint", "slow", affected=QUICK)
    both, new, old = (quicker(check, repo.root, paths) for paths in (["a b/x", "ui/x"], ["a b/x"], ["ui/x"]))
    shutil.rmtree(repo / "a b")
    assert [without_absent(each, repo.root) for each in both] == [each.run for each in old]
    for each in new:
        assert execute(each, repo.root, seconds=9, origin=repo.root).tally == Tally()


@pytest.mark.parametrize(
    ("path", "said"),
    [("ui/x.ts", "lint clean"), ("apps/a/x.ts", "lint clean"), ("x.ts", "lint unchecked: no task ran")],
    ids=["its dependents are too slow", "only its dependents have the task", "no package"],
)
def test_committed_work_is_checked_and_a_run_of_no_task_is_no_pass(repo, path, said):
    config = f"[gate]\nbudget = 4\n[checks.lint]\nrun = 'python turbo.py'\naffected = 'python turbo.py {QUICK[6:]}'\n"
    configure(repo.write(PACKAGES | {"turbo.py": TURBO, path: "let a = 1;\n"}), config).commit()
    agent = Agent(repo, "Go.").edit(path, "1", "2").run("git commit -qam x")
    assert said in agent.stop("Done.").receipt
    [cache] = {line.partition("cache ")[2] for line in (repo / "../calls").read_text().splitlines()}
    assert not cache.startswith(repo.root)


@pytest.mark.parametrize("affected", ["", QUICK, "cd web && turbo run test --affected"])
def test_the_projects_own_filters_are_never_dropped(repo, affected):
    check = Check("tests", "cd web && turbo run test --filter=./app", affected=affected)
    assert without_absent(check, repo.root) == check.run
