"""Pages that combine features: the home page, a contest's, a team's, and the console's first."""
