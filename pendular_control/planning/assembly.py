"""Putting a `Plan` together, from a reference and its forces or from a motion of the joints."""

from __future__ import annotations

import numpy as np
from scipy.interpolate import CubicHermiteSpline, make_interp_spline

from pendular_control.core.errors import InputError
from pendular_control.core.plan import PLAN_INTERVALS, Plan
from pendular_control.core.records import Records
from pendular_control.core.reference import SPELLS, JointMotion, Reference, Solution
from pendular_control.core.seams import Situation
from pendular_control.core.types import Array, State
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.vectors import row, store
from pendular_control.planning.forces.rigid_body import (
    ANGLES,
    COM,
    HDOT,
    MOMENTUM,
    VELOCITY,
    predict,
)
from pendular_control.planning.swing import redraw_swing

JOINT_TIMES = np.array([0.0, 0.012, 0.04, 0.3])  # s: close while the plan is fresh, and then far
_NO_PLAN = Plan()


@kernel
def _write(
    out: Records[Plan],
    references: Records[Reference],
    solution: tuple[Array, Array, Array],
    last: Records[Plan],
    state: Records[State],
    delay: float,
) -> None:
    plan, reference = out[0], references[0]
    forces, footholds, motion = solution
    plan.time, plan.moving = state[0].time, reference.moving
    plan.task_limited, plan.heading = reference.task_limited, reference.heading
    for k in range(PLAN_INTERVALS + 1):
        plan.knot_times[k] = reference.times[k] + delay
        store(plan.com[k], row(motion[k], COM))
        store(plan.com_velocity[k], row(motion[k], VELOCITY))
        store(plan.roll_pitch_yaw[k], row(motion[k], ANGLES))
        store(plan.angular_momentum[k], row(motion[k], MOMENTUM))
    for leg in range(4):
        following = 1  # the spell in which a swing ends
        for k in range(PLAN_INTERVALS):
            spell = int(reference.spell[k, leg])
            if spell >= 0:
                plan.stance[k, leg], following = 1.0, min(spell + 1, SPELLS - 1)
                store(plan.forces[k, leg], row(forces[k], leg))
                store(plan.feet[k, leg], row(footholds[leg], spell))
            else:
                spell = following
            store(plan.normals[k, leg], row(reference.normals[leg], spell))
            plan.frictions[k, leg] = reference.friction[leg, spell]
        plan.liftoff[leg], plan.touchdown[leg] = (
            reference.liftoff[leg] + delay,
            reference.touchdown[leg] + delay,
        )
        store(plan.swing_points[leg, 2], row(footholds[leg], 1))
        redraw_swing(plan, leg, reference, last[0], state[0])
    store(plan.hdot, row(motion[1], HDOT))
    store(plan.drag, reference.drag)
    store(plan.twist, reference.twist)


def _array(name: str, values: object, *shape: int) -> Array:
    array = np.ascontiguousarray(values, float)
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    return array


def check_reference(reference: Reference) -> None:
    """Kernels do not check their indices, so a user's reference is checked for them."""
    if not PLAN_INTERVALS <= reference.count <= Reference.MOST:
        raise InputError(f"a reference needs {PLAN_INTERVALS} to {Reference.MOST} intervals")
    if (
        not np.isin(reference.spell, range(-1, SPELLS)).all()
        or not (np.diff(reference.times) > 0).all()
    ):
        raise InputError(
            f"a reference's times must rise, and each spell be from -1 to {SPELLS - 1}"
        )


def plan_of_forces(now: Situation, reference: Reference, solution: Solution) -> Plan:
    count = reference.count
    forces = _array("the forces", solution.forces, count, 4, 3)
    footholds = reference.footholds if solution.footholds is None else solution.footholds
    footholds, motion = _array("the footholds", footholds, 4, SPELLS, 3), solution.motion
    if motion is None:
        planted = forces * reference.stance[:, :, None]
        motion = predict(now.body.record, reference.record, planted, footholds)
    parts, plan = (forces, footholds, _array("the motion", motion, count + 1, 5, 3)), Plan.blank()
    _write(
        plan.record,
        reference.record,
        parts,
        (now.plan or _NO_PLAN).record,
        now.state.record,
        now.latency,
    )
    return plan


def plan_of_joints(now: Situation, motion: JointMotion) -> Plan:
    """The part of the motion that is about to be needed."""
    count, times = len(motion.times), JOINT_TIMES + now.latency
    position, velocity, *others = (
        _array("a joint motion", each, count, 12) for each in motion.curves[1:]
    )
    due = now.state.time - motion.start + times
    held = due.clip(motion.times[0], motion.times[-1])
    curve = CubicHermiteSpline(motion.times, position, velocity)
    kp, kd, torque = make_interp_spline(motion.times, others, k=1, axis=1)(held)
    return Plan(
        time=now.state.time,
        moving=not np.array_equal(curve(held[0]), curve(held[-1])) and now.may_step,
        direct=True,
        joint_times=times,
        joint_position=curve(held),
        joint_velocity=curve(held, 1) * (due == held)[:, None],
        joint_kp=kp.clip(0),
        joint_kd=kd.clip(0),
        joint_torque=torque,
    )
