"""Deciding one keyword on many photos."""
