"""The papers' experiments, on public datasets or on a photographer's own folder."""
