"""The standings as people and programs see them: tables, charts, the projector and JSON."""
