"""Which keywords a photo should have, and what is wrong with those it has."""
