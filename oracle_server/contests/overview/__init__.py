"""The pages that combine features: the home page, a contest's, and the console's first."""
