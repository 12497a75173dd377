"""A small OTLP receiver on loopback, which decodes with the official protobufs."""

import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as otlp


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        server.heard.set()
        server.awake.wait()
        status, kind = server.answers.pop(0) if server.answers else (200, "application/x-protobuf")
        if status == 200:
            body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
            server.take(self.path, self.headers, otlp.ExportTraceServiceRequest.FromString(body))
        reply = otlp.ExportTraceServiceResponse(partial_success={"rejected_spans": server.rejects}).SerializeToString()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Collector(ThreadingHTTPServer):
    """`answers` are the statuses and content types of its next replies. It hangs while it is not `awake`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Receiver)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spans, self.answers, self.rejects = [], [], 0
        self.heard, self.awake = threading.Event(), threading.Event()
        self.awake.set()

    def take(self, path, headers, request):
        (batch,) = request.resource_spans
        self.path, self.headers, self.resource = path, headers, attributes(batch.resource)
        self.spans += batch.scope_spans[0].spans

    @contextmanager
    def running(self):
        with self:
            threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield self
            finally:
                self.awake.set()
                self.shutdown()


def attributes(holder):
    def plain(value):
        kind = value.WhichOneof("value")
        return [plain(each) for each in value.array_value.values] if kind == "array_value" else getattr(value, kind)

    return {each.key: plain(each.value) for each in holder.attributes}
