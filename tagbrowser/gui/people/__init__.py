"""The People view, and faces in the large view."""
