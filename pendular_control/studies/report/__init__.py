"""`pendular report`: one page about a recorded run."""
