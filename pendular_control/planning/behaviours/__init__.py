"""What should happen: each behaviour turns the state and the command into a reference."""
