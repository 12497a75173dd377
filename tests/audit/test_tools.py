import json
import os
import re
import sys
import threading
from http.client import IncompleteRead
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from nosayso.audit import dimensions, tool_output, tool_plan, tools, yanked
from nosayso.audit.pins import pins
from nosayso.kernel import project
from support.auditing import audit, found
from support.repo import needs, posix_only
from support.toolchains import MODULES, needs_package

PYPI = "https://pypi.org/simple"
# Cut down from what each tool prints.
REPORTS = {
    "vulture": ("a.py:6: unreachable code after 'return' (100% confidence)", "unreachable"),
    "deptry": ("Scanning 1 file...\n\na.py:1:12: DEP001 'yaml' imported but missing", "DEP001"),
    "pip-audit": ('{"dependencies": [{"name": "a", "version": "1", "vulns": [{"id": "PYSEC-1"}]}]}', "PYSEC-1"),
    "eslint": ('[{"filePath": "/b.js", "messages": [{"ruleId": "no-empty", "line": 1, "message": "m"}]}]', "no-empty"),
    "oxlint": ("b.js:1:20: eval can be harmful. [Warning/eslint(no-eval)]\r\n", "no-eval"),
    "biome": ("::error title=lint/security/noGlobalEval,file=b.js,line=1,endLine=1,col=2::No.", "noGlobalEval"),
    "tsc": ("a.ts(2,87): error TS2322: Type 'string' is not assignable to type 'number'.", "TS2322"),
    "knip": ('{"issues": [{"file": "a.ts", "files": [], "exports": [{"name": "g", "line": 3}]}]}', "exports"),
    "staticcheck": ("main.go:3:6: func unused is unused (U1000)", "U1000"),
    "govulncheck": (
        '{\n"config": {}\n}\n{\n"finding": {"osv": "GO-1", "trace": [{"module": "m", "function": "F"}]}\n}',
        "GO-1",
    ),
    "cargo-audit": (
        '{"warnings": {"yanked": [{"kind": "yanked", "advisory": null, "package": {"name": "a"}}]}}',
        "yanked",
    ),
    "osv-scanner": (
        '{"results": [{"packages": [{"package": {"name": "a"}, "vulnerabilities": [{"id": "G-1"}]}]}]}',
        "G-1",
    ),
    "gitleaks": ('[\n {\n "RuleID": "github-pat", "File": "a.sh", "StartLine": 1\n }\n]', "github-pat"),
}


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_is_read_and_its_rule_has_a_dimension(name):
    (text, rule), tool = REPORTS[name], tools.table()[name]
    (row,) = (row for row in tool_output.rows(tool, text) if row["rule"])
    assert (row["rule"], bool(row["message"]), row.get("when", "yes") != "") == (rule, True, True)
    assert any(re.fullmatch(regex, rule) for regex in tool["rules"].values())


def test_every_tool_names_real_dimensions():
    for tool in tools.table().values():
        assert set(tool.get("covers", ())) <= tool["rules"].keys() <= dimensions.every().keys()
        assert bool(tool.get("covers")) == ("install" in tool)


def gaps(repo, *arguments):
    return {gap["name"]: gap["reason"] for gap in audit(repo, *arguments)["unchecked"]}


def with_tsc(repo, body):
    """A program of the project's own, which notes each run."""
    script = f"#!{sys.executable}\nimport sys, time\nopen({str(repo.path.parent / 'ran')!r}, 'a').write('x')\n{body}\n"
    repo.commit({".gitignore": "node_modules", "tsconfig.json": "{}", "a.ts": "a()\n", "node_modules/.bin/tsc": script})
    (repo / "node_modules/.bin/tsc").chmod(0o755)
    return repo.path.parent / "ran"


@posix_only
def test_the_project_s_code_runs_only_once_trusted_or_when_asked_and_not_twice(repo):
    ran = with_tsc(repo, "")
    assert (gaps(repo), ran.exists()) == ({"tsc": "It would run the project's code. Pass --run."}, False)
    repo.commit({".nosayso/config.toml": ""})
    assert (list(gaps(repo)), ran.exists()) == (["tsc"], False)
    project.find(repo.root).trust([])
    assert (list(gaps(repo, "--no-run")), ran.exists()) == (["tsc"], False)
    assert (gaps(repo), gaps(repo.write({"notes.md": "Hello"})), ran.read_text()) == ({}, {}, "x")
    assert (gaps(repo.write({"a.ts": "b()\n"})), ran.read_text()) == ({}, "xx")


@posix_only
def test_in_ci_a_config_is_enough(repo, monkeypatch):
    monkeypatch.setenv("CI", "true")
    ran = with_tsc(repo.write({".nosayso/config.toml": ""}), "")
    assert (gaps(repo, "--no-base"), ran.exists()) == ({}, True)


