"""Points for each person, from grade bands."""
