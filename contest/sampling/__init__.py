"""Boards too large to list: samples of the codes that fit, and the best guess for a sample."""
