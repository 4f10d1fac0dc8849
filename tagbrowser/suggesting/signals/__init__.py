"""What speaks for and against a word on a photo."""
