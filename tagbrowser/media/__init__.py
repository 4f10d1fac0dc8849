"""All access to the user's files: finding, reading, decoding and writing them."""
