"""Kills, full disks, read-only homes, crowds and wrong clocks, against every store. Linux only."""
