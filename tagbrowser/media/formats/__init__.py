"""One module for each kind of image file: where its parts are, and how its metadata is replaced."""
