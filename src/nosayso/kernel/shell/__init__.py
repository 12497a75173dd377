"""What a POSIX or bash command line would run, worked out from its text alone.

`words` and `syntax` turn the text into a tree. `walk` follows the tree, with `expand` and `scope` standing in for the
shell, and gives `Command` records. `wrappers` and `reach` apply what the `programs` pack knows of each program.
`windows` brings PowerShell and cmd to the same walk.
"""

from nosayso.kernel.shell.command import Arg, Command, Redirect, Unreadable
from nosayso.kernel.shell.reach import reads_only, stays_local
from nosayso.kernel.shell.walk import commands

__all__ = ["Arg", "Command", "Redirect", "Unreadable", "commands", "reads_only", "stays_local"]
