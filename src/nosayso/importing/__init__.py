"""Takes over the state that other systems keep in a project. Theirs is only read.

found        what a reader gives, and how it reads a file that may be broken
kbd          .kbd-orchestrator: phases, their changes, and what their reflections learnt
prometheus   .prometheus: progress events, decisions, gotchas and knowledge
knowledgeos  .agent-os: tasks, specs, decisions, runs and the write policy
globs        their patterns as ours
keeping      writes it all as flows, memory and config
"""
