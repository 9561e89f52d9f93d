"""Ask the paper's questions of your own stance: here, a 30 kg robot on a 10° slope."""

import numpy as np

from pendular_control import centroidal

MASS, MU = 30.0, 0.7
slope = np.radians(10)
normal = np.array([-np.sin(slope), 0, np.cos(slope)])
plan_view = np.array([[0.30, -0.17], [0.28, 0.19], [-0.31, -0.18], [-0.29, 0.17]])
feet = np.column_stack([plan_view, plan_view[:, 0] * np.tan(slope)])
com = np.array([0.01, 0.0, 0.40])
force = MASS * np.array([0.5, 1.0, 9.81])  # m (c̈ − g): accelerating uphill and to the left

print("Singular values (m):", centroidal.moment_jacobian(feet).singular_values.round(3))
print(f"Four feet: α ‖Ḣ‖ should tend to {centroidal.scaling_constant(feet, com, force):.2f} N/m")
for alpha in (1, 100, 10_000):
    result = centroidal.distribute_forces(feet, com, force, alpha, mu=MU, normal=normal)
    print(
        f"  α = {alpha:>5}: α ‖Ḣ‖ = {alpha * np.linalg.norm(result.hdot):6.2f}, "
        f"friction margins {result.friction_margin.round(1)} N, {result.active.sum()} cones bind"
    )

diagonal = feet[[0, 3]]
print(f"Two feet: ‖Ḣ‖ cannot go below {centroidal.two_foot_floor(diagonal, com, force):.2f} N m")
for name, direction in (("uphill", (1, 0)), ("downhill", (-1, 0))):
    limits = centroidal.critical_accelerations(diagonal, com, MU, direction, normal=normal)
    print(
        f"  {name}: a cone binds at {limits.cone_binds:.2f} m/s², the floor is lost at "
        f"{limits.floor_lost:.2f}, and the feet slip at {limits.infeasible:.2f}"
    )

try:
    centroidal.distribute_forces(feet, com, MASS * np.array([6, 0, 9.81]), mu=MU, normal=normal)
except centroidal.InfeasibleError as error:
    print("At 6 m/s²:", error)
