"""A final as people follow and steer it. Its rounds are played by `entering` or `hosting`."""
