"""A script is read in the packages that would run it, and in no others. No command here is ever run."""

import json

import pytest

DROP = "prisma migrate reset --force"
PACKAGES = {
    "": {"name": "shop", "scripts": {"tidy": DROP, "all": "turbo run reset"}},
    "packages/db": {"name": "@shop/db", "scripts": {"reset": DROP, "tidy": "rm -rf dist", "wipe": "rm notes.md"}},
    "packages/old": {"name": "old", "scripts": {"drop": DROP}},
    "apps/site/web": {"name": "web", "scripts": {"reset": "rm -rf .next", "tidy": "rm -rf dist"}},
    "apps/node_modules/dep": {"name": "dep", "scripts": {"drop": DROP}},
}
PATTERNS = ["packages/*", "apps/**", "!packages/old"]
STOPPED = """
pnpm --filter @shop/db reset
pnpm -F db run reset
pnpm --filter=./packages/* reset
pnpm --filter @shop/db... reset
pnpm --filter '...[main]' reset
pnpm --filter '!web' reset
pnpm --filter shop tidy
pnpm -r reset
pnpm -C packages/db -w tidy
cd apps/site/web && pnpm -F db reset
npm run reset -w @shop/db
npm --workspace packages/db run reset
npm run reset -ws --if-present
yarn workspace @shop/db reset
yarn workspaces run reset
yarn workspaces foreach -A run reset
bun run --filter '*' reset
npx turbo tidy reset
npx lerna run reset --scope @shop/db
pnpm all
pnpm -F db wipe
"""
PASSED = """
pnpm --filter web reset
pnpm --filter @shop/db tidy
pnpm --filter '!@shop/*' reset
pnpm --filter '*' tidy
pnpm -r tidy
pnpm -r drop
pnpm reset -r
pnpm all --filter web
npm run tidy --workspaces
npm run reset -w web
yarn workspace web reset
turbo run tidy
npx lerna reset
"""


@pytest.mark.parametrize("declared", ["pnpm", "list", "table"])
def test_a_script_is_judged_where_it_would_run(world, declared):
    own = {"list": {"workspaces": PATTERNS}, "table": {"workspaces": {"packages": PATTERNS}}}.get(declared, {})
    files = {f"./{at}/package.json": json.dumps(one if at else one | own) for at, one in PACKAGES.items()}
    files |= {} if own else {"pnpm-workspace.yaml": "\ufeffpackages:\r\n" + "".join(f"- '{p}'\r\n" for p in PATTERNS)}
    world.repo.write(files | {"packages/db/notes.md": "Mine.\n"})
    lines = [*STOPPED.strip().splitlines(), *PASSED.strip().splitlines()]
    assert [line for line in lines if world.assess("Bash", command=line).findings] == STOPPED.strip().splitlines()


@pytest.mark.parametrize("text", ["packages: [", "packages: 3", "- a", "packages: [3, {a: b}]", ""])
def test_a_broken_workspace_has_only_its_own_scripts(world, text):
    world.repo.write({"pnpm-workspace.yaml": text, "package.json": json.dumps(PACKAGES[""])})
    assert not world.assess("Bash", command="pnpm -F db reset").findings
    assert world.assess("Bash", command="pnpm -r tidy").findings
