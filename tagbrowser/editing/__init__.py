"""Edits to the catalogue. Each is one undo step, and is run in one transaction by `Database.change`."""
