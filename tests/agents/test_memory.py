import pytest

from support.lessons import MEMORY, lesson
from support.rig import Say, Shell


@pytest.mark.parametrize("bench", ["codex", "opencode"], indirect=True)
def test_a_real_model_is_sent_a_lesson_at_the_prompt_and_one_at_a_file(bench):
    lessons = {
        f"{MEMORY}/celery.md": lesson("Enqueue Celery tasks with on_commit", "A transaction may not be over."),
        f"{MEMORY}/calc.md": lesson("Round half to even", resource="calc.py"),
    }
    prompt = "Can a celery task be sent inside a transaction?"
    first, second = bench.init(lessons).play(Shell("sed -n 1,5p calc.py"), Say("No."), prompt=prompt).turns[:2]
    assert ("with on_commit" in first.text, "half to even" in first.text) == (True, False)
    assert "half to even" in second.text
