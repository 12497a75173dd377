import json
import re
from pathlib import Path

import pytest

from nosayso.checks import console, runners
from nosayso.install.detect import detect
from nosayso.kernel import packs

PY = {"pyproject.toml": "[build-system]\n", "tests/test_a.py": "def test_a(): pass\n"}
CASE = "import unittest\nclass T(unittest.TestCase): pass\n"
GO = {"go.mod": "module m\n", "a/a_test.go": ""}
WORKSPACE = {"pnpm-workspace.yaml": "packages:\n  - packages/*\n"}


def package(scripts=None, folder=".", **more):
    return {f"{folder}/package.json": json.dumps({"scripts": scripts or {}, **more})}


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


JS = package({"test": "vitest"})
PROJECTS = {
    "nothing": ({"README.md": ""}, []),
    "pytest": (PY, ["pytest"]),
    "loose tests": ({"calc.py": "", "tests/test_a.py": "def test_a(): pass"}, ["python -m pytest"]),
    "unittest": ({"test_a.py": CASE}, ["python -m unittest"]),
    "unittest folder": ({"tests/test_a.py": CASE}, ["python -m unittest discover -s tests"]),
    "django": ({"manage.py": "import django"}, ["python manage.py test"]),
    "uv": (PY | {"uv.lock": ""}, ["uv run pytest"]),
    "uv extra": (
        PY | {"uv.lock": "", "pyproject.toml": "[build-system]\n[project.optional-dependencies]\nt = ['pytest>=8']"},
        ["uv run --extra t pytest"],
    ),
    "poetry": (PY | {"poetry.lock": ""}, ["poetry run pytest"]),
    "tox": (PY | {"tox.ini": "[testenv]\n"}, ["tox -e py"]),
    "ruff and mypy, as saved on Windows": (
        {"pyproject.toml": "\ufeff[tool.ruff]\r\n[tool.mypy]\r\nfiles = ['a']\r\n"},
        ["ruff check", "mypy"],
    ),
    "broken pyproject": (PY | {"uv.lock": "", "pyproject.toml": "[build-system"}, ["uv run pytest"]),
    "npm": (
        package({"test": "jest", "lint": "eslint .", "typecheck": "tsc"}),
        ["npm test", "npm run lint", "npm run typecheck"],
    ),
    "pnpm": (JS | {"pnpm-lock.yaml": ""}, ["pnpm test"]),
    "yarn": (package({"test": "jest"}, packageManager="yarn@4.1.0"), ["yarn test"]),
    "bun": (JS | {"bun.lock": ""}, ["bun run test"]),
    "bun:test": (package() | {"a.test.ts": "import 'bun:test'"}, ["bun test"]),
    "node:test": (package() | {"a.test.mjs": "import 'node:test'"}, ["node --test"]),
    "no script": (package(devDependencies={"vitest": "3"}), ["npx vitest run"]),
    "placeholder": (package({"test": 'echo "Error: no test specified" && exit 1'}), []),
    "a script that rewrites": (package({"lint": "npm run lint:js", "lint:js": "eslint --fix ."}), []),
    "broken package.json": ({"package.json": "{"}, []),
    "go": (GO | {".golangci.yml": ""}, ["go test ./...", "golangci-lint run"]),
    "rust": ({"Cargo.toml": "[package]"}, ["cargo test"]),
    "maven": ({"pom.xml": "", "core/pom.xml": ""}, ["mvn test"]),
    "gradle": ({"settings.gradle.kts": "", "gradlew": "", "app/build.gradle.kts": ""}, ["./gradlew test"]),
    "dotnet": ({"A.sln": "", "tests/A/A.csproj": "xunit"}, ["dotnet test"]),
    "make": ({"Makefile": "test: all\n\t./t\nlint: fmt\n\tvet\nfmt:\n\tgofmt -w .\n"}, ["make test"]),
    "just": ({"justfile": "test *args:\n  ./t\n"}, ["just test"]),
    "mise": ({"mise.toml": "[tasks.test]\nrun = './t'\n"}, ["mise run test"]),
    "turbo": (package() | WORKSPACE | {"turbo.json": '{"tasks": {"test": {}}}'}, ["pnpm exec turbo run test"]),
    "nx": (package() | {"nx.json": "{}"}, ["npx nx run-many -t test"]),
    "others' code": (under("node_modules/a", JS) | under("examples/a", PY) | under("tests/data", GO), []),
}


@pytest.mark.parametrize(("files", "commands"), PROJECTS.values(), ids=PROJECTS)
def test_each_kind_of_project_gets_its_commands(repo, files, commands, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda program, **_: program)
    checks = detect(repo.write(files).root)
    assert [check.run for check in checks] == commands
    assert all((check.by, check.dir) == ("nosayso", "") for check in checks)


