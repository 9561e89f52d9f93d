"""Watching a run: playing a recording back, and the page in a browser."""
