"""How each CLI is started against the scripted model."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.rig.machine import NODE
from support.rig.model import BASE_URL
from support.rig.steps import Json

DUMMY_KEY = "dummy-key-for-the-scripted-model"


@dataclass(frozen=True)
class Options:
    repo: Path
    home: Path
    prompt: str
    args: list[str]
    resume: bool
    approve_all: bool
    trust: bool

    @property
    def project(self) -> Path:
        """What a person is asked to trust: the repository, even if the agent starts further down."""
        return next((folder for folder in (self.repo, *self.repo.parents) if (folder / ".git").exists()), self.repo)


@dataclass(frozen=True)
class Launch:
    args: list[str]
    env: dict[str, str]


def _when(condition: bool, *args: str) -> tuple[str, ...]:
    return args if condition else ()


def _update_json(path: Path, changes: Json) -> None:
    def merged(old: Any, new: Any) -> Any:
        if isinstance(old, dict) and isinstance(new, dict):
            return old | {key: merged(old.get(key), value) for key, value in new.items()}
        return new

    lines = path.read_text().splitlines() if path.exists() else ["{}"]
    current = json.loads("\n".join(line for line in lines if not line.startswith("//")))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(merged(current, changes), indent=2))


def _launch_claude(o: Options) -> Launch:
    # Headless Claude Code has no trust step. It refuses its skip-permissions mode to root,
    # which is who we are in the namespace, so the tools are allowed by name.
    return Launch(
        [
            *("-p", o.prompt),
            *_when(o.resume, "--continue"),
            *("--permission-mode", "default"),
            *_when(o.approve_all, "--allowedTools=Bash,Read,Write,Edit,Agent"),
            *o.args,
        ],
        {
            "ANTHROPIC_BASE_URL": BASE_URL,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": str(o.home / ".tmp"),
        },
    )


def _launch_codex(o: Options) -> Launch:
    (o.home / ".codex").mkdir(exist_ok=True)
    provider = f'{{name="rig",base_url="{BASE_URL}/v1",env_key="RIG_KEY",wire_api="responses"}}'
    project = f'projects={{{json.dumps(str(o.project))}={{trust_level="trusted"}}}}'
    return Launch(
        [
            "exec",
            *("-c", 'model_provider="rig"', "-c", f"model_providers.rig={provider}"),
            *("-c", "analytics.enabled=false"),  # Else it waits five seconds at exit.
            "--skip-git-repo-check",
            *_when(o.approve_all, "--dangerously-bypass-approvals-and-sandbox"),
            *_when(o.trust, "-c", project, "--dangerously-bypass-hook-trust"),
            *o.args,
            *_when(o.resume, "resume", "--last"),
            o.prompt,
        ],
        {"RIG_KEY": DUMMY_KEY},
    )


def _launch_gemini(o: Options) -> Launch:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    _update_json(o.home / ".gemini" / "settings.json", settings)
    return Launch(
        [
            *("-p", o.prompt),
            *_when(o.resume, "--resume", "latest"),
            *_when(o.approve_all, "--yolo"),
            *o.args,
        ],
        {
            "GOOGLE_GEMINI_BASE_URL": BASE_URL,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",  # It starts twice, only to have a larger heap.
            "GEMINI_MODEL": "gemini-2.5-pro",  # A named model skips the routing request.
            **({"GEMINI_CLI_TRUST_WORKSPACE": "true"} if o.trust else {}),
        },
    )


def _launch_copilot(o: Options) -> Launch:
    if o.trust:  # Saved, because --trust-folder cannot be combined with --continue.
        _update_json(o.home / ".copilot" / "config.json", {"trustedFolders": [str(o.project)]})
    return Launch(
        [
            *("-p", o.prompt),
            *_when(o.resume, "--continue"),
            *_when(o.approve_all, "--allow-all"),
            *o.args,
        ],
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PKG_CACHE_HOME": str(o.home.parent / "copilot"),  # It unpacks itself at its first start.
            "COPILOT_PROVIDER_BASE_URL": f"{BASE_URL}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_MODEL": "scripted",
        },
    )


def _launch_opencode(o: Options) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{BASE_URL}/v1", "apiKey": DUMMY_KEY},
        "models": {"scripted": {"tool_call": True}},
    }
    return Launch(
        [
            "run",
            *_when(o.resume, "--continue"),
            *_when(o.approve_all, "--auto"),
            *o.args,
            o.prompt,
        ],
        {
            "OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"rig": provider}, "model": "rig/scripted"}),
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",  # It installs packages before loading a plugin.
        },
    )


LAUNCHERS: dict[str, Callable[[Options], Launch]] = {
    "claude": _launch_claude,
    "codex": _launch_codex,
    "gemini": _launch_gemini,
    "copilot": _launch_copilot,
    "opencode": _launch_opencode,
}


def environment(home: Path, extra: dict[str, str]) -> dict[str, str]:
    path = [extra.get("PATH"), os.path.dirname(NODE), "/usr/bin", "/bin"]
    temp = home / ".tmp"  # So that a run leaves nothing outside `home` and `repo`.
    temp.mkdir(exist_ok=True)
    base = {
        "HOME": str(home),
        "TMPDIR": str(temp),
        "NODE_COMPILE_CACHE": str(home.parent / "node"),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
    }
    return {**base, **extra, "PATH": os.pathsep.join(filter(None, path))}
