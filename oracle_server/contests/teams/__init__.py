"""The organiser's view of the teams, their acts on them, and the results."""
