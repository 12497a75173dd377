import json
import re

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nosayso.kernel import render
from nosayso.kernel.finding import Finding
from nosayso.kernel.project import CONFIG, find
from nosayso.kernel.render.markdown import as_markdown
from nosayso.kernel.render.sarif import as_sarif
from support.projects import calc
from support.toolchains import MODULES, needs_package
from support.world import KEY

PIECES = ["`", "```", "|", "\\", "\n", "\r", " ", "<b>", "[a](b)", "@team", "#1", "*", "::error::", "##[error]", "~~~"]
hostile = st.lists(st.sampled_from([*PIECES, "\u2028", "\x1b[2J", "\udc80", "x"]), max_size=8).map("".join)
FINDINGS = [
    Finding("flaky", "warn", "One flaky.", "1 flaky", outcome="passed"),
    Finding("skip", "stop", "a b#é.py:7 skips [it](1).", keys=("a b#é.py:7 skips",), path="a b#é.py", line=7),
    Finding("package", "note", "A folder.", path="."),
    Finding("outside", "note", "Elsewhere.", path="../../x.py", line=3),
]


def commands_in(text):
    """As GitHub's runner looks for them."""
    return [line for line in text.splitlines() if line.lstrip().startswith("::") or "##[" in line]


def results(findings, repo, folder=""):
    return json.loads(as_sarif(findings, find(str(repo / folder)), ["gone.py", "b.py"]))["runs"][0]["results"]


@given(hostile)
def test_quoted_text_stays_code_in_markdown(text):
    finding = Finding(f"r{text}", "stop", text, details=(text, text), path=f"p{text}", line=1)
    page = as_markdown([finding], f"r{text}", [("A", "B"), (text, "last")])
    html = MarkdownIt("commonmark").enable("table").render(page)
    outside = re.sub(r"(?s)<code[^>]*>.*?</code>|\s", "", html)
    assert outside == (
        "<h3>nosayso✗failed</h3><p></p><table><thead><tr><th>A</th><th>B</th></tr></thead>"
        "<tbody><tr><td></td><td></td></tr></tbody></table><p><strong>Blocks:</strong>in</p><pre></pre>"
    )
    assert "<td><code>last</code></td>" in html
    assert not commands_in(page)


@given(hostile)
def test_nothing_printed_is_a_workflow_command_and_json_loses_nothing(text):
    assert not commands_in(render.inert(text))
    assert not commands_in(document := render.as_json([text]))
    assert json.loads(document) == [text.replace("\udc80", "?")]


def test_markdown_fits_in_a_comment_and_keeps_what_blocks():
    page = as_markdown([*[Finding("noise", "warn", "x" * 1000)] * 500, Finding("grave", "stop", "Grave.")], "")
    assert len(page) < 65_536
    assert "Grave." in page
    assert "more findings" in page


def test_a_test_named_after_a_secret_is_not_one():
    assert render.line("tests/a.py::TestPassword::test_length") == "tests/a.py::TestPassword::test_length"


def test_each_result_has_a_place_from_the_top_of_the_repository(repo):
    repo.write({f"web/{CONFIG}": "", "b.py": ""})
    found = results(FINDINGS, repo, "web")
    places = [result["locations"][0]["physicalLocation"] for result in found]
    assert [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places] == [
        ("web/a%20b%23%C3%A9.py", 7),
        *[("b.py", 1)] * 3,
    ]
    assert [result["level"] for result in found] == ["error", "warning", "note", "note"]
    assert found[0]["message"]["text"] == r"a b#é.py:7 skips \[it\](1)."


def test_fingerprints_differ_between_results_and_outlive_a_moved_line(repo):
    def marks(findings):
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results(findings, repo)]

    moved = FINDINGS[1].replace(line=9, keys=("a b#é.py:9 skips",))
    assert marks([moved, FINDINGS[0].replace(keys=("another tree",))]) == marks(FINDINGS)[:2]
    assert len(set(marks(FINDINGS * 2))) == 8


@needs_package("@microsoft/jest-sarif")
@pytest.mark.parametrize("findings", [FINDINGS, []])
def test_sarif_fits_the_published_schema(repo, findings):
    schema = json.loads((MODULES / "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes())
    jsonschema.validate(json.loads(as_sarif(findings, find(str(repo.write({f"web/{CONFIG}": ""}) / "web")))), schema)


def test_one_run_writes_every_format_with_no_secret_and_no_command(repo):
    calc(repo).write(
        {"calc.py": f"def add(a, b):\n    raise OSError('##[error]{KEY}')\n\n\ndouble = lambda a: a * 2\n"}
    )
    outputs = [f"--output={name}=../out/{name}" for name in ("json", "sarif", "markdown")]
    done = repo.nosayso("check", *outputs, "--attest", "../out/statement", "--message", f"All tests pass with {KEY}.")
    texts = [done.stdout, *(file.read_text(encoding="utf-8") for file in (repo / "../out").iterdir())]
    assert (done.returncode, len(texts)) == (1, 5)
    for text in texts:
        assert ("test_adding" in text, KEY[4:20] in text, commands_in(text)) == (True, False, [])


@pytest.mark.parametrize("options", [["--output", "out.sarif"], ["--json", "--format", "sarif"], ["--format", "xml"]])
def test_a_format_that_cannot_be_given_is_refused(repo, options):
    assert repo.nosayso("check", "--no-run", *options).returncode == 2
