"""Erasing a contest's people, and keeping its results."""
