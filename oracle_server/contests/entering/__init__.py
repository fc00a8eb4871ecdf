"""Who is let in to play, and each entry as its team and the public see it."""
