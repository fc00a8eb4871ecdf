"""A player deleting their own account."""
