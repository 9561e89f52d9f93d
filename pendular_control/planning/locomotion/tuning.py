"""The tunings of locomotion. Each is for a Go1, and its unit scales it to other robots.

Those for steps and stairs come from an evolution strategy in simulation. It ran opposite changes of
them on the same generated courses, blind and by camera, and counted falls and arrivals.
"""

from __future__ import annotations

from pendular_control.core.records import Record
from pendular_control.terrain.tuned import tuned


class Tuning(Record):
    # The command filter
    yield_speed: float = tuned(0.6, "m/s")  # of error, beyond which the target gives way to a push
    braking: float = tuned(3.7)  # m/s² at which speed that is unasked or unsafe is shed
    preview: float = tuned(0.3, "s")  # of the ramp; also the smoothing of what changes slowly
    trim_rate: float = tuned(1.5, "1/s")  # integral gain on velocity and on lean
    trim_error: float = tuned(0.15, "m/s")  # a larger error is a disturbance, not a bias
    max_trim: float = tuned(0.4, "m/s")
    max_yaw_lead: float = tuned(0.2)  # rad by which the heading's target may lead the robot
    running_speed: float = tuned(1.5, "m/s")  # also the most that a trot manages sideways
    turning_rate: float = tuned(5.0, "1/s")  # the most that a trot manages
    turning_radius: float = tuned(0.5, "m")  # a turn on the spot asks as much as this circle
    grip_share: float = tuned(0.57)  # of the friction, or of the joints' speed sideways, in use

    # Gait adaptation
    sweep: float = tuned(0.28, "m")  # that a planted foot may travel under the hip
    side_sweep: float = tuned(0.16, "m")  # any more, and the legs would cross
    damped_sweep: float = tuned(0.16, "1/N m s")  # stiff joints cannot swing a long step back
    slope_shortening: float = tuned(1.5)  # per sine of the slope, or a leg runs out of reach
    slippery_sweep: float = tuned(2.45)  # heights per μ, which keeps a pendular force in its cone
    shortest_stance: float = tuned(0.085, "s")
    quickest_swing: float = tuned(0.135, "s")  # when going sideways fast
    calm_speed: float = tuned(0.12, "m/s")  # below which a robot may stop stepping
    capture_reach: float = tuned(0.67)  # half widths; a capture point further out needs steps
    overlap: float = tuned(1.65)  # stance over swing there, so that the supports overlap
    # At ease, a trot takes long, low steps and lets the trunk sway, which saves power and Ḣ.
    leisurely_speed: float = tuned(1.1, "m/s")  # three times this, or a quarter sideways, ends it
    easing: float = tuned(0.4, "s")  # in which ease comes; it goes eight times as fast
    uneasy_latency: float = tuned(0.016, "s")  # from which a free trunk starts to rock
    uneasy_lean: float = tuned(0.06)  # rad from the wanted attitude, from which ease goes
    longer_stride: float = tuned(0.275)  # share by which it stretches stance and swing
    # From a walk to a run, it also stands taller, flies longer, and lets its feet keep some speed.
    wary_time: float = tuned(3.0, "s")  # after a step or a slope, in which it does none of that
    taller: float = tuned(0.035, "m")
    longer_swing: float = tuned(0.3)  # a further share
    carried_speed: float = tuned(0.3)  # share of the body's, with which a foot leaves and lands
    running_lift: float = tuned(0.6)  # share of the lift that it takes back, for its long strides
    low_lift: float = tuned(0.6)  # share of the swing's height that is left, as in a sprint

    # The base's reference
    interval: float = tuned(0.04, "s")  # the usual length of one of the horizon's
    stride_time: float = tuned(0.35, "s")  # in which a velocity error dies away, or feet settle
    centring_rate: float = tuned(3.0, "1/s")  # at which a standing robot moves over its feet
    lowest_trunk: float = tuned(-0.245)  # leg lengths from its height at home, on command
    highest_trunk: float = tuned(0.13)
    max_lean: float = tuned(0.35)  # rad of commanded roll or pitch; both ranges halve in stepping
    climb_rate: float = tuned(0.25, "m/s")  # of a commanded height
    lean_rate: float = tuned(1.9, "1/s")
    roll_share: float = tuned(0.6)  # of a side slope that the trunk follows
    pitch_share: float = tuned(0.9)
    max_tilt: float = tuned(0.65)  # rad; with less, the front feet cannot clear a tall riser
    tilt_margin: float = tuned(0.23)  # rad kept free of the guard's limit, for stumbles
    crouch: float = tuned(0.006, "s")  # m of height given up for each m/s, for a longer reach
    stand_tall: float = tuned(0.28)  # share of a step by which it rises, to leave the feet room
    shortest_leg: float = tuned(0.12, "m")  # from the hip down to a foothold
    levelling: float = tuned(0.09, "s")  # in which the base follows the feet's levels

    # Footholds
    max_shift: float = tuned(0.085, "m")  # by which the MPC may move one
    reach: float = tuned(0.24, "m")  # from the stance pattern, forwards
    longest_stride: float = tuned(0.35, "m")  # among steps, since more might pass two risers
    uphill_shift: float = tuned(0.1)  # of all feet, as a share of the rise; it frees the shins
    drop_share: float = tuned(0.74)  # of a doubtful step down, that a foot aims for
    retargeting: float = tuned(20.0)  # m/s²: a foot that lands in t s can move its aim by this t²
    spacing: float = tuned(0.03, "m")  # by which fast feet leave their pattern, so as not to meet
    # The MPC would gather the feet under the centre of mass, where Ḣ is least and the legs collide.
    inner_clearance: float = tuned(0.055, "m")

    # Swings
    landing_speed: float = tuned(0.15, "m/s")  # for a prompt, soft contact; a foot lifts at twice
    departure: float = tuned(0.65)  # share of a sprint's speed with which a foot leaves forwards
    headroom: float = tuned(0.1, "m")  # that a foot stays below its hip, and a held one up
    clearance: float = tuned(0.028, "m")  # between the sole and an edge that it passes
    overhang: float = tuned(0.14, "m")  # that a foot may be under an edge of that height, unfelt
    steep_start: float = tuned(1.25)  # speed at liftoff, over the mean speed of the climb

    # Contact events
    detection: float = tuned(0.03, "s")  # that a contact takes to show
    patience: float = tuned(0.125, "s")  # for which the next liftoff waits for a late foot
    early_landing: float = tuned(0.57)  # share of a swing from which contact ends it
    stopped_speed: float = tuned(0.35, "m/s")  # below which a foot has met something
    strike_force: float = tuned(31.5, "N")
    strike_lag: float = tuned(0.012, "m")  # by which the foot must also be behind its path
    late_strike: float = tuned(0.68)  # share of the swing after which such a foot is set down
    step_over: float = tuned(0.095, "m")  # beyond an obstacle's face, where a foot aims next

    # The speed rule
    rough_speed: float = tuned(0.78, "m/s")  # among steps and gaps
    slowing: float = tuned(2.3, "1/s")  # m/s less for each metre of a step
    descending: float = tuned(0.5, "1/s")  # and that much less again on the way down
    careful_speed: float = tuned(0.27, "m/s")  # the least that this leaves
    climbing_speed: float = tuned(0.3, "m/s")  # the most that the trunk rises or sinks on a slope
    max_lag: float = tuned(0.2, "m")  # by which a hip may pass its planted foot on the way up
    stand_off: float = tuned(0.17, "m")  # that a hip keeps from a drop, and the nose from a wall
    belly: float = tuned(0.15, "m")  # of an obstacle that the trunk cannot pass over
    sure_range: float = tuned(0.5, "m")  # within which a camera shows whether ground is safe
    stall_time: float = tuned(2.0, "s")  # in which the robot must gain `headway`
    headway: float = tuned(0.07, "m")
