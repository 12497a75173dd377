"""A scripted OpenAI-compatible endpoint on a loopback port of its own."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MARK = re.compile(r"<<<([0-9a-f]{12})")


@dataclass
class Raw:
    """A reply at the level of HTTP. With `trickle`, its body comes a byte at a time, that many seconds apart."""

    status: int = 200
    body: str = "{}"
    headers: dict = field(default_factory=dict)
    trickle: float = 0


def passing(**more):
    return json.dumps({"packet": "MARK", "checked": ["logic"], "findings": [], "verdict": "PASS"} | more)


def blocking(**more):
    found = {"severity": "CRITICAL", "file": "cart.py", "line": 2, "claim": "It subtracts.", "evidence": "a - b"}
    return passing(verdict="BLOCK", findings=[found | more])


class Gateway(ThreadingHTTPServer):
    """`scripts` has the replies of each route, of which the last repeats. In one, MARK stands for the packet's."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts, self.behind, self.listing = {}, {}, None
        self.asked, self.keys = [], set()
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def offers(self, name, *replies, model=None):
        self.scripts[name], self.behind[name] = list(replies), model or name
        return self

    @property
    def heard(self):
        return "\n".join(message["content"] for body in self.asked for message in body["messages"])

    @property
    def models_asked(self):
        return [body["model"] for body in self.asked]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self.server.listing or Raw(body=json.dumps({"data": [{"id": id} for id in self.server.scripts]})))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(body)
        script, material = self.server.scripts[body["model"]], body["messages"][-1]["content"]
        reply = script.pop(0) if script[1:] else script[0]
        reply = reply(material) if callable(reply) else reply
        if isinstance(reply, str):
            choice = {"message": {"content": reply.replace("MARK", MARK.search(material)[1])}}
            reply = Raw(body=json.dumps({"model": self.server.behind[body["model"]], "choices": [choice]}))
        self._send(reply)

    def _send(self, reply):
        self.server.keys.add(self.headers.get("Authorization"))
        data = reply.body.encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(data), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            for piece in [data[at : at + 1] for at in range(len(data))] if reply.trickle else [data]:
                self.wfile.write(piece)
                time.sleep(reply.trickle)

    def log_message(self, *_):
        pass
