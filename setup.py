from glob import glob

from setuptools import find_packages, setup

PACKAGE = "pendular_control"
ROS_MESSAGES = ("std", "sensor", "geometry", "nav", "diagnostic", "visualization", "trajectory")

setup(
    name=PACKAGE,
    version="0.1.0",
    description="Walking and running control for the Unitree Go1, in Python and ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={PACKAGE: ["py.typed", "model/*.urdf"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        (f"share/{PACKAGE}/launch", glob("launch/*.py")),
        (f"share/{PACKAGE}/config", glob("config/*.*")),
    ],
    install_requires=[
        "clarabel",
        "daqp",
        "imageio",
        "imageio-ffmpeg",
        "jinja2",
        "matplotlib",
        "mujoco",
        "numba",
        "numpy",
        "osqp>=1",
        "pin",
        "pyyaml",
        "scipy",
        "tqdm",
    ],
    extras_require={
        "ros": [
            "ros-rclpy[fastrtps]",
            "ros-std-srvs",
            *(f"ros-{name}-msgs" for name in ROS_MESSAGES),
        ],
        "dev": ["hypothesis", "import-linter", "mypy", "pytest", "ruff", "types-PyYAML"],
    },
    entry_points={"console_scripts": [f"pendular = {PACKAGE}.cli.main:main"]},
)
