"""Finding photos: the query language, matching, grouping, and estimates of what results lack."""
