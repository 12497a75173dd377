"""The gate."""


def handle(event: object, session: object) -> None:
    return None
