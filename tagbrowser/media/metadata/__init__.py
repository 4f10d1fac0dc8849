"""Interprets and edits XMP, IPTC, EXIF and Takeout's JSON."""
