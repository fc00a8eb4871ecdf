"""The bots that a team starts from."""
