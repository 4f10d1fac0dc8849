"""The side panel: the keywords and suggestions of what is selected."""