@pytest.mark.parametrize("lock", ["uv.lock", "poetry.lock"])
def test_a_launcher_that_is_not_installed_is_left_out(repo, lock, monkeypatch):
    monkeypatch.setenv("PATH", repo.root)
    assert [check.run for check in detect(repo.write(PY | {lock: ""}).root)] == ["pytest"]


def test_each_project_of_a_monorepo_has_its_own_check(repo):
    rust = {"Cargo.toml": "[workspace]", "core/Cargo.toml": "[package]"}
    repo.write(under("api", PY) | under("apps/web", JS) | under("cli", GO) | under("cli/x", GO) | under("rs", rust))
    assert [(check.name, check.dir, check.run) for check in detect(repo.root)] == [
        ("api-tests", "api", "pytest"),
        ("web-tests", "apps/web", "npm test"),
        ("cli-tests", "cli", "go test ./..."),
        ("x-tests", "cli/x", "go test ./..."),
        ("rs-tests", "rs", "cargo test --workspace"),
    ]


@pytest.mark.parametrize("script", ["pnpm -r test", "bun run --filter app test", "npm test --workspaces"])
def test_a_workspace_package_is_also_checked_when_a_sibling_that_it_uses_changes(repo, script):
    app = package({"test": "jest"}, "packages/app", name="app", dependencies={"lib": "workspace:*"})
    repo.write(package({"test": script}) | WORKSPACE | app | package({"test": "jest"}, "packages/lib", name="lib"))
    assert [(check.dir, check.paths) for check in detect(repo.root)] == [
        ("packages/app", ("/packages/app/", "/packages/lib/")),
        ("packages/lib", ()),
    ]


@pytest.mark.parametrize(
    ("script", "tasks"),
    [("turbo run test", "test"), ("turbo build test:unit 2>&1", "build test:unit"), ("turbo run -F a test", "")],
)
def test_turbo_gives_the_quicker_command(repo, script, tasks):
    repo.write(package({"test": script}) | WORKSPACE | package({"test": "jest"}, "packages/a"))
    quicker = tasks and f"pnpm exec turbo run {tasks} --affected --continue"
    assert [(check.run, check.affected) for check in detect(repo.root)][:1] == [("pnpm test", quicker)]


@pytest.mark.parametrize("script", ["turbo run lint", "bun run --filter a lint", "cd packages/a && npm run lint"])
def test_a_root_script_is_left_out_if_a_packages_script_behind_it_rewrites(repo, script):
    repo.write(package({"lint": script}) | WORKSPACE | package({"lint": "biome check --write"}, "packages/a"))
    assert detect(repo.root) == []


DRIVER = PY | {"requirements.txt": "psycopg[binary]\n"}


@pytest.mark.parametrize(
    ("files", "by"),
    [
        (PY | {"tests/conftest.py": "URL = 'postgresql://localhost/test'"}, "agent"),
        (DRIVER | {"tests/conftest.py": "from app.db import engine"}, "agent"),
        (DRIVER | {"tests/conftest.py": "engine = create_engine('sqlite://')"}, "nosayso"),
        (DRIVER, "nosayso"),
        (GO | {"go.mod": "require github.com/testcontainers/testcontainers-go v1"}, "agent"),
        (package({"pretest": "docker compose up -d", "test": "jest"}), "agent"),
        (package({"test": "playwright test"}), "agent"),
        (package({"test": "jest", "deploy": "docker push a"}), "nosayso"),
        ({"Makefile": "test: db\n\t./t\ndb:\n\tdocker compose up -d\n"}, "agent"),
    ],
)
def test_tests_that_look_as_if_they_need_a_service_are_the_agents_to_run(repo, files, by):
    assert [check.by for check in detect(repo.write(files).root)] == [by]


def test_the_manuals_file_is_all_that_a_new_toolchain_takes(repo, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
    (toolchain,) = re.findall(r"(?s)```toml\n(\[ecosystem.*?)```", manual)
    (added := tmp_path / "elixir.toml").write_text(toolchain)
    monkeypatch.setattr(packs, "files_in", lambda folder, usual=packs.files_in: [*usual(folder), str(added)])
    monkeypatch.setattr(runners, "_loaded", {})
    repo.write({"mix.exs": "", "test/cart_test.exs": ""})
    assert [check.run for check in detect(repo.root)] == ["mix test"]
    printed = "  1) test adds up (CartTest)\n     test/cart_test.exs:5\n"
    cases = console.cases(printed, runners.entry(runners.identify(["mix", "test"]).runner), lambda file, _: file)
    assert [(case.id, case.status) for case in cases] == [("test/cart_test.exs > adds up", "failed")]
