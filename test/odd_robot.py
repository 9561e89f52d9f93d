"""A made-up quadruped: legs out of order, mirrored axes, offset zeros, knees that face each other,
continuous hips, meshes for shapes, an IMU on its side and a root that is not the trunk.
"""

from itertools import product

MESH = '<collision><geometry><mesh filename="package://odd/part.stl"/></geometry></collision>'


def link(name, mass=0.0, centre="0 0 0", moments=(0.01, 0.01, 0.004)):
    tensor = '<inertia ixx="{}" iyy="{}" izz="{}" ixy="0" ixz="0" iyz="0"/>'.format(*moments)
    inertial = f'<inertial><origin xyz="{centre}"/><mass value="{mass}"/>{tensor}</inertial>'
    return f'<link name="{name}">{(inertial + MESH) * bool(mass)}</link>'


def joint(name, kind, parent, child, xyz, rpy="0 0 0", more=""):
    ends = f'<parent link="{parent}"/><child link="{child}"/><origin xyz="{xyz}" rpy="{rpy}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}{more}</joint>'


def motor(axis, low=None, high=None):
    stops = "" if low is None else f'lower="{min(low, high)}" upper="{max(low, high)}" '
    return f'<axis xyz="{axis}"/><limit {stops}effort="80" velocity="18"/>'


def urdf():
    parts = [link("origin"), link("body", 20, "0.01 0 0.02", (0.2, 0.8, 0.9)), link("nav_imu")]
    parts.append(joint("mount", "fixed", "origin", "body", "0 0 0.1"))
    parts.append(joint("bolt", "fixed", "body", "nav_imu", "0.1 0.05 0.03", "1.5708 0 2"))
    for x, y in product((-1, 1), (1, -1)):
        n = ("l" if y > 0 else "r") + ("f" if x > 0 else "h")
        knee = motor(f"0 {y} 0", -x * y * (0.5 - 0.6), -x * y * (2.75 - 0.6))
        parts += [
            joint(
                f"{n}_haa",
                "continuous",
                "body",
                f"{n}1",
                f"{0.3 * x} {0.09 * y} 0",
                more=motor(f"{x} 0 0"),
            ),
            joint(
                f"{n}_hfe",
                "revolute",
                f"{n}1",
                f"{n}2",
                f"0 {0.1 * y} 0",
                more=motor(f"0 {y} 0", -3, 3),
            ),
            joint(f"{n}_kfe", "revolute", f"{n}2", f"{n}3", "0 0 -0.3", f"0 {-0.6 * x} 0", knee),
            joint(f"{n}_ankle", "fixed", f"{n}3", f"{n}_toe", f"0 {0.01 * y} -0.32"),
            link(f"{n}1", 1.5, f"0 {0.04 * y} 0", (0.003, 0.003, 0.003)),
            link(f"{n}2", 1.9, "0 0 -0.06", (0.02, 0.02, 0.003)),
            link(f"{n}3", 0.35, "0 0 -0.14", (0.004, 0.004, 0.0002)),
            link(f"{n}_toe"),
        ]
    return '<robot name="odd">\n' + "\n".join(parts) + "\n</robot>\n"
