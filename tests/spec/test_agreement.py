import random

from support import openspec as made
from support.toolchains import needs_package

ARCHIVED = {f"changes/archive/{name}/tasks.md": f"- [x] One\n- [{mark}] Two\n" for name, mark in ("ax", "b ")}


@needs_package(made.PACKAGE)
def test_openspec_gives_the_same_answers_and_leaves_the_same_bytes(tmp_path):
    projects = [(made.SHOP | ARCHIVED, "grow"), *((made.broken(random.Random(number)), "grow") for number in range(60))]
    ends = set()
    for real, ours in made.compare(tmp_path, projects):
        assert ours == real
        ends.add(real[0][4][0].get("status", [{"code": "archived"}])[0]["code"])
    assert {"archived", "archive_validation_failed", "archive_spec_update_failed"} < ends