@posix_only
@pytest.mark.parametrize(
    ("body", "reason"),
    [("sys.exit('no such option')", "It failed: no such option"), ("time.sleep(30)", "It took over 0.3 s.")],
)
def test_a_tool_that_gives_no_answer_is_unchecked_and_strict_fails_on_that(repo, body, reason):
    with_tsc(repo.write({".nosayso/config.toml": "[audit]\nseconds = 0.3"}), body)
    result = audit(repo, "--run")
    assert (result["status"], result["dimensions"]["typing"]["outcome"]) == (0, "unchecked")
    assert result["unchecked"][0]["reason"].startswith(reason)
    assert audit(repo.commit({".nosayso/config.toml": 'profile = "strict"'}), "--no-run")["status"] == 1


@posix_only
def test_where_a_tool_fails_at_the_base_its_findings_only_warn(repo):
    with_tsc(repo, "print('a.ts(1,1): error TS1: no') if 'b' in open('a.ts').read() else 0\nsys.exit(1)")
    result = audit(repo.write({"a.ts": "b()\n"}), "--run")
    assert (result["status"], [one["action"] for one in result["findings"]]) == (0, ["warn"])
    assert result["unchecked"][0]["reason"].startswith("It could not tell new from old.")


def test_a_missing_tool_says_what_to_install(repo, monkeypatch):
    monkeypatch.setitem(tools.table()["eslint"], "run", "eslint-that-is-absent .")
    assert gaps(repo.commit({"eslint.config.js": ""}), "--run") == {"eslint": "It is not installed. Run `npm install`."}


@needs("mypy")
def test_a_type_error_that_an_edit_causes_in_another_file_is_new(repo):
    user = "from a import f\n\nx: int = f()\ny: str = 1\n"
    repo.commit({"mypy.ini": "[mypy]\n", "a.py": "def f() -> int:\n    return 1\n", "b.py": user})
    assert found(repo.write({"a.py": "def f() -> str:\n    return ''\n"}), "--run") == ["b.py:3 mypy/assignment"]


@needs_package("typescript")
def test_tsc_checks_the_code_where_the_tsconfig_only_refers_to_others(repo, monkeypatch):
    monkeypatch.setenv("PATH", f"{MODULES / '.bin'}{os.pathsep}{os.environ['PATH']}")
    app = '{"include": ["src"], "compilerOptions": {"lib": ["es5"], "types": [], "skipLibCheck": true}}'
    repo.write({"tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}'})
    repo.write({"tsconfig.app.json": app, "src/a.ts": "export const a: number = ''\n"})
    assert found(repo, "--run") == ["src/a.ts:1 tsc/TS2322"]


def test_a_tool_is_asked_again_when_a_config_that_its_own_leads_to_changes(repo):
    files = {"a.py": "import os\n", "ruff.toml": 'extend = "conf/lint.toml"\n'}
    assert found(repo.write(files | {"conf/lint.toml": '[lint.per-file-ignores]\n"*" = ["F401"]\n'})) == []
    assert found(repo.write({"conf/lint.toml": ""})) == ["a.py:1 ruff/F401"]


def test_ruff_is_asked_again_when_a_notebook_changes(repo):
    def notebook(code):
        cell = {"cell_type": "code", "source": [code], "metadata": {}, "outputs": [], "execution_count": None}
        return {"a.ipynb": json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})}

    assert found(repo.write({"a.py": ""} | notebook("print(1)"))) == []
    assert found(repo.write(notebook("import os"))) == ["a.ipynb:1 ruff/F401"]


@needs("go")
def test_go_vet(repo, monkeypatch, go_cache):
    monkeypatch.setenv("GOCACHE", go_cache)
    repo.write(
        {"api/go.mod": "module x\ngo 1.21\n", "api/a.go": "package x\n\nfunc F(a int) int {\n\ta = a\n\treturn a\n}\n"}
    )
    assert found(repo, "--run") == ["api/a.go:4 go-vet/vet"]


@needs("cargo-clippy")
def test_clippy(repo):
    manifest = '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n'
    repo.write({"Cargo.toml": manifest, "src/lib.rs": 'fn old() {}\npub fn f() {\n    std::fs::remove_file("x");\n}\n'})
    assert found(repo, "--run") == ["src/lib.rs:1 clippy/dead_code", "src/lib.rs:3 clippy/unused_must_use"]


