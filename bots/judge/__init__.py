"""The judge of a hosted contest: it builds a team's source in a sandbox, and plays it."""
