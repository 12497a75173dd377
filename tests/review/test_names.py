import pytest

from nosayso.review.names import is_known, is_same

ONE_MODEL = [
    [
        "claude-sonnet-4-5",
        "claude-sonnet-4-5-20250929",
        "anthropic/claude-sonnet-4.5",
        "openrouter/anthropic/claude-sonnet-4.5:online",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "anthropic.claude-sonnet-4-5-v1",
        "arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "vertex_ai/claude-sonnet-4-5@20250929",
        "claude-sonnet-4-5[1m]",
        "Claude 4.5 Sonnet (Thinking)",
        "sonnet-4.5",
    ],
    ["claude-3-5-sonnet-latest", "claude-3-5-sonnet-v2@20241022", "anthropic.claude-3-5-sonnet-20241022-v2:0"],
    ["claude-sonnet-4-0", "claude-sonnet-4-20250514", "claude-4-sonnet"],
    ["claude-opus-4-5", "anthropic:claude-opus-4.5"],
    ["gpt-4o", "openai/gpt-4o-2024-08-06", "azure/GPT-4o", "chatgpt-4o-latest"],
    ["gpt-4o-mini"],
    ["gpt-4", "gpt-4-0613"],
    ["gpt-4.1", "gpt-4.1-2025-04-14"],
    ["gpt-5", "gpt-5-high", "gpt-5-chat-latest"],
    ["gpt-5.1"],
    ["o3", "o3-2025-04-16"],
    ["gemini-2.5-pro", "models/gemini-2.5-pro-preview-05-06", "publishers/google/models/gemini-2.5-pro-001"],
    ["gemini-2.5-flash", "gemini-2.5-flash-preview-09-2025"],
    ["qwen2.5-coder:32b", "Qwen/Qwen2.5-Coder-32B-Instruct", "/m/qwen2.5-coder-32b-instruct-q4_K_M.gguf"],
    ["qwen2.5-coder:7b"],
    ["qwen2.5-coder:1.5b", "Qwen2.5-Coder-1.5B-Instruct-Q8_0.gguf"],
    ["llama3.1:70b", "meta.llama3-1-70b-instruct-v1:0", "meta-llama/Meta-Llama-3.1-70B-Instruct-FP8"],
    ["deepseek-r1", "us.deepseek.r1-v1:0"],
    ["deepseek-v3", "deepseek-ai/DeepSeek-V3-0324"],
]


def test_each_name_is_the_same_as_those_of_its_model_and_no_other():
    named = [(name, row) for row in ONE_MODEL for name in row]
    assert [(a, b) for a, row in named for b, other in named if is_same(a, b) != (row is other)] == []
    assert [name for name, _ in named if not is_known(name)] == []


@pytest.mark.parametrize(
    ("nickname", "same", "other"),
    [
        ("opus", "claude-opus-4-5-20251101", "claude-sonnet-4-5"),
        ("Claude", "us.anthropic.claude-haiku-4-5-20251001-v1:0", "gpt-5"),
        ("opusplan", "claude-sonnet-4-5", "gemini-2.5-pro"),
        ("codex", "gpt-5.1", "claude-opus-4-5"),
        ("flash", "gemini-2.5-flash", "gemini-2.5-pro"),
        ("qwen2.5-coder:latest", "qwen2.5-coder:7b", "qwen3-coder"),
    ],
)
def test_a_nickname_is_any_model_of_its_line(nickname, same, other):
    assert (is_same(nickname, same), is_same(same, nickname), is_same(nickname, other)) == (True, True, False)


@pytest.mark.parametrize("name", ["judge", "kbd-judge", "default", "prod-1", ""])
def test_a_gateways_own_name_says_nothing(name):
    assert not is_known(name)
