"""Obstacle courses that are drawn from a seed, and a walk over one."""

from pendular_control.studies.courses.layout import (
    BLIND_KINDS,
    KINDS,
    MUST_STOP,
    Course,
    draw_course,
)
from pendular_control.studies.courses.walk import OUTCOMES, CourseResult, run_course

__all__ = [
    "BLIND_KINDS",
    "KINDS",
    "MUST_STOP",
    "OUTCOMES",
    "Course",
    "CourseResult",
    "draw_course",
    "run_course",
]
