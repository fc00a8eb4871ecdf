"""Contests, teams and entries, and the acts on them. Nothing else writes to their tables."""
