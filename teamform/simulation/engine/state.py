"""The records that hold an episode, and the numbering of a network's values."""

import numpy as np

from teamform.core.model.construction import MAX_ROBOTS
from teamform.simulation.engine.lanes import WIDTH

NOTHING = -1

# Blocks and robots are both bodies, blocks first. A set of bodies is the bits of one integer.
MAX_BODIES = 64
ROBOT_KIND = 3
"""A body's kind is this, or its block type."""

# A network's values lie in bands of sixteen: the sensors, then demand and bias, then its nodes
# as they were a step ago, then its nodes now.
MAX_BANDS = 32
DEMAND = WIDTH
BIAS = DEMAND + 3
BEFORE = 2 * WIDTH
NOW = BEFORE + MAX_BANDS * WIDTH
ROWS_AT_ONCE = 4

BAND = np.dtype([("start", "u4"), ("blind_end", "u4"), ("end", "u4")])
"""The rows of weights that feed sixteen nodes. Those from `blind_end` on read the sensors."""

_LAYOUT = ("first_band", "u4"), ("bands", "u4"), ("first_kept", "u4"), ("outputs", "u4")
LAYOUT = np.dtype(list(_LAYOUT))
"""A network's bands, the first that a later step reads, and its outputs' place in the values."""


def _record(*fields: tuple[object, ...]) -> np.dtype[np.void]:
    """A record padded to whole cache lines, so that arrays listed first stay aligned."""
    packed = np.dtype(list(fields), align=True)
    return np.dtype([*fields, ("padding", "u1", 64 - packed.itemsize % 64)], align=True)


WORLD = _record(
    ("x", "f4", MAX_BODIES),
    ("y", "f4", MAX_BODIES),
    ("values", "f4", NOW + MAX_BANDS * WIDTH),
    ("kind", "u1", MAX_BODIES),
    ("joints", "u1", MAX_BODIES),  # The robots that each place in the structure takes.
    ("structure", "u1", MAX_BODIES),  # The block that was joined in each place.
    ("joined_by", "u4", MAX_BODIES),  # The seats that held it, as bits.
    ("first_gripped", "i4", MAX_BODIES),
    ("rewards", "f8", 3),
    ("fitness", "f8", MAX_ROBOTS),
    ("unanswered", "i4", MAX_ROBOTS),  # Each robot's calls that nobody answered.
    ("random", "u8"),
    ("visible", "i8"),  # The bodies that sensors show.
    ("blocks", "i8"),
    ("robots", "i8"),
    ("step", "i8"),
    ("joined", "i8"),
    ("patience", "i8"),
    ("waiting", "i8"),  # The block for which help is called.
    ("holders", "i8"),
    ("caller", "i8"),
    ("call_ends", "i8"),
    ("zone_radius", "f4"),
    ("reach", "f4"),
    ("diameter", "f4"),
    ("stride", "f4"),
)

# A robot remembers its last sixteen activations: what it sensed, its nodes, and what it decided.
# `nodes` holds them band by band, and within a band activation by activation.
ROBOT = _record(
    ("checksums", "f4", WIDTH),
    ("sensed", "f4", WIDTH * WIDTH),
    ("nodes", "f4", WIDTH * MAX_BANDS * WIDTH),
    ("step_east", "f4", WIDTH),
    ("step_north", "f4", WIDTH),
    ("grips", "u1", WIDTH),
    ("follower", "u1", WIDTH),
    ("activation", "u1"),
    ("looping", "?"),
    *_LAYOUT,
    ("held", "i8"),
    ("x", "f4"),
    ("y", "f4"),
    ("cos", "f4"),
    ("sin", "f4"),
)
