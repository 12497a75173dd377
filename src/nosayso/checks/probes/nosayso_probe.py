# mypy: ignore-errors
"""Reports each test of pytest or unittest as a line of JSON, from inside the project's own Python."""

import json
import os
import sys


def claim(runner):
    """A way to report, for the outermost run only: a test may itself run tests that are meant to fail."""
    folder = os.environ.pop("NOSAYSO_REPORTS", None)
    if not folder:
        return None
    report = os.path.join(folder, f"{runner}.{os.urandom(6).hex()}.jsonl")
    open(report, "w").close()

    def tell(file, title, status, **more):
        with open(report, "a") as lines:
            lines.write(json.dumps(dict(more, file=str(file), title=title, status=status)) + "\n")

    return tell


def selection():
    return json.loads(os.environ.get("NOSAYSO_ONLY", "[]"))


def is_wanted(path, only):
    """Whether a path is one of those selected, is inside one, or is on the way to one."""
    path = os.path.realpath(path) + os.sep
    return not only or any(path.startswith(one + os.sep) or (one + os.sep).startswith(path) for one in only)


def pytest_configure(config):
    tell = claim("pytest")
    if tell:
        os.environ["PYTEST_ADDOPTS"] = os.environ.get("NOSAYSO_PYTEST_ADDOPTS", "")
        config.pluginmanager.register(Reporter(tell, str(config.rootdir)))
    if tell or hasattr(config, "workerinput"):
        config.pluginmanager.register(Selector(selection()))


class Selector:
    def __init__(self, only):
        self.only = only

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if is_wanted(str(item.fspath), self.only)]

    # pytest 7 renamed this hook's argument, and pytest 9 dropped the old name.
    if getattr(sys.modules.get("pytest"), "version_tuple", None):

        def pytest_ignore_collect(self, collection_path):
            return None if is_wanted(collection_path, self.only) else True


class Reporter:
    def __init__(self, tell, root):
        self.tell, self.root = tell, root

    def pytest_collectreport(self, report):
        if not report.passed:
            self.add(report, broken=report.failed)

    def pytest_runtest_logstart(self, nodeid):
        file, title, name = self.parts(nodeid)
        self.tell(file, title, "started", name=name, key=nodeid)

    def pytest_runtest_logreport(self, report):
        if report.outcome != "rerun" and (report.when == "call" or not report.passed):
            self.add(report, line=(report.location[1] or 0) + 1, key=report.nodeid)

    def add(self, report, **more):
        file, title, name = self.parts(report.nodeid)
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            marked = [line[1:] for line in report.longreprtext.splitlines() if line.startswith("E ")]
            more["detail"] = crash.message if crash else marked[-1] if marked else report.longreprtext
        self.tell(file, title, report.outcome, name=name, **more)

    def parts(self, nodeid):
        file, _, title = nodeid.partition("::")
        return os.path.join(self.root, file), title, title.partition("[")[0].rpartition("::")[2]


def attach(unittest):
    run = unittest.TextTestRunner.run

    def run_and_report(runner, suite):
        folder, tell = os.environ.get("NOSAYSO_REPORTS"), claim("unittest")
        if not tell:
            return run(runner, suite)
        runner.resultclass = reporting(runner.resultclass, tell)
        try:
            return run(runner, narrowed(suite, selection()))
        finally:
            os.environ["NOSAYSO_REPORTS"] = folder

    unittest.TextTestRunner.run = run_and_report


def narrowed(suite, only):
    if only and hasattr(suite, "_tests"):
        kept = [test for test in suite if hasattr(test, "_tests") or is_wanted(file_of(test), only)]
        suite._tests = [narrowed(test, only) for test in kept]
    return suite


def is_unloaded(test):
    return type(test).__module__ == "unittest.loader"


def file_of(test):
    if is_unloaded(test):
        paths = [os.path.join(folder, *test._testMethodName.split(".")) + ".py" for folder in sys.path]
        return next(filter(os.path.exists, paths), "")
    module = type(test).__module__
    return "" if module.startswith("unittest.") else getattr(sys.modules.get(module), "__file__", "")


def reporting(base, tell):
    def hook(method, status):
        def add(result, test, *rest):
            getattr(base, method)(result, test, *rest)
            error = rest[-1] if rest and status == "failed" else None
            if error or method != "addSubTest":
                test = getattr(test, "test_case", test)
                broken = bool(error) and (is_unloaded(test) or not file_of(test))
                title = test._testMethodName if is_unloaded(test) else test.id()
                detail = f"{error[0].__name__}: {error[1]}".strip() if error else ""
                detail = detail.splitlines()[-1] if error and is_unloaded(test) else detail
                name = title.rpartition(".")[2]
                tell(file_of(test), title, status, name=name, detail=detail, broken=broken, key=title)

        return add

    statuses = {
        "started": ["startTest"],
        "passed": ["addSuccess"],
        "failed": ["addFailure", "addError", "addSubTest", "addUnexpectedSuccess"],
        "skipped": ["addSkip", "addExpectedFailure"],
    }
    return type(base.__name__, (base,), {m: hook(m, status) for status in statuses for m in statuses[status]})
