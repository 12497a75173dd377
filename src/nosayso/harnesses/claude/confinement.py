from nosayso.kernel.check import Sandbox
from nosayso.kernel.event import Event


def find(event: Event, started_in: str) -> Sandbox | None:
    return None
