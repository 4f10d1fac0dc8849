"""All SQL: the catalogue, its backups and the thumbnail store."""
