"""Hosted contests: the source that teams hand in, its queue, and the judges who play it."""
