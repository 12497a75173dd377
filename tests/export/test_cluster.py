"""A real Dask scheduler, with two worker processes on loopback."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import nosayso
from nosayso.cli import group
from nosayso.kernel import cluster, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.parallel import spread
from support.made_up import Session
from support.repo import Repo

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("dask"))
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **LOOPBACK) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(dask, monkeypatch):
    monkeypatch.setattr(cluster, "BATCHES", 1)
    return dask.scheduler.address


@pytest.fixture
def shop(repo, monkeypatch):
    monkeypatch.chdir(repo.commit({"cart.py": "a\n"}).path)
    for _ in range(3):
        Session(repo).run("npm test", 'npm error Missing script: "test"', 1).run("npm run test:unit").run("sleep 900")
    return repo


def report(*args):
    shutil.rmtree(state.folder("cache"), ignore_errors=True)
    return json.loads(CliRunner().invoke(group, [*args, "--json"], catch_exceptions=False).stdout)


def kill_one_worker_at_its_first_batch(dask, mark):
    """Dask's nanny starts another in its place."""

    def arm():
        import subprocess

        import psutil

        usual = subprocess.run

        def run(*args, **options):
            if b"nosayso." in options["input"]:  # The first job, a greeting, names no function of ours.
                Path(mark).touch()
                psutil.Process().kill()
            return usual(*args, **options)

        subprocess.run = run

    dask.wait_for_workers(2)
    dask.run(arm, workers=[min(dask.nthreads())])


@pytest.mark.parametrize(
    ("command", "is_telling"),
    [
        (["reflect"], lambda found: found["proposals"][0]["backtest"]["stopped"] == 3),
        (["rule", "backtest", "long-sleep"], lambda found: len(found["trials"]["long-sleep"]["firings"]) == 3),
    ],
)
def test_the_result_is_that_of_a_local_run_though_a_worker_is_killed(dask, address, shop, home, command, is_telling):
    local = report(*command)
    assert is_telling(local)
    kill_one_worker_at_its_first_batch(dask, str(home / "killed"))
    assert report(*command, "--scheduler", address) == local
    assert (home / "killed").exists()


def test_a_fleet_audit_is_that_of_a_local_run_though_a_worker_is_killed(dask, address, shop, home, tmp_path):
    def audited(*args):
        shutil.rmtree(state.folder("projects"), ignore_errors=True)
        rows = report("fleet", "audit", *args)["repositories"]
        return [(row["name"], row["problem"], row["totals"] and row["totals"]["record"]["dimensions"]) for row in rows]

    others = [Repo.create(tmp_path / name).commit({"a.py": "import os\nprint(b)\n"}) for name in ("faulty", "moved")]
    CliRunner().invoke(group, ["fleet", "add", *(each.root for each in (shop, *others))], catch_exceptions=False)
    others[1].path.rename(tmp_path / "elsewhere")
    local = audited()
    assert [(name, bool(problem)) for name, problem, _ in local] == [
        ("faulty", False),
        ("moved", True),
        ("project", False),
    ]
    assert local[0][2] != local[2][2]
    kill_one_worker_at_its_first_batch(dask, str(home / "killed"))
    assert audited("--scheduler", address) == local
    assert (home / "killed").exists()


def test_only_work_that_names_its_files_leaves_this_process(address):
    jobs = [f"({number}, __import__('os').getpid())" for number in range(3)]
    with cluster.joined(address):
        numbers, processes = zip(*spread(eval, jobs, needs=lambda _: ()), strict=True)
        assert {process for _, process in spread(eval, jobs)} == {os.getpid()}
    assert numbers == (0, 1, 2)
    assert os.getpid() not in processes


@pytest.mark.parametrize(("spoil", "cause"), [(Path.unlink, "cannot read"), (lambda f: f.write_text(""), "is shorter")])
def test_a_worker_that_cannot_see_a_file_as_it_is_here_ends_the_run(address, shop, monkeypatch, spoil, cause):
    """The file changes after this side has looked at it, and before the worker does."""
    file, usual = Session(shop).file, distributed.Client.map
    monkeypatch.setattr(distributed.Client, "map", lambda *args, **options: (spoil(file), usual(*args, **options))[1])
    with pytest.raises(Problem, match=f"a Dask worker on .* {cause}.* same paths"):
        report("reflect", "--scheduler", address)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"__version__ = '0.0'; __path__ = {list(nosayso.__path__)!r}", "it has nosayso 0.0"),
        ("raise ModuleNotFoundError(\"No module named 'nosayso'\")", "No module named 'nosayso'"),
    ],
)
def test_one_worker_with_another_version_or_none_is_refused(dask, address, tmp_path, source, cause):
    (tmp_path / "nosayso.py").write_text(source)
    one, usual = [min(dask.nthreads())], os.environ.get("PYTHONPATH", "")
    dask.run(lambda: os.environ.update(PYTHONPATH=str(tmp_path)), workers=one)
    try:
        with pytest.raises(Problem, match=f"{cause}.* needs nosayso {nosayso.__version__}"), cluster.joined(address):
            pass
    finally:
        dask.run(lambda: os.environ.update(PYTHONPATH=usual), workers=one)


def test_a_scheduler_without_workers_or_that_is_not_there_or_no_dask(shop, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "nonsense://127.0.0.1:1", "127.0.0.1:port"):
            with pytest.raises(Problem, match="no Dask scheduler answers at"):
                report("reflect", "--scheduler", address)
    monkeypatch.setattr(cluster, "PATIENCE", 2)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(Problem, match="has no workers"):
        report("reflect", "--scheduler", empty.scheduler_address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(Problem, match=r"nosayso\[dask\]"):
        report("reflect", "--scheduler", "tcp://127.0.0.1:1")
