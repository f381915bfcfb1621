"""Wires a run together, and writes its views and the user's files."""
