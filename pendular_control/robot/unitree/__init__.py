"""What the links to a Go1 and a Go2, and their emulators, have in common."""
