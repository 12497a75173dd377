def written(commands):
    """Commands as one line of text, for comparing at a glance."""
    return " ; ".join(
        ("| " if command.piped_from else "")
        + " ".join([*command.argv, *(f"{redirect.operator}{redirect.target}" for redirect in command.redirects)])
        for command in commands
    )


def table(text):
    """The rows of `line → expected`, in which ⏎ is a line break."""
    return [tuple(side.strip().replace("⏎", "\n") for side in row.split("→")) for row in text.strip().splitlines()]
