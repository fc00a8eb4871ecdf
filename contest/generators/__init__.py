"""Generators draw a board's codes with a bias, by a recipe that fits in a few lines of JSON."""
