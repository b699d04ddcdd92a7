"""Generated robots in URDF, their kinematics in NumPy, and recordings as ManiSkill and Isaac Lab
write them."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

IDENTITY = [0, 0, 0, 1, 0, 0, 0]
RADIUS = 0.01


def words(values):
    return " ".join(repr(float(value)) for value in values)


@dataclass
class Joint:
    """A joint with its child, a link of the same name that is a small sphere at `centre`."""

    name: str
    parent: str
    kind: str = "revolute"
    xyz: tuple = (0, 0, 0)
    rpy: tuple = (0, 0, 0)
    axis: tuple = (0, 0, 1)
    limits: tuple = (-3, 3)
    centre: tuple = (0, 0, 0)
    extra: str = field(default="", repr=False)

    def text(self):
        return f"""
  <joint name="to_{self.name}" type="{self.kind}">
    <parent link="{self.parent}"/> <child link="{self.name}"/>
    <origin xyz="{words(self.xyz)}" rpy="{words(self.rpy)}"/> <axis xyz="{words(self.axis)}"/>
    <limit lower="{self.limits[0]}" upper="{self.limits[1]}" effort="1" velocity="1"/>{self.extra}
  </joint>{link(self.name, collision(f'<sphere radius="{RADIUS}"/>', self.centre))}"""


def collision(shape, xyz=(0, 0, 0), rpy=(0, 0, 0)):
    return (f'<collision><origin xyz="{words(xyz)}" rpy="{words(rpy)}"/>'
            f"<geometry>{shape}</geometry></collision>")


def link(name, collisions=""):
    visual = '<visual><geometry><mesh filename="package://absent/look.dae"/></geometry></visual>'
    return f'\n  <link name="{name}">{visual}{collisions}</link>'


def urdf(body):
    return f'<?xml version="1.0"?>\n<!-- <mujoco> -->\n<robot name="r">{body}\n</robot>\n'


def write_urdf(path, joints, root=link("root")):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(urdf("".join(joint.text() for joint in joints) + root))
    return path


def joint_order(joints, order):
    """The names of the links whose joints move."""
    names = [joint.name for joint in joints]
    if order != "file":
        names, waiting = [], ["root"]
        while waiting:
            names.append(waiting.pop(0))
            children = [joint.name for joint in joints if joint.parent == names[-1]]
            waiting = waiting + children if order == "breadth-first" else children + waiting
    moving = {joint.name for joint in joints if joint.kind != "fixed"}
    return [name for name in names if name in moving]


def matrices(position, rotation):
    matrix = np.tile(np.eye(4), (*np.broadcast(position[..., 0], rotation[..., 0, 0]).shape, 1, 1))
    matrix[..., :3, :3], matrix[..., :3, 3] = rotation, position
    return matrix


def centres(joints, values, base):
    """Each sphere's centre in the world, from {link: its joint's values} and base [rows, 7]."""
    frames = {"root": matrices(base[:, :3], Rotation.from_quat(base[:, [4, 5, 6, 3]]).as_matrix())}
    while len(frames) <= len(joints):
        joint = next(j for j in joints if j.parent in frames and j.name not in frames)
        origin = matrices(np.array(joint.xyz), Rotation.from_euler("xyz", joint.rpy).as_matrix())
        move = np.outer(values.get(joint.name, 0), joint.axis / np.linalg.norm(joint.axis))
        slides = joint.kind == "prismatic"
        motion = matrices(move * slides, Rotation.from_rotvec(move * (not slides)).as_matrix())
        frames[joint.name] = frames[joint.parent] @ origin @ motion
    return {joint.name: (frames[joint.name] @ [*joint.centre, 1])[:, :3] for joint in joints}


def arm(forearm=0.3):
    """A gripper whose two fingers each have two joints, so that the orders differ."""
    return [
        Joint("upper", "root", xyz=(0, 0, 0.3)),
        Joint("fore", "upper", xyz=(0.3, 0, 0), axis=(0, 1, 0)),
        Joint("hand", "fore", xyz=(forearm, 0, 0), axis=(0, 1, 0), centre=(0, 0, -0.05)),
        Joint("left", "hand", xyz=(0, 0.04, -0.08), axis=(1, 0, 0), limits=(0, 0.8)),
        Joint("left_tip", "left", xyz=(0, 0, -0.04), axis=(1, 0, 0), limits=(-0.8, 0)),
        Joint("right", "hand", xyz=(0, -0.04, -0.08), axis=(-1, 0, 0), limits=(0, 0.8)),
        Joint("right_tip", "right", xyz=(0, 0, -0.04), axis=(-1, 0, 0), limits=(-0.8, 0)),
    ]


def arm_motion(rows):
    """{link: values} in breadth-first order."""
    time = np.linspace(0, 1, rows)
    grip = 0.7 * time
    return {"upper": np.sin(5 * time), "fore": 0.4 * np.sin(9 * time), "hand": -0.5 * time,
            "left": grip, "right": grip, "left_tip": -grip, "right_tip": -grip}


def still(rows, x, y, z, yaw=0.3):
    return np.tile([x, y, z, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)], (rows, 1))


ROWS = 40
BASE = still(ROWS, -0.6, 0, 0)
ARM_CENTRES = centres(arm(), arm_motion(ROWS), BASE)
JOINTS = np.stack(list(arm_motion(ROWS).values()), axis=1)


def with_velocities(pose):
    return np.hstack([pose, np.zeros((len(pose), 6))]).astype(np.float32)


def write_maniskill(path, task, episodes, robot="panda", suffix=""):
    """`episodes` is {seed: {actor: poses}}; the arm and the table are added."""
    with h5py.File(path, "w") as file:
        for number, actors in enumerate(episodes.values()):
            group = file.create_group(f"traj_{number}")
            table = {"table-workspace": still(ROWS, -0.12, 0, -0.9196429, np.pi / 2)}
            for name, pose in {**actors, **table}.items():
                group[f"env_states/actors/{name}{suffix}"] = with_velocities(pose)
            group[f"env_states/articulations/{robot}"] = np.hstack(
                [with_velocities(BASE), JOINTS, 0 * JOINTS]).astype(np.float32)
            group["obs/extra/tcp_pose"] = np.hstack([ARM_CENTRES["hand"], BASE[:, 3:]])
            group["actions"] = np.zeros((ROWS - 1, 4))
    entries = [{"episode_id": i, "episode_seed": seed} for i, seed in enumerate(episodes)]
    facts = {"env_info": {"env_id": task, "env_kwargs": {}}, "episodes": entries}
    Path(path).with_suffix(".json").write_text(json.dumps(facts))
    return path


def write_isaac_lab(path, task, objects, origin=(0, 0, 0), version=0):
    """Its observations are of the step before, and may lie where the environment does."""
    order = [0, 1, 2, 4, 5, 6, 3] if version else slice(None)
    with h5py.File(path, "w") as file:
        if version:
            file.attrs["format_version"] = version
        group = file.create_group("data/demo_0")
        file["data"].attrs["env_args"] = json.dumps({"env_name": task, "type": 2})
        for name, pose in objects.items():
            group[f"states/rigid_object/{name}/root_pose"] = pose[:, order].astype(np.float32)
        group["states/articulation/robot/root_pose"] = BASE[:, order].astype(np.float32)
        group["states/articulation/robot/joint_position"] = JOINTS.astype(np.float32)
        group["obs/eef_pos"] = np.roll(ARM_CENTRES["hand"], 1, axis=0) + origin
    return path
