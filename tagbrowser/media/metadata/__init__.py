"""XMP, IPTC, EXIF and Takeout: what they say, and how they are changed."""
