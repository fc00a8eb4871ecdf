"""The strategy that learns a generator from its sample: `fitting` learns, and `playing` plays."""
