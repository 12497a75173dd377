"""The nouns that every module shares: event, rule, finding, policy, tree, check and ledger."""

import os

if os.name == "nt":  # Windows would run a project's own git.exe in preference to the one on PATH.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
