"""Plays and compares strategies without a server."""
