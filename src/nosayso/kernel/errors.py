"""The one exception that a person is meant to read."""


class Problem(Exception):
    """Something a person can mend. The message names the file or command, the cause and the next step."""


class Terminated(SystemExit):
    """A signal has told this process to end."""
