"""Jumps and flips: finding one for a goal, and carrying it out."""
