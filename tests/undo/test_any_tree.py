"""Any tree, snapshotted, wrecked and restored, is the same tree."""

import os
import sys

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nosayso.kernel.removal import remove
from support.repo import Repo, posix_only

ODD = [os.fsdecode(b"\xff"), "A"] if sys.platform == "linux" else []
NAMES = st.sampled_from(["a", "b", "a.log", "build", "-f", "s p", "日本", 'q"\n', "*", ":x", *ODD])
PATHS = st.lists(NAMES, min_size=1, max_size=3).map("/".join)
BYTES = st.sampled_from([b"", b"x\n", b"y\n", b"x\r\n", b"x\r\ny\n", b"$Id$\n", b"\0\r\n"]) | st.binary(max_size=20)
NODES = st.one_of(
    st.tuples(st.just("file"), BYTES, st.sampled_from([0o644, 0o644, 0o600, 0o755, 0o444, 0o700])),
    st.tuples(st.just("link"), st.sampled_from(["a", "build", "..", "../outside", "nowhere"]), st.none()),
    st.tuples(st.just("folder"), st.none(), st.sampled_from([0o755, 0o700])),
    st.tuples(st.just("gone"), st.none(), st.none()),
)
EDITS = st.lists(st.tuples(PATHS, NODES), max_size=8)
ATTRIBUTES = st.sampled_from(["", "* text=auto", "* text eol=crlf", "* ident"])


def clear(path):
    if os.path.isdir(path) and not os.path.islink(path):
        remove(str(path))
    elif os.path.lexists(path):
        os.unlink(path)


def apply(repo, edits):
    for name, (kind, content, mode) in edits:
        *folders, last = name.split("/")
        path = repo.path
        for folder in folders:
            path /= folder
            if path.is_symlink() or not path.is_dir():
                clear(path)
                path.mkdir()
        clear(path := path / last)
        if kind == "link":
            path.symlink_to(content)
        elif kind != "gone":
            path.mkdir() if kind == "folder" else path.write_bytes(content)
            path.chmod(mode)


@posix_only
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(committed=EDITS, dirty=EDITS, attributes=ATTRIBUTES, commits=st.booleans(), data=st.data())
def test_a_wrecked_tree_comes_back_and_so_does_the_wreck(
    tmp_path_factory, desk_at, committed, dirty, attributes, commits, data
):
    folder = tmp_path_factory.mktemp("tree")
    (folder / "outside").mkdir()
    repo = Repo.create(folder / "project").write({".gitattributes": attributes, ".gitignore": "*.log\nbuild/\n"})
    repo.git("config", "core.safecrlf", "false")
    apply(repo, committed)
    apply(repo.commit(), dirty)
    desk = desk_at(repo)
    before = desk.picture()
    wreck = data.draw(st.lists(st.tuples(PATHS | st.sampled_from(sorted(before)), NODES), min_size=1, max_size=8))

    with desk.agent().turn(".") as missed:
        apply(repo, wreck)
        if commits:
            repo.commit()
    wrecked = desk.picture()
    report = desk.undo()

    assert missed == []
    assert desk.picture() == before
    assert list((folder / "outside").iterdir()) == []
    if wrecked != before:
        desk.undo(report["undo"])
        assert desk.picture() == wrecked
