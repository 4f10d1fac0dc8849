"""Finding faces, and a vector for each that tells people apart."""