@pytest.fixture
def registry():
    """Answers each path with the JSON in `pages`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.asked.append(self.path)
            self.send_response(200 if self.path in server.pages else 404)
            self.end_headers()
            self.wfile.write(json.dumps(server.pages.get(self.path)).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.pages, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_yanked_releases_are_looked_up_only_when_asked_for(repo, registry):
    files = [("a_b-1.0-py3-none-any.whl", "Broken"), ("a-b-1.0.tar.gz", "Broken"), ("a_b-2.0-1-py3-none-any.whl", True)]
    files.append(("a_b-2.0.tar.gz", False))
    registry.pages["/a-b/"] = {"files": [{"filename": name, "yanked": mark} for name, mark in files]}
    registry.pages["/odd/"] = "<html>"
    config = f'[audit]\nindex = "{registry.url}"\noff = ["pip-audit"]'
    repo.commit({".nosayso/config.toml": config, "requirements.txt": "private==1\nA.B==2.0\n"})
    assert (gaps(repo), registry.asked) == ({"yanked": "It would ask the network. Pass --online."}, [])
    assert found(repo, "--online", "--no-base") == []
    (only,) = audit(repo.write({"requirements.txt": "private==1\nA.B[x]==1.0.0\n"}), "--online")["findings"]
    assert only["message"] == "requirements.txt:2  a-b 1.0.0 was yanked: Broken."
    assert "gave no list of files" in gaps(repo.write({"requirements.txt": "odd==1"}), "--online")["yanked"]


@needs("npm")
def test_npm_audit(repo, registry, monkeypatch):
    monkeypatch.setenv("npm_config_registry", registry.url)
    monkeypatch.setenv("npm_config_update_notifier", "false")
    advisory = {"id": 7, "title": "Pollution", "severity": "high", "vulnerable_versions": "<2"}
    registry.pages["/-/npm/v1/security/advisories/bulk"] = {"pad": [advisory]}
    registry.pages["/pad"] = {"name": "pad", "versions": {"1.0.0": {"name": "pad", "version": "1.0.0"}}}
    manifest = {"dependencies": {"pad": "1.0.0"}}
    lock = {"lockfileVersion": 3, "packages": {"": manifest, "node_modules/pad": {"version": "1.0.0"}}}
    repo.write({"package.json": json.dumps(manifest), "package-lock.json": json.dumps(lock, indent=2)})
    (only,) = audit(repo, "--online")["findings"]
    assert only["message"] == "package-lock.json:9  pad <2: Pollution (high)"


def test_packages_from_elsewhere_are_not_looked_up():
    sources = {"a": f'registry = "{PYPI}"', "b": 'registry = "https://corp.example/simple"', "c": 'editable = "."'}
    lock = "".join(
        f'[[package]]\nname = "{name}"\nversion = "1"\nsource = {{ {at} }}\n' for name, at in sources.items()
    )
    assert pins("uv.lock", lock, PYPI) == [("a", "1")]
    assert pins("requirements.txt", "# x==1\nA_b==1.2 \\\n  --hash=sha256:00\nc>=1\nd==1.*\n-e .\n", PYPI) == [
        ("a-b", "1.2")
    ]


@posix_only
def test_no_tool_waits_on_a_pipe(repo):
    repo.commit({".nosayso/config.toml": "[audit]\nseconds = 20\n"}).write({"a.py": "import os\n"})
    os.mkfifo(repo / "pipe.py")
    report = json.dumps(audit(repo))
    assert ("F401" in report, "It took over" in report) == (True, False)


@posix_only
def test_a_report_with_the_line_ends_of_windows_is_read_alike(repo, monkeypatch):
    monkeypatch.setitem(tools.table()["tsc"], "lines", r"^(?P<path>\S+) (?P<message>\w+) (?P<rule>\w+)$")
    with_tsc(repo, r"sys.stdout.write('a.ts no TS1\r\n')")
    assert found(repo, "--run", "--no-base") == ["a.ts:0 tsc/TS1"]


def test_windows_takes_no_tool_from_the_working_folder(tmp_path, monkeypatch):
    for name in ("vulture.bat", "bin/vulture", "bin/vulture.cmd"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(tmp_path / "bin")]))
    monkeypatch.setattr(tool_plan.process, "sys", SimpleNamespace(platform="win32"))
    subject = SimpleNamespace(off={"ruff"}, online=False, project=project.Project(str(tmp_path)))
    subject.matching = lambda regex: ["a.py"] if re.search(regex, "a.py") else []
    jobs, _ = tool_plan.plan(subject, ["dead-code"], run=False)
    assert [job.program for job in jobs] == [str(tmp_path / "bin/vulture.cmd")]


def test_an_index_that_breaks_off_leaves_the_releases_unchecked(monkeypatch):
    def cut_short(*_, **__):
        raise IncompleteRead(b"")

    monkeypatch.setattr(yanked, "urlopen", cut_short)
    (gap,) = yanked.faults(None, "requirements.txt", "http://127.0.0.1", [("a", "1")])
    assert "Try again" in gap.reason
