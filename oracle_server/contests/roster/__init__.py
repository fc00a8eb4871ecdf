"""Class lists as spreadsheets really save them, the people in them, and their tokens."""
