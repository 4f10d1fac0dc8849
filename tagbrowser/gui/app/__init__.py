"""The application: the main window, its bars and commands, and the state that its parts share."""
