"""Labelling the public recordings that have a hand, with no option but where their meshes are."""

from harness import RECORDINGS, cmg

ROBOTS = ["--mesh-dir", "urdf/robots"]
INPUTS = {
    "stack": ["robosuite-stack/demo.hdf5", "--mesh-dir", "robosuite-assets"],
    "bowl": ["mujoco/libero/bowl.hdf5", "--mesh-dir", "mujoco/assets-1.4"],
    "other-objects": ["mujoco/libero/other-objects.hdf5", "--mesh-dir", "mujoco/assets-1.4"],
    "kitchens": ["mujoco/robocasa/kitchens.hdf5", "--mesh-dir", "mujoco/assets-1.5"],
    "baxter": ["mujoco/baxter-peg/demo.hdf5"],
    "door": ["mujoco/adroit-door/door.hdf5", "--scene", "mujoco/adroit-door/DAPG_door.xml"],
    "maniskill-panda-pick-cube": ["urdf/maniskill-panda-pick-cube.h5", *ROBOTS],
    "maniskill-panda-stack-cube": ["urdf/maniskill-panda-stack-cube.h5", *ROBOTS],
    "maniskill-panda-peg-insertion": ["urdf/maniskill-panda-peg-insertion.h5", *ROBOTS],
    "isaaclab-franka-stack": [
        "urdf/isaaclab-franka-stack.hdf5", "--robot", "urdf/robots/panda/lula_franka_gen.urdf"
    ],
}


def public_labels(name, folder):
    output = folder / f"{name}.cmg.h5"
    cmg(*INPUTS[name], "-o", output, cwd=RECORDINGS)
    return output
