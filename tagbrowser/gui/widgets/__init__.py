"""The look, and the small parts that know nothing of where they are used."""
