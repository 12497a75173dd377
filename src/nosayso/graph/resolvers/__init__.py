"""Which of the project's files an import means. Each language has its own rules for that."""

from nosayso.graph.resolvers.go import Go
from nosayso.graph.resolvers.javascript import JavaScript
from nosayso.graph.resolvers.layout import Layout, Resolver
from nosayso.graph.resolvers.python import Python
from nosayso.graph.resolvers.rust import Rust

RESOLVERS: dict[str, type[Resolver]] = {"python": Python, "javascript": JavaScript, "go": Go, "rust": Rust}

__all__ = ["RESOLVERS", "Layout", "Resolver"]
