"""The vendors' wire formats. Each function gives the events of one streamed reply."""

import json
import time
import uuid
from collections.abc import Callable

from support.rig.steps import Call, Json, Reply, Say

TOKENS_IN, TOKENS_CACHED, TOKENS_OUT = 1000, 400, 50


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def _has_call(reply: Reply) -> bool:
    return any(isinstance(part, Call) for part in reply)


def _anthropic(reply: Reply, body: Json) -> list[Json]:
    usage = {
        "input_tokens": TOKENS_IN - TOKENS_CACHED,
        "cache_read_input_tokens": TOKENS_CACHED,
        "output_tokens": TOKENS_OUT,
    }
    message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": body.get("model")}
    events: list[Json] = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
    for index, part in enumerate(reply):
        block: Json
        if isinstance(part, Say):
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": part.text}
        else:
            block = {"type": "tool_use", "id": _new_id("toolu"), "name": part.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part.input)}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    stop = {"stop_reason": "tool_use" if _has_call(reply) else "end_turn"}
    return [*events, {"type": "message_delta", "delta": stop, "usage": usage}, {"type": "message_stop"}]


def _responses_item(part: Say | Call) -> Json:
    if isinstance(part, Say):
        content = [{"type": "output_text", "text": part.text}]
        return {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
    item = {"name": part.name, "call_id": _new_id("call")}
    if part.namespace:
        item["namespace"] = part.namespace
    if isinstance(part.input, str):
        return {"type": "custom_tool_call", "id": _new_id("ctc"), **item, "input": part.input}
    return {"type": "function_call", "id": _new_id("fc"), **item, "arguments": json.dumps(part.input)}


def _responses(reply: Reply, body: Json) -> list[Json]:
    items = [_responses_item(part) for part in reply]
    usage = {
        "input_tokens": TOKENS_IN,
        "input_tokens_details": {"cached_tokens": TOKENS_CACHED},
        "output_tokens": TOKENS_OUT,
        "total_tokens": TOKENS_IN + TOKENS_OUT,
    }
    response = {"id": _new_id("resp")}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "output_index": i, "item": item} for i, item in enumerate(items)),
        {"type": "response.completed", "response": {**response, "output": items, "usage": usage}},
    ]


def _gemini(reply: Reply, body: Json) -> list[Json]:
    parts = [
        {"text": part.text} if isinstance(part, Say) else {"functionCall": {"name": part.name, "args": part.input}}
        for part in reply
    ]
    usage = {
        "promptTokenCount": TOKENS_IN,
        "cachedContentTokenCount": TOKENS_CACHED,
        "candidatesTokenCount": TOKENS_OUT,
        "totalTokenCount": TOKENS_IN + TOKENS_OUT,
    }
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat(reply: Reply, body: Json) -> list[Json]:
    delta: Json = {"role": "assistant", "content": "".join(part.text for part in reply if isinstance(part, Say))}
    for index, call in enumerate(part for part in reply if isinstance(part, Call)):
        function = {"name": call.name, "arguments": json.dumps(call.input)}
        entry = {"index": index, "id": _new_id("call"), "type": "function", "function": function}
        delta.setdefault("tool_calls", []).append(entry)
    usage = {
        "prompt_tokens": TOKENS_IN,
        "prompt_tokens_details": {"cached_tokens": TOKENS_CACHED},
        "completion_tokens": TOKENS_OUT,
        "total_tokens": TOKENS_IN + TOKENS_OUT,
    }
    chunk = {
        "id": _new_id("chatcmpl"),
        "object": "chat.completion.chunk",
        "created": int(time.time()),
        "model": body.get("model"),
    }
    stop = "tool_calls" if _has_call(reply) else "stop"
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
    ]


WIRES: dict[str, Callable[[Reply, Json], list[Json]]] = {
    "/v1/messages": _anthropic,
    "/v1/responses": _responses,
    "/v1/chat/completions": chat,
    ":streamGenerateContent": _gemini,
    ":generateContent": _gemini,
}
