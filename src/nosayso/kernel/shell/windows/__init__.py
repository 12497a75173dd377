"""PowerShell and cmd, as the POSIX commands of the same effect. Only a line that needs this imports it.

`powershell` (over `values`) and `cmd` read a line into the tree that the POSIX parser builds, so one walk follows all
three. Their commands are marked, and `translate` puts each through the `windows` pack once its arguments are known.
"""
