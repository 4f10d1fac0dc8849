"""Files for other programs and other people. Nothing estimated or private is exported."""
