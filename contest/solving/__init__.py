"""Boards small enough to search to the end of the game."""
