"""Mutates valid inputs of each reader, and watches for crashes and for worse than linear time. POSIX only."""
