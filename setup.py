from glob import glob

from setuptools import find_packages, setup

PACKAGE = "pendular_control"
ROS_MESSAGES = ("std", "sensor", "geometry", "nav", "diagnostic", "rosgraph", "visualization")

setup(
    name=PACKAGE,
    version="0.1.0",
    description="Walking and running control for the Unitree Go1 and Go2, in Python and ROS 2",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    package_data={
        PACKAGE: ["py.typed", "core/presets/*", "model/robots/*", "robot/*/*.yaml", "ros/*.xml"]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml", f"{PACKAGE}/model/robots/go1.urdf"]),
        (f"share/{PACKAGE}/launch", glob("launch/*.py")),
        (f"share/{PACKAGE}/config", glob("config/*.*")),
        # ROS looks for executables here and a shell in bin/, and an entry point can go to only
        # one. So these are wrappers of bin/pendular-node, which knows its own interpreter.
        (f"lib/{PACKAGE}", glob("scripts/*")),
    ],
    # The oldest that were tested. pip's Pinocchio 3 needs NumPy 2, so the floors also keep out a
    # system's SciPy and Matplotlib that were built for NumPy 1.
    install_requires=[
        "clarabel>=0.9",
        "daqp>=0.7.2",
        "ftfy>=6.1",
        "imageio-ffmpeg>=0.6",
        "lz4>=3.1.3",
        "markupsafe>=2.0.1",
        "matplotlib>=3.8.4",
        "mcap>=1.5.0",
        "mujoco>=3.5",
        "numba>=0.62,<0.69",
        "numpy>=2.2",
        "osqp>=1.0.3",
        "pin>=3.3.1",
        "pyyaml>=6",
        "rosbags>=0.11",
        "scipy>=1.13",
        "tqdm>=4.57",
        "zstandard>=0.19",
    ],
    extras_require={
        # Community wheels of rclpy. Never install them over a real ROS 2.
        "ros": [
            f"{name}; sys_platform == 'linux' and platform_machine == 'x86_64'"
            for name in (
                "ros-rclpy[fastrtps]>=7.1.6",
                "ros-std-srvs",
                *(f"ros-{kind}-msgs" for kind in ROS_MESSAGES),
            )
        ],
        "view": [
            "example-robot-data>=5",
            "fast-simplification>=0.2",
            "pycollada>=0.9",
            "trimesh>=4.6",
            "viser>=1.1.1,<2",
        ],
        "go2": ["cyclonedds>=11.0.1"],
        "dask": ["distributed>=2024.8"],
        # The last two serve only examples/clone.py.
        "learning": [
            "gymnasium>=1.1",
            "onnxruntime>=1.20",
            "wrapt>=1.16",
            "onnx>=1.17",
            "scikit-learn>=1.5",
        ],
        "dev": [
            "hypothesis",
            "import-linter",
            "mypy",
            "psutil",
            "pytest",
            "ruff",
            "setuptools>=70.1",
            "types-PyYAML",
        ],
    },
    entry_points={
        "console_scripts": [
            f"pendular = {PACKAGE}.cli.main:main",
            f"pendular-node = {PACKAGE}.cli.node:main",
        ]
    },
)
