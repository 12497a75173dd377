"""From neutral steps to each agent's own tools."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

from support.rig.steps import Call, Delegate, Edit, Json, Read, Reply, Say, Shell, Step, Together, Write

_TOOLS: dict[str, dict[type, tuple[str, ...]]] = {
    "claude": {
        Shell: ("Bash", "command"),
        Read: ("Read", "file_path"),
        Write: ("Write", "file_path", "content"),
        Edit: ("Edit", "file_path", "old_string", "new_string"),
    },
    "gemini": {
        Shell: ("run_shell_command", "command"),
        Read: ("read_file", "file_path"),
        Write: ("write_file", "file_path", "content"),
        Edit: ("replace", "file_path", "old_string", "new_string"),
    },
    "copilot": {
        Shell: ("bash", "command"),
        Read: ("view", "path"),
        Write: ("create", "path", "file_text"),
        Edit: ("edit", "path", "old_str", "new_str"),
    },
    "opencode": {
        Shell: ("bash", "command"),
        Read: ("read", "filePath"),
        Write: ("write", "filePath", "content"),
        Edit: ("edit", "filePath", "oldString", "newString"),
    },
}

# The tool that starts a subagent, the input that holds its task, and the other inputs.
_SUBAGENTS = {
    "claude": (
        "Agent",
        "prompt",
        {"description": "Help", "subagent_type": "general-purpose", "run_in_background": False},
    ),
    "codex": ("spawn_agent", "message", {"task_name": "helper", "fork_turns": "none"}),
    "gemini": ("invoke_agent", "prompt", {"agent_name": "generalist"}),
    "copilot": (
        "task",
        "prompt",
        {"description": "Help", "agent_type": "general-purpose", "name": "helper", "mode": "sync"},
    ),
    "opencode": ("task", "prompt", {"description": "Help", "subagent_type": "general"}),
}
_ROLE_INPUTS = {"claude": "subagent_type", "gemini": "agent_name", "opencode": "subagent_type"}


def spelt_out(agent: str, script: Sequence[Step]) -> list[Step]:
    """The script with each delegation as the agent's own calls."""
    steps: list[Step] = []
    for step in script:
        if not isinstance(step, Delegate):
            steps.append(step)
            continue
        name, key, others = _SUBAGENTS[agent]
        others = others | ({_ROLE_INPUTS.get(agent, "agent_type"): step.role} if step.role else {})
        if agent == "codex":
            steps += [Call(name, {key: step.task, **others}, "collaboration"), Call("wait_agent", {}, "collaboration")]
        else:
            steps.append(Call(name, {key: step.task, **others}))
    return steps


def as_subagent(agent: str, script: Sequence[Step]) -> list[Step]:
    """Gemini's subagents finish with a call, not with text."""
    if agent != "gemini":
        return list(script)
    return [Call("complete_task", {"result": {"response": s.text}}) if isinstance(s, Say) else s for s in script]


def native(agent: str, repo: Path, step: Step, body: Json) -> Reply:
    if isinstance(step, Together):
        return [part for inner in step.steps for part in native(agent, repo, inner, body)]
    if isinstance(step, Say | Call):
        return [step]
    if agent == "codex":
        return [_native_codex(step, body)]
    name, *keys = _TOOLS[agent][type(step)]
    values = [str(repo / v) if k == "path" else v for k, v in vars(step).items()]
    arguments = dict(zip(keys, values, strict=True))
    if agent == "copilot" and isinstance(step, Shell):
        arguments["description"] = "Run a command"
    if agent == "gemini" and isinstance(step, Edit):
        arguments["instruction"] = "Make the edit"
    return [Call(name, arguments)]


def _native_codex(step: Shell | Read | Write | Edit, body: Json) -> Call:
    def marked(mark: str, text: str) -> str:
        return "".join(f"{mark}{line}\n" for line in text.splitlines())

    def patch(hunk: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n{hunk}*** End Patch\n")

    match step:
        case Shell(command):
            call = Call("exec_command", {"cmd": command})
        case Read(path):
            call = Call("exec_command", {"cmd": f"cat {shlex.quote(path)}"})
        case Write(path, content):
            call = patch(f"*** Add File: {path}\n{marked('+', content)}")
        case Edit(path, old, new):
            call = patch(f"*** Update File: {path}\n@@\n{marked('-', old)}{marked('+', new)}")
    if any(tool.get("name") == call.name for tool in body.get("tools") or []):
        return call
    # Code mode: the model is offered one JavaScript tool, which calls the others.
    return Call("exec", f"text(await tools.{call.name}({json.dumps(call.input)}));")
