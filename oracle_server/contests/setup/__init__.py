"""Creating a contest, and changing its words, its clock and its factories."""
