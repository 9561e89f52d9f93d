"""Noticing a launch argument that nothing reads, which launch itself drops without a word."""

import os
import sys
from difflib import get_close_matches
from pathlib import Path

OF_LAUNCH_ITSELF = ("launch-prefix", "launch-prefix-filter")


def unknown_arguments(context, known, likeness=0.75):
    """Those on the command line that are not `known`. Raises for one that is like a known one.

    If a user's launch file includes ours, the command line is that file's, and is left alone.
    """
    if not any(map(_names_our_file, sys.argv[:-1], sys.argv[1:])):
        return {}
    given = dict(word.split(":=", 1) for word in context.argv)
    robot = context.launch_configurations.get("robot")
    if "robot" in known and given.get("robot", robot) != robot:
        raise RuntimeError(f"robot:={given['robot']} is refused; this file starts robot:={robot}")
    unknown = {name: given[name] for name in given if name not in (*known, *OF_LAUNCH_ITSELF)}
    for name in unknown:
        is_setting = likeness and "." in name
        for nearest in () if is_setting else get_close_matches(name, known, 1, likeness):
            raise RuntimeError(f"{name} is not a launch argument; the nearest is {nearest}")
    return unknown


def _names_our_file(before, word):
    here = Path(__file__).parent
    ours = {os.path.realpath(path) for path in here.glob("*.launch.py")}
    return os.path.realpath(here / word if before == "pendular_control" else word) in ours
