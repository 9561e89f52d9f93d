"""Types that flow between the stages, settings, errors, rotations and QP back ends."""
