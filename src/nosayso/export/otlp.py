"""Spans to a collector, through OpenTelemetry's own SDK.

The SDK's batching drops spans when its queue is full and tells no caller of a failure, so each batch is sent from here.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from logging.handlers import BufferingHandler

from nosayso import __version__
from nosayso.export.runs import Run
from nosayso.export.spans import Span, spans
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json

try:
    import requests
    from opentelemetry import trace
    from opentelemetry.context import Context
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider
    from opentelemetry.sdk.trace.export import SpanExportResult
    from opentelemetry.sdk.trace.id_generator import IdGenerator
    from opentelemetry.sdk.trace.sampling import ALWAYS_ON
except ImportError:
    raise Problem("sending spans needs OpenTelemetry. Install it with `pip install 'nosayso[otel]'`.") from None

PATH = "/v1/traces"


class Collector:
    noun = "span"

    def __init__(self, url: str = "", headers: Mapping[str, str] | None = None) -> None:
        self.name, self.headers = _endpoint(url), dict(headers or {})
        self.answer = requests.Response()
        self.log = BufferingHandler(100)
        self.maker = _Maker()

    def items(self, run: Run, records: Iterable[Json]) -> Iterator[tuple[str, Span]]:
        """A span that was open is new again once it has grown."""
        return ((f"{span.id} {span.end} {span.error}", span) for span in spans(run, records))

    @contextmanager
    def opened(self) -> Iterator[None]:
        logger = logging.getLogger("opentelemetry.exporter")
        with closing(requests.Session()) as session:
            session.hooks["response"].append(lambda answer, **_: setattr(self, "answer", answer))
            self.exporter = OTLPSpanExporter(self.name, headers=self.headers or None, session=session)
            logger.addHandler(self.log)  # It gives the cause of a failure only to its log.
            try:
                yield
            finally:
                logger.removeHandler(self.log)

    def send(self, batch: Sequence[Span]) -> int:
        """How many the collector rejected for good. The SDK takes that, a redirect or a web page for a success."""
        self.log.flush()
        if self.exporter.export(self.maker.made(batch)) is not SpanExportResult.SUCCESS:
            raise self._failure(self.log.buffer[0].getMessage() if self.log.buffer else "it gave no answer")
        kind = self.answer.headers.get("content-type", "")
        if self.answer.status_code >= 300 or "html" in kind:
            raise self._failure(f"its answer, {self.answer.status_code} {kind}, is not that of a collector")
        reply = ExportTraceServiceResponse.FromString(self.answer.content if "protobuf" in kind else b"")
        return int(reply.partial_success.rejected_spans)

    def _failure(self, cause: str) -> Problem:
        host = self.name.split("/")[2].rpartition("@")[2]
        advice = "See that it is up, and takes OTLP over HTTP there (usually on port 4318)."
        return Problem(f"the collector at {host} did not take the spans: {cause.rstrip('.')}. {advice}")


class _Maker(IdGenerator, SpanProcessor):
    """Gives the SDK our ids, and takes the spans that it makes."""

    def __init__(self) -> None:
        ours = Resource.create({"service.name": "nosayso", "service.version": __version__})
        resource = ours.merge(OTELResourceDetector().detect())
        provider = TracerProvider(ALWAYS_ON, resource, shutdown_on_exit=False, id_generator=self)
        provider.add_span_processor(self)
        self.tracer = provider.get_tracer("nosayso", __version__)

    def made(self, batch: Sequence[Span]) -> list[ReadableSpan]:
        self.ended: list[ReadableSpan] = []
        for span in batch:
            self.span = span
            parent = trace.SpanContext(int(span.trace, 16), int(span.parent or "0", 16), is_remote=False)
            context = trace.set_span_in_context(trace.NonRecordingSpan(parent), Context())
            made = self.tracer.start_span(span.name, context, attributes=span.attributes, start_time=_ns(span.start))
            if span.error:
                made.set_attribute("error.type", span.error)
                made.set_status(trace.StatusCode.ERROR)
            made.end(_ns(span.end))
        if len(self.ended) < len(batch):
            raise Problem("OTEL_SDK_DISABLED is set, so no span can be made. Unset it.")
        return self.ended

    def generate_trace_id(self) -> int:
        return int(self.span.trace, 16)

    def generate_span_id(self) -> int:
        return int(self.span.id, 16)

    def on_end(self, span: ReadableSpan) -> None:
        self.ended.append(span)


def _ns(seconds: float) -> int:
    return round(seconds * 1e6) * 1000


def _setting(name: str) -> str:
    return os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "").strip()


def _endpoint(given: str) -> str:
    """Unlike the SDK, it has no default."""
    if not given and (_setting("TRACES_PROTOCOL") or _setting("PROTOCOL")) == "grpc":
        raise Problem("the OTEL_ variables ask for gRPC, and spans go by HTTP. Give the collector's URL: --otlp URL.")
    base = (given or _setting("ENDPOINT")).rstrip("/")
    url = (not given and _setting("TRACES_ENDPOINT")) or (base and base.removesuffix(PATH) + PATH)
    if not url:
        raise Problem("no collector is named. Give its URL, as --otlp URL or in OTEL_EXPORTER_OTLP_ENDPOINT.")
    if not url.lower().startswith(("http://", "https://")):
        raise Problem(f"{given or url} is not a collector's URL. Write it as http://HOST:4318.")
    return url
