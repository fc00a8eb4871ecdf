"""Which teams have handed in sources that are alike."""
