"""Writing edits to the user's files."""
