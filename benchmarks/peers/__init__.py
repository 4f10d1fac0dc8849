"""tagbrowser beside the specialist tools, on the same files in one run."""
