"""Runners that are too heavy to install: a stand-in writes the report or prints the text that they would."""

import os

import pytest

from nosayso.kernel.check import Tally

JUNIT = """<testsuite>
  <testcase classname="shop.CartTest" name="adds"/>
  <testcase classname="shop.CartTest" name="later"><skipped/></testcase>
  <testcase classname="shop.CartTest" name="totals"><failure message="expected:&lt;41&gt;">trace</failure></testcase>
</testsuite>"""
DOTNET = """  Failed Shop.CartTests.Totals [3 ms]
  Error Message:
   Assert.Equal() Failure: Values differ
Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5, Duration: 9 ms - Shop.dll (net8.0)
"""


@pytest.mark.parametrize(
    ("tool", "build", "folder"),
    [("mvn", "pom.xml", "target/surefire-reports"), ("gradle", "build.gradle", "build/test-results/test")],
)
def test_junit_reports_are_read_and_those_of_earlier_runs_are_not(run, repo, tool, build, folder):
    old = f"core/{folder}/TEST-Old.xml"
    repo.write({".gitignore": "target\nbuild\n", old: JUNIT.replace("Cart", "Old"), f"core/{build}": ""})
    os.utime(repo / old, (1, 1))
    script = f"open('core/{folder}/TEST-Cart.xml', 'w').write({JUNIT!r})\nexit(1)"
    result = run(f"python {tool} test", {tool: script})
    assert result.tally == Tally(1, 1, 1)
    assert [(c.id, c.file, c.detail) for c in result.failures] == [("shop.CartTest#totals", "core", "expected:<41>")]


def test_a_report_is_read_before_a_new_build_folder_is_removed(run):
    folder = "target/surefire-reports"
    script = f"import os\nos.makedirs('{folder}')\nopen('{folder}/TEST-Cart.xml', 'w').write({JUNIT!r})\nexit(1)"
    assert run("python mvn test", {"mvn": script, "pom.xml": ""}).tally == Tally(1, 1, 1)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_dotnets_output_is_read(run, line_end):
    text = DOTNET.replace("\n", line_end).encode()
    result = run("python t.py", {"t.py": f"import os\nos.write(1, {text!r})\nexit(1)"}, runner="dotnet")
    assert result.tally == Tally(4, 1, 0)
    assert [(c.id, c.detail) for c in result.failures] == [
        ("Shop.CartTests.Totals", "Assert.Equal() Failure: Values differ")
    ]
