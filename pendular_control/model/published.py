"""A robot as `robot_description` carries it: its URDF, with the keywords in one more element."""

from __future__ import annotations

import json
from xml.etree import ElementTree

from pendular_control.core.errors import InputError
from pendular_control.model.robot_model import MAX_URDF_BYTES, RobotModel

_TAG = "pendular_control"


def published_text(robot: RobotModel) -> str:
    """A URDF that any tool reads, and from which `published_model` makes the same robot."""
    root = ElementTree.fromstring(robot.urdf)
    for old in root.findall(_TAG):
        root.remove(old)
    ElementTree.SubElement(root, _TAG, keywords=json.dumps(robot.keywords))
    return '<?xml version="1.0"?>\n' + ElementTree.tostring(root, encoding="unicode")


def published_model(text: str) -> RobotModel | None:
    """None if the text has no keywords. It opens no file, whatever the text names."""
    try:
        element = ElementTree.fromstring(text[:MAX_URDF_BYTES]).find(_TAG)
        keywords = None if element is None else dict(json.loads(element.attrib["keywords"]))
    except (ElementTree.ParseError, ValueError, TypeError, KeyError) as error:
        raise InputError(f"it is damaged: {error}") from None
    return None if keywords is None else RobotModel.from_text(text, keywords)
