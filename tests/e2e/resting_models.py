"""Files in robosuite's layout, in which a cube of each episode's own size rests on the floor."""

import h5py
import numpy as np

MODEL = """<mujoco><worldbody>
  <geom name="floor" type="plane" size="1 1 1"/>
  <body name="cube"><joint type="free"/><geom name="cube" type="box" size="{0} {0} {0}"/></body>
</worldbody></mujoco>"""


def write_models(path, half_extents, depth=0.0002):
    with h5py.File(path, "w") as file:
        for k, half in enumerate(half_extents):
            states = np.zeros((30, 14))
            states[:, 0] = 0.05 * np.arange(30)
            states[:, 1:8] = 0.1, 0.2, half - depth, np.cos(0.4), 0, 0, np.sin(0.4)
            file[f"data/demo_{k}/states"] = states
            file[f"data/demo_{k}"].attrs["model_file"] = MODEL.format(half)
    return path
