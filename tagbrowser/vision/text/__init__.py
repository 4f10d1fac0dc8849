"""Reading the text in photos."""
